# ruff: noqa: E501 (each test page stays in one piece)
"""Text is what a person sees."""

import pytest

SEEN = {
    "blocks and breaks": ("<div>a<p>b</p>c<br>d</div>", "a\nb\nc\nd"),
    "inline parts join": ("<p>un<b>believ</b>able</p>", "unbelievable"),
    "source line breaks are spaces": ("<p>one\ntwo</p>", "one two"),
    "preformatted lines stay": ("<pre>one\n  two</pre>", "one\ntwo"),
    "table rows are lines": ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a b\nc d"),
    "hidden in every way": (
        "<p>a</p><p hidden>x</p><p style='visibility:hidden'>x</p><p style='font-size:0'>x</p>"
        "<div style='height:0;overflow:hidden'><p>x</p></div><div style='content-visibility:hidden'>x</div>"
        "<span style='position:absolute;left:-9999px'>x</span><template>x</template><noscript>x</noscript>"
        "<span style='position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)'>x</span>",
        "a",
    ),
    "visible inside hidden": ("<p style='visibility:hidden'>x<b style='visibility:visible'>a</b></p>", "a"),
    "a fixed box escapes a collapsed one": (
        "<div style='height:0;overflow:hidden'>x<p style='position:fixed'>a</p></div>",
        "a",
    ),
    "closed details": (
        "<details><summary>a</summary>x<p>x</p></details><details open><summary>b</summary>c</details>",
        "a\nb\nc",
    ),
    "about to fade in": ("<p style='opacity:0'>a</p>", "a"),
    "far below, not yet laid out": ("<p style='height:9000px'>a</p><p style='content-visibility:auto'>b</p>", "a\nb"),
    "display contents": ("<div style='display:contents'><p>a</p></div>", "a"),
    "upper-cased by style": ("<p style='text-transform:uppercase'>sold out</p>", "SOLD OUT"),
    "fields, but no password": (
        "<input value=a> <input type=password value=x> <select><option>b<option>c</select>",
        "a b\nc",
    ),
    "text in a drawing": ("<svg><title>x</title><text y=20>a</text><text y=40>b</text></svg>", "a\nb"),
    "control characters and half an emoji": (
        "<p id=p></p><script>p.textContent = 'a\\x1b[2J\\u202eb\\ud83d'</script>",
        "a[2Jb\ufffd",
    ),
    "nested slots": (
        "<div id=h><b slot=two>b</b><b slot=one>a</b><b slot=none>x</b></div>"
        "<script>h.attachShadow({mode: 'open'}).innerHTML = '<p><slot name=one></slot><p><slot name=two></slot><p><slot name=z>c</slot>'</script>",
        "a\nb\nc",
    ),
    "closed shadow root": ("<div id=h></div><script>h.attachShadow({mode: 'closed'}).innerHTML = '<p>a'</script>", "a"),
    "declared shadow root": ("<div><template shadowrootmode=open><p>a</p></template></div>", "a"),
    "names that shadow the document's own": (
        "<form name=body><input name=children><input name=localName>a</form><img name=title>",
        "a",
    ),
    "a form whose fields shadow its own": (
        "<form><input name=childNodes><input name=shadowRoot><input name=parentElement><p>a</p></form>",
        "a",
    ),
}


@pytest.mark.parametrize(("page", "seen"), SEEN.values(), ids=SEEN)
def test_text(watcher, page, seen):
    assert watcher.value(page) == seen


def test_hidden_takes_collapsed_sections_but_never_scripts(watcher):
    page = "<main><details><summary>a</summary><p>b</p></details><div hidden><p>c</p><p>d</p></div><script>1</script></main>"
    assert watcher.value(page, {"select": "main", "hidden": True}) == "a\nb\nc\nd"


def test_an_excluded_block_still_parts_its_neighbours(watcher):
    assert watcher.value("<div>a<p class=ad>x</p>b<i class=ad>x</i>c</div>", exclude=".ad") == "a\nbc"


def test_without_javascript_the_fallback_is_read(watcher):
    page = "<noscript><p>Plain</p></noscript><p id=p></p><script>p.textContent = 'Drawn'</script>"
    assert watcher.value(page, javascript=False) == "Plain"
