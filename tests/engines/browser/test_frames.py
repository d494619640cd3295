# ruff: noqa: E501 (each test page stays in one piece)
"""Whole-page text includes frames, and leaves out consent banners and adverts."""

import pytest

from tests.site import Page

FIXED = "style='position: fixed; bottom: 0'"


def test_frames_from_any_site_are_read_in_place(watcher):
    site = watcher.site
    site["/outer"] = f"<p>b</p><iframe src={site.url}/inner></iframe><p>d</p>"
    site["/inner"] = "<p id=p></p><p class=x>x</p><script>setTimeout(() => p.textContent = 'c', 300)</script>"
    page = f"<p>a</p><iframe src={site.other_url}/outer height=300></iframe><iframe sandbox srcdoc=e></iframe><p style='margin-top: 9000px'>f</p><iframe loading=lazy src={site.other_url}/last></iframe>"
    site["/last"] = "g"
    assert watcher.value(page, exclude=".x") == "a\nb\nc\nd\ne\nf\ng"


def test_a_frame_that_is_hidden_or_shows_an_error_adds_nothing(watcher):
    site = watcher.site
    site["/x"], site["/down"] = "x", Page("Sorry", status=503)
    site["/refuses"] = Page("x", headers={"X-Frame-Options": "DENY"})
    frames = ("hidden src=/x", "width=1 height=1 src=/x", "src=/down", f"src={site.other_url}/refuses", "")
    assert watcher.value("<p>a</p>" + "".join(f"<iframe {one}></iframe>" for one in frames)) == "a"


def test_a_missing_value_is_waited_for_only_while_a_frame_is_at_work(watcher):
    site = watcher.site
    site["/idle"], site["/busy"] = "Idle", "<script>setTimeout(() => parent.postMessage('Late', '*'), 5000)</script>"
    page = "<p>a</p><iframe></iframe><iframe src={}></iframe><script>onmessage = e => document.body.innerHTML += `<b>${{e.data}}`</script>"
    reading = watcher.read(page.format(f"{site.other_url}/idle"), values={"v": "b"}, timeout=60)
    assert reading.failure.reason == "not_found"
    assert reading.seconds < 40  # it would otherwise be the whole timeout
    assert watcher.value(page.format(f"{site.other_url}/busy"), {"select": "b"}) == "Late"


CLUTTER = {
    "OneTrust": "<div id=onetrust-consent-sdk><div id=onetrust-banner-sdk>Wir und 842 Partner <button>OK</button></div></div>",
    "Cookiebot": "<div id=CybotCookiebotDialog role=dialog>Samtykke <button>OK</button></div>",
    "Didomi": "<div id=didomi-host><p>Avec votre accord</p></div>",
    "TCF in a frame": f"<div {FIXED}><iframe title='Cookie settings' srcdoc='We and our partners'></iframe></div>",
    "TCF": f"<iframe name=__tcfapiLocator hidden></iframe><div {FIXED}>Noi e i nostri 842 partner <button>Sì</button></div>",
    "English": f"<div {FIXED}>This site uses cookies. <button>Got it</button></div>",
    "Finnish": f"<div {FIXED}>Käytämme evästeitä. <button>Selvä</button></div>",
    "Japanese": "<dialog open>当サイトはクッキーを使用します <a href=#>同意</a></dialog>",
    "a bar in the flow": "<div class=site-cookie-banner>Can we measure visits? <button>Yes</button></div>",
    "an advert by its size": "<iframe src={other}/frame width=300 height=250></iframe>",
    "an advert by its slot": "<div class=ad-slot><iframe src=/frame></iframe></div>",
}
CONTENT = {
    "a notice": f"<div role=dialog {FIXED}>Kept: closed in May <button>OK</button></div>",
    "a bakery's notice": f"<div role=dialog {FIXED}>Kept: our cookies are sold out <button>OK</button></div>",
    "a consent form": "<dialog open>Kept: parental consent is due <button>Accept</button></dialog>",
    "a cookie policy": "<div class=cookie-policy><h1>Cookies</h1>Kept: we use cookies <button>Accept</button></div>",
    "a footer": f"<div {FIXED}>Kept: all systems go <a href=#>Cookie settings</a></div>",
    "a booking frame": "<iframe src={other}/frame width=800 height=500></iframe>",
    "a titled frame of an advert's size": "<iframe title=Status src={other}/frame width=728 height=90></iframe>",
}


@pytest.mark.parametrize("part", CLUTTER.values(), ids=CLUTTER)
def test_clutter_is_left_out(watcher, part):
    watcher.site["/frame"] = "Cheap flights"
    assert watcher.value("<p>News</p>" + part.format(other=watcher.site.other_url)) == "News"


@pytest.mark.parametrize("part", CONTENT.values(), ids=CONTENT)
def test_content_that_resembles_clutter_is_kept(watcher, part):
    watcher.site["/frame"] = "Kept: Monday at 9"
    assert "Kept: " in watcher.value("<p>News</p>" + part.format(other=watcher.site.other_url))


def test_what_was_left_out_is_reported(watcher):
    site = watcher.site
    site["/"] = "<p>News</p>" + CLUTTER["English"] + "<iframe id=ad src=/frame?key=1></iframe>"
    assert watcher.check().explanation.left_out == {
        "text": ("a consent banner, This site uses cookies. Got it", f"an advert frame, {watcher.monitor().server}")
    }


def test_a_frame_that_breaks_is_no_change(watcher):
    site = watcher.site
    site["/"], site["/frame"] = f"<p>Book</p><iframe src={site.other_url}/frame></iframe>", "Monday at 9"
    watcher.check()
    site["/frame"] = Page("Sorry", status=503)
    assert watcher.check().status == "failed"
    site["/frame"] = Page("Monday at 9", delay=6)
    assert watcher.check().status == "unchanged"
