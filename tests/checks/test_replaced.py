"""Another page in the watched one's place is found by comparing, in any language and with either engine."""

import pytest

from tests.site import Page, redirect

MENU = "<div class=header><a href=/>Home</a><a href=/cart>Basket</a></div>"
FOOT = "<div id=footer><p>Tea shop</p><p>All prices include tax</p><ul><li>Imprint<li>Privacy</ul></div>"
PRODUCT = (
    "<div class=product><h1>{}</h1><p class=price>${}</p><p class=out>Sold out</p><ul class=facts><li>{}</ul></div>"
)
KETTLE = PRODUCT.format("Kettle", 40, "It holds two litres and boils in a minute")
STAND_INS = {
    "a home page": "<section class=hero><h2>Deal of the day</h2><div class=card><b class=price>$3</b></div></section>",
    "a queue": "<div class=queue><h1>あなたは 4512 番目です</h1><span class=eta>約 8 分</span></div>",
    "a sign-in form": "<form><label>Käyttäjä <input></label><label>Salasana <input type=password></label></form>",
    "a notice": "<h1>Prace serwisowe</h1>",
}
engines = pytest.mark.parametrize("engine", ["browser", "http"])


def page(title, content):
    return Page(f"<!doctype html><meta charset=utf-8><title>{title}</title>{MENU}{content}{FOOT}", "text/html")


def values(engine):
    return {"sold_out": {"regex": "Sold out", "type": "exists"}} | ({"price": ".price"} if engine == "browser" else {})


@engines
@pytest.mark.parametrize("content", STAND_INS.values(), ids=STAND_INS)
def test_a_stand_in_inside_the_sites_own_layout_is_no_change(watcher, site, engine, content):
    site["/"] = page("Kettle", KETTLE)
    watcher.check(engine=engine, values=values(engine))
    site["/"], site["/other"] = redirect("/other"), page("Tea shop", content)
    failure = watcher.check(engine=engine, values=values(engine)).state.failure
    assert failure.reason == "replaced"
    assert f"'Tea shop' at {site.url}/other, which is built unlike the baseline's 'Kettle'" in failure.message
    site["/"] = page("Kettle", KETTLE)
    assert watcher.check(engine=engine, values=values(engine)).status == "unchanged"


@engines
@pytest.mark.parametrize(
    "moved",
    [
        page("Teapot", PRODUCT.format("Teapot", 12, "Made of glass")),
        page(
            "Kettle, new look",
            "<article><h2>Kettle</h2><b class=price>$35</b><i>It holds two litres and boils in a minute</i></article>",
        ),
    ],
    ids=["the same template", "the same content"],
)
def test_a_page_that_has_moved_is_a_change(watcher, site, engine, moved):
    site["/"] = page("Kettle", KETTLE)
    watcher.check(engine=engine)
    site["/"], site["/new"] = redirect("/new"), moved
    assert watcher.check(engine=engine).status == "changed"


def test_a_listing_that_runs_empty_is_a_change(watcher, site):
    job = "<li class=job><h3>{}</h3><p class=where>{}</p><span class=pay>By agreement</span></li>"
    site["/"] = page(
        "Two openings", f"<h1>Jobs</h1><ul>{job.format('Cook', 'Leeds')}{job.format('Baker', 'York')}</ul>"
    )
    watcher.check(values={"jobs": {"select": ".job", "type": "count"}})
    site["/"] = page("No openings", "<h1>Jobs</h1><p>Nothing at present</p>")
    assert watcher.check(values={"jobs": {"select": ".job", "type": "count"}}).reading.values == {"jobs": 0}


def test_a_stand_in_does_not_pass_for_a_value_that_is_still_absent(watcher, site):
    absent = {"buy": {"select": ".buy", "type": "exists"}}
    site["/"] = page("Kettle", KETTLE)
    watcher.check(values=absent)
    site["/"] = page("Tea shop", STAND_INS["a notice"])
    assert watcher.check(values=absent).state.failure.reason == "replaced"
    assert [watcher.check(values=absent, accept=True).status, watcher.check(values=absent).status] == ["unchanged"] * 2


def test_a_home_page_is_no_launch_however_full_it_is(watcher, site):
    site["/shop/kettle"] = page("Kettle", KETTLE)
    watcher.check(url=f"{site.url}/shop/kettle")
    site["/shop/kettle"], site["/"] = redirect("/"), page("Tea shop", STAND_INS["a home page"] * 40)
    assert watcher.check(url=f"{site.url}/shop/kettle").state.failure.reason == "replaced"


@engines
def test_a_wall_is_named_by_its_words_but_a_note_that_quotes_one_is_read(watcher, site, engine):
    note = "<article><h1>Are you a robot?</h1><p>Walls say 'verify you are human'. {}</p></article>"
    site["/"] = page("Are you a robot?", note.format("Here is why."))
    assert watcher.check(engine=engine).status == "first"
    site["/"] = page("Are you a robot?", note.format("Here is how."))
    assert watcher.check(engine=engine).status == "changed"
    site["/"] = page("Are you a robot?", "<div class=box><span>Verify you are human</span><button>Go</button></div>")
    assert watcher.check(engine=engine).state.failure.reason == "blocked"


@engines
def test_a_page_in_place_of_json_is_no_change(watcher, site, engine):
    site["/"] = Page('{"open": true}', "application/json")
    watcher.check(engine=engine)
    site["/"] = page("Sign in", STAND_INS["a sign-in form"])
    assert "where for the baseline it answered 200 with JSON" in watcher.check(engine=engine).state.failure.message


@engines
@pytest.mark.parametrize("words", ["Wartungsarbeiten", "We'll be back soon", "Something went wrong"])
def test_a_notice_under_the_same_title_is_no_change_but_a_page_that_mentions_one_is(watcher, site, engine, words):
    site["/"] = page("Tea shop", KETTLE)
    watcher.check(engine=engine)
    site["/"] = page("Tea shop", f"<div class=box><h2>{words}</h2></div>")
    assert "maintenance or error notice" in watcher.check(engine=engine).state.failure.message
    site["/"] = page("Tea shop", KETTLE.replace("Sold out", words))
    assert watcher.check(engine=engine).status == "changed"
