"""Finding noise in real renderings, and whether its rules then silence it and nothing else."""

import itertools
import random
from dataclasses import replace

import pytest

from browserwatch.authoring.noise.detect import find_noise
from browserwatch.authoring.noise.rules import additions
from browserwatch.model.errors import Failure
from browserwatch.model.secrets import Secrets
from tests.site import Page, text

OFFERS = ["Cheap flights", "Learn to juggle today", "Win a kettle", "Socks for less", "Visit the seaside"]


def moving(draw):
    """A page drawn anew for each request, from the request's number."""
    numbers = itertools.count()

    async def answer(_):
        return draw(next(numbers))

    return answer


def token(n):
    return random.Random(n).randbytes(8).hex()


def busy_page(n, news="Open for bookings"):
    return f"""
        <h1>Embassy</h1><span id=clock>12:00:{n:02}</span>
        <main>
          <p>{news}, {11 + n} people are viewing</p><p>Doors open 09:30, room 12</p>
          <div class=ad><small>Sponsored</small><p>{OFFERS[n % 5]}</p></div>
          <p>Fee: 80</p>
          <div class=ad>{"<p>Also</p>" * (n % 2)}<a>{OFFERS[(n + 2) % 5]}!</a></div>
        </main>
        <p>Quote reference {token(n)} when you call us. Drawn Sat, 2 Jan 2027 12:00:{n:02} by web1.</p>"""


@pytest.fixture
def study(watcher, loader):
    def of(draw, secrets=None, **keys):
        watcher.site["/"] = moving(draw)
        masking = replace(loader, secrets=secrets or Secrets())
        return watcher.wait(find_noise(masking, watcher.monitor(**keys), renderings=3, pause=0, clock=watcher.clock))

    return of


def test_clocks_counters_adverts_and_tokens_are_silenced_and_news_is_not(watcher, loader):
    watcher.site["/"] = moving(busy_page)
    rules = additions(watcher.wait(find_noise(loader, watcher.monitor(), pause=0, clock=watcher.clock)).suggestions)
    assert sorted(rules["exclude"]) == ["#clock", ".ad"]
    assert len(rules["ignore"]) == 2

    quiet = watcher.read(busy_page(20), **rules).values["text"]
    assert watcher.read(busy_page(41).replace("Sat, 2 Jan", "Mon, 15 Feb"), **rules).values["text"] == quiet
    for kept in ("Open for bookings", "Doors open 09:30, room 12", "Fee: 80", "when you call us", "by web1"):
        assert kept in quiet
    assert watcher.read(busy_page(20, "Closed for bookings"), **rules).values["text"] != quiet


def test_a_tracked_value_is_never_hidden(study):
    noise = study(
        lambda n: (
            f"<h1>Shop</h1><div><b class=price>€{90 + n}</b></div><p class=stock>Only {9 - n} left today</p>"
            f"<p class=seen>Last updated 12:00:0{n}</p><p>Footer</p><i id=clock>12:00:0{n}</i>"
        ),
        values={"text": {}, "price": {"select": ".price", "type": "number"}, "stock": ".stock", "seen": ".seen"},
    )
    assert additions(noise.suggestions) == {"exclude": ["#clock"]}
    assert all(any(f"`{name}` moved" in note for note in noise.left) for name in ("price", "stock", "seen"))


def test_a_rule_that_would_take_away_product_data_is_dropped(study):
    noise = study(
        lambda n: (
            "<h1>Shop</h1><div itemscope itemtype=https://schema.org/Offer>Offer"
            f"<p id=timer>12:00:0{n}<meta itemprop=price content=5></p></div>"
        ),
        values={"text": {}, "price": {"product": "price", "optional": True}},
    )
    assert "exclude" not in additions(noise.suggestions)


def test_a_clock_beside_a_tracked_text_is_cut_out_of_it(study, watcher):
    values = {"stock": ".stock"}
    noise = study(lambda n: f"<p class=stock>In stock at 12:00:0{n}</p><p id=other>{token(n)}</p>", values=values)
    assert [one.key for one in noise.suggestions] == ["ignore"]
    assert watcher.read(values=values, **additions(noise.suggestions)).values == {"stock": "In stock at"}


def test_a_shuffled_block_goes_whole_unless_order_is_no_change(study):
    def draw(n):
        items = "".join(f"<li>{offer}</li>" for offer in OFFERS[n % 5 :] + OFFERS[: n % 5])
        return f"<h1>Shop</h1><ul class=related>{items}</ul><p>The end</p>"

    assert additions(study(draw).suggestions) == {"exclude": [".related"]}
    assert study(draw, values={"items": {"select": "li", "type": "list"}}).suggestions == []


def test_a_list_drawn_from_a_pool_goes_whole_but_content_among_adverts_stays(study):
    def draw(n):
        n %= 3
        picks = [OFFERS[n + 1], OFFERS[(n + 2) % 4 + 1]]
        picks.insert(n, OFFERS[0])
        mixed = ["<p>Closed on Monday</p>", "<p>Open on Friday</p>"]
        mixed.insert(n, f"<p class=offer>{OFFERS[n]}!</p>")
        return f"<ul id=picks>{''.join(f'<li>{one}</li>' for one in picks)}</ul><div id=news>{''.join(mixed)}</div>"

    rules = additions(study(draw).suggestions)
    assert sorted(rules.pop("exclude")) == ["#picks", ".offer"]
    assert rules == {}


def test_noise_inside_a_frame_and_a_shadow_root(study, site):
    widget = "<p>Gate 4</p><x-clock><template shadowrootmode=open><b>12:00:0{}</b></template></x-clock>"
    site["/inner"] = moving(widget.format)
    noise = study(lambda _: "<iframe src=/inner></iframe>", values={"board": {"frame": "iframe"}})
    assert [one.key for one in noise.suggestions] == ["exclude"]
    assert noise.left == []


def test_without_a_browser_there_are_only_regexes_and_no_secrets(study):
    secrets = Secrets(from_environment=["opensesame"])
    noise = study(lambda n: text(f"status: up\nkey opensesame, served in {n + 3} ms\n"), secrets, engine="http")
    assert [one.key for one in noise.suggestions] == ["ignore"]
    assert noise.left == []
    assert "opensesame" not in repr(noise)


def test_a_page_that_cannot_be_read_gives_its_failure(study):
    failure = study(lambda _: Page("No", status=503))
    assert isinstance(failure, Failure)
    assert failure.reason == "http_status"


def test_what_moves_in_a_frame_is_found(study):
    noise = study(lambda n: f"<h1>Shop</h1><p>Open daily</p><iframe id=clock srcdoc='12:00:0{n}'></iframe>")
    assert additions(noise.suggestions) == {"exclude": ["#clock"]}
