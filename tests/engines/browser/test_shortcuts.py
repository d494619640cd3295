"""Images are left out only while the page can't tell."""

import pytest

from tests.site import PIXEL, Page

SET = "p.textContent = 'Open'"
NOTICING = {
    "an attribute": f'<img src=/pixel onload="{SET}">',
    "a listener": f"<img id=i src=/pixel><script>i.addEventListener('load', () => {SET})</script>",
    "a listener above": f"<script>document.addEventListener('load', () => {SET}, true)</script><img src=/pixel>",
    "a detached image": f"<script>Object.assign(new Image(), {{onload() {{ {SET} }}, src: '/pixel'}})</script>",
    "its size": f"<img id=i src=/pixel><script>onload = () => i.naturalWidth && ({SET})</script>",
    "decoding": f"<img id=i src=/pixel><script>i.decode().then(() => {SET})</script>",
}


@pytest.fixture(autouse=True)
def pixel(site):
    site["/pixel"] = PIXEL


def test_images_are_loaded_first_and_again_each_hour(watcher):
    watcher.site["/"] = "<p>Closed</p><img src=/pixel>"
    loads = []
    for pause in (0, 0, 1800, 1801, 0):
        watcher.clock.now += pause
        watcher.check()
        loads.append(watcher.site.hits("/pixel"))
    assert loads == [1, 1, 1, 2, 2]


@pytest.mark.parametrize("html", NOTICING.values(), ids=NOTICING)
def test_a_page_that_starts_to_depend_on_an_image_is_read_in_full(watcher, html):
    watcher.site["/"] = "<p id=p>Closed</p>"
    watcher.check()
    watcher.site["/"] = f"<p id=p>Closed</p>{html}"
    verdict = watcher.check()
    assert (verdict.status, verdict.reading.values, verdict.state.shortcuts.lean) == (
        "changed",
        {"text": "Open"},
        False,
    )


def test_a_change_is_pictured_with_its_images(watcher):
    watcher.site["/"] = "<p>Closed</p><img src=/pixel>"
    watcher.check()
    watcher.site["/"] = "<p>Open</p><img src=/pixel>"
    reading = watcher.check().reading
    assert (reading.lean, reading.picture[:3]) == (False, b"\xff\xd8\xff")


def test_a_page_whose_layout_needs_images_gives_no_false_alert(watcher):
    watcher.site["/"] = (
        "<p id=p></p><img id=i src=/pixel><script>onload = () => p.textContent = i.offsetHeight</script>"
    )
    assert [watcher.check().status for _ in range(3)] == ["first", "unchanged", "unchanged"]
    assert watcher.site.hits("/") == 4


def test_monitors_of_one_page_share_a_rendering_and_its_confirmation(watcher):
    monitors = [watcher.monitor(name, values={"v": f".{name}"}) for name in "abc"]
    watcher.site["/"] = "<p class=a>1<p class=b>2<p class=c>3"
    watcher.check_all(monitors)
    watcher.site["/"] = "<p class=a>1<p class=b>4<p class=c>5"
    assert [one.verdict.status for one in watcher.check_all(monitors)] == ["unchanged", "changed", "changed"]
    assert watcher.site.hits("/") == 3


def test_a_beacon_that_fails_hides_no_change(watcher):
    page = "<p>{}</p><script>fetch('/beacon', {{method: 'POST'}})</script>"
    watcher.site["/"], watcher.site["/beacon"] = page.format("Closed"), Page(b"", status=204)
    watcher.check()
    watcher.site["/"], watcher.site["/beacon"] = page.format("Open"), Page(status=503)
    assert watcher.check().status == "changed"
