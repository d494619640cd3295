"""Rows with fields and links, read from pages."""

import pytest

CARDS = """<base href=/shop/>
<div class=card><a href="k?utm_source=x"><h3>Kettle</h3></a><b>$40</b><s>new</s><s>eco</s></div>
<div class=card lang=de><a hidden href=wrong></a><a href=m><h3>Mug</h3></a><b>1.299,50 $</b></div>
<div class=card><a href="javascript:go()"><h3>Pot</h3></a><b>Ask us</b></div>"""


@pytest.mark.parametrize("link", ["a", "h3", ".//a[h3]/@href"])
def test_fields_are_read_inside_each_row_by_their_own_types(watcher, link):
    fields = {"price": {"select": "b", "type": "number", "optional": True}, "tags": {"select": "s", "type": "count"}}
    shop = f"{watcher.site.url}/shop"
    assert watcher.value(CARDS, {"rows": ".card", "key": "h3", "link": link, "fields": fields}) == {
        "Kettle": {"link": f"{shop}/k?utm_source=x", "price": 40, "tags": 2},
        "Mug": {"link": f"{shop}/m", "price": 1299.5, "tags": 0},
        "Pot": {"link": None, "price": None, "tags": 0},
    }


def test_a_row_may_be_its_own_link_and_a_field_may_be_all_of_it(watcher):
    page = "<a href='/1?gclid=a' data-city=Oslo>Welder, 3 posts</a>"
    fields = {"all": {}, "city": {"attribute": "data-city"}, "posts": {"regex": r"(\d+) posts", "type": "number"}}
    url = f"{watcher.site.url}/1"
    assert watcher.value(page, {"rows": "a", "link": "a", "fields": fields}) == {
        url: {"link": f"{url}?gclid=a", "all": "Welder, 3 posts", "city": "Oslo", "posts": 3}
    }


def test_json_in_a_page_gives_rows(watcher):
    page = """<p>Jobs</p><script type=application/json>{"jobs": [{"url": "/1", "title": "Welder"}]}</script>"""
    spec = {"select": "script", "json": "$.jobs", "link": "url", "fields": {"title": "title"}}
    url = f"{watcher.site.url}/1"
    assert watcher.value(page, spec) == {url: {"link": url, "title": "Welder"}}


def test_a_field_that_is_missing_fails_the_reading_and_names_its_row(watcher):
    failure = watcher.value(CARDS, {"rows": ".card", "key": "h3", "fields": {"tag": "s"}})
    assert failure.reason == "not_found" and "In row 'Mug', field `tag`" in failure.message


def test_a_change_in_a_field_is_not_lost_to_an_edit_that_adds_another(watcher):
    price = {"select": "b", "type": "number", "alert": {"falls_by": "10%", "if": {"name": {"contains": "kettle"}}}}
    spec = {"rows": "li", "key": "a", "fields": {"price": price, "name": "a"}}
    wider = spec | {"fields": spec["fields"] | {"stock": "i"}}
    fired = []
    for number, products in ((100, spec), (80, wider), (79, wider)):
        watcher.site["/"] = f"<li><a>Kettle</a> <b>${number}</b> <i>In stock</i>"
        fired.append([(alert.value, alert.keys) for alert in watcher.check(values={"v": products}).alerts])
    assert fired == [[], [("v.price", ("Kettle",))], []]


def test_a_row_that_a_grid_draws_in_parts_is_one_row(watcher):
    def part(*cells):
        return "<div>" + "".join(f"<p role=row aria-rowindex={n}>{cell}</p>" for n, cell in cells) + "</div>"

    pinned, rest = part((1, "<a>Kettle</a>"), (2, "<a>Mug</a>")), part((2, "<b>9</b>"), (1, "<b>40</b>"))
    page = f"<div role=grid>{pinned}{rest}</div><div role=grid>{part((1, '<a>Pot</a>'))}</div>"
    spec = {"rows": "[role=row]", "key": "a", "fields": {"price": {"select": "b", "optional": True}}}
    assert watcher.value(page, spec) == {"Kettle": {"price": "40"}, "Mug": {"price": "9"}, "Pot": {"price": None}}
