# ruff: noqa: E501 (each test page stays in one piece)
"""Text is what a person sees."""

import pytest

from tests.site import Page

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
        "a\nx\nx\nb\nc",
    ),
    "details that styles collapse too": (
        "<style>details:not([open]) p {display: none}</style><details><summary>a</summary><p>b</p><p hidden>x</p></details>",
        "a\nb",
    ),
    "words from a stylesheet, but no decoration": (
        "<style>#a::before {content: '\\f00d'} #a::after {content: 'Down ' attr(data-for)} #b::before {content: '| '}"
        "#b::after {content: 'tip'; opacity: 0} #c::before {content: 'No. ' counter(n)} #c::after {content: ' ✓' / 'x'}</style>"
        "<p id=a data-for=today>API </p><p id=b>b</p><p id=c>c</p>",
        "API Down today\nb\nc ✓",
    ),
    "small icons, but no pictures": (
        "<p>a<svg width=16 height=16><title>Up</title></svg> [real]</p><p><a title=More><img alt=Down width=20 height=20 src=/no></a>"
        "<p><img alt=x width=300 height=200 src=/no><svg aria-hidden=true aria-label=x width=9 height=9></svg><b title=x>b</b>",
        "a [Up] [real]\n[Down]\nb",
    ),
    "marks that the page forges": ("<p>a\ufdd0b\ufdd1\ufdd20\ufdd2</p>", "ab0"),
    "digit reels": (
        "<style>u {height: 20px; line-height: 20px; overflow: hidden} i {display: block}</style><p style='display: flex'>"
        f"<u><i style='translate: 0 -80px'>{'<br>'.join('0123456789')}</i></u><b>.</b>"
        f"<u><i style='margin-top: -140px; white-space: pre'>{chr(10).join('0123456789')}</i></u></p>",
        "4.7",
    ),
    "a label that is slid into view": (
        "<div style='height: 20px; line-height: 20px; overflow: hidden'><div style='translate: 0 -20px'><div>Closed</div><div>Open</div></div></div>",
        "Open",
    ),
    "panes, slides, tickers and clamped lines stay whole": (
        "<div style='height: 20px; overflow: auto'><p>a<p>b</div><div style='width: 99px; overflow: hidden; display: flex'><p style='min-width: 99px'>c<p>d</div>"
        "<div style='height: 20px; overflow: hidden'><div style='transition: 1s'><div>e</div><div>f</div></div></div>"
        "<p style='display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 1; overflow: hidden'>g<br>h</p>",
        "a\nb\nc\nd\ne\nf\ng\nh",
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


def test_a_selected_value_keeps_closed_sections_closed(watcher):
    assert watcher.value("<main><details><summary>a</summary>b</details></main>", {"select": "main"}) == "a"


def test_an_icon_is_named_by_a_tooltip_or_by_text_for_screen_readers(watcher):
    icon = "<svg aria-hidden=true width=16 height=16 {}></svg>".format
    spoken = "<span style='position: absolute; width: 1px; height: 1px; overflow: hidden'>{}</span>".format
    lines = {
        "a [Up]": f"a {icon('')} {spoken('Up')}",
        "b [Down]": f"b {spoken('Down')}{icon('')}",
        "c [Slow]": f"c <b style='display: inline-block; width: 16px; height: 16px'>{spoken('Slow')}</b>",
        "d [Once]": f"d {icon('')}{spoken('Once')}{icon('')}",
        "e [Tip]": f"e {icon('data-bs-title=Tip')}",
        "f g": f"f {icon('')} g {spoken('Apart')}",
    }
    read = watcher.value("".join(f"<p>{line}</p>" for line in lines.values()))
    assert read.split() == " ".join(lines).split()


def test_only_text_and_lists_see_icons(watcher):
    page = "<p><svg aria-label='5 stars' width=16 height=16></svg> 120</p>"
    values = {"text": "p", "number": {"select": "p", "type": "number"}, "regex": {"regex": r"\d+"}}
    values["rows"] = {"rows": "p", "key": ":scope"}
    read = watcher.read(page, values=values).values
    assert read == {"text": "[5 stars] 120", "number": 120, "regex": "120", "rows": {"120": "[5 stars] 120"}}


def test_equals_holds_without_icons_but_not_without_real_brackets(watcher):
    icon = "<svg aria-label={} width=16 height=16></svg>"
    fired = []
    for text in ("[new] In stock", f"{icon.format('tick')} In stock", f"{icon.format('star')} In stock"):
        watcher.site["/"] = f"<p>{text}</p>"
        fired.append(bool(watcher.check(values={"v": {"select": "p", "alert": {"equals": "In stock"}}}).alerts))
    assert fired == [False, True, False]


def test_a_prefixed_element_in_a_feed_counts_only_where_it_has_no_twin(watcher):
    item = "<item><title>A</title><dc:title>B</dc:title><dc:creator>C</dc:creator></item>"
    feed = Page(f"<rss xmlns:dc='urn:dc'>{item}</rss>", "application/rss+xml")
    assert watcher.read(feed, values={"a": "item > title", "b": "creator"}).values == {"a": "A", "b": "C"}
