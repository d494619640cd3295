"""Conditions on rows with fields, `new` and `if`, played through the decision rules and the stored formats."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.checks.decide import decide
from browserwatch.checks.departed_items import DepartedItems
from browserwatch.checks.renames import follow_renames
from browserwatch.checks.units import baseline_units
from browserwatch.model import limits
from browserwatch.model.alerts import Notice
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.secrets import Secrets
from browserwatch.model.state import PriorState
from browserwatch.model.text import TextWithIcons
from browserwatch.model.units import Quantity
from browserwatch.notify import wording
from browserwatch.storage.documents import NOTICE, STATE

IN_STOCK = {"stock": {"contains": "in stock"}}


class Watched:
    """Takes one reading after another, and keeps between them only what would be stored."""

    def __init__(self, **specs):
        self.specs, self.prior, self.now = specs, PriorState(), 0

    def read(self, **values):
        """Returns the name and keys of each alert."""
        keys = {"name": "m", "url": "http://a.example/", "confirm": False, "values": self.specs}
        self.monitor, self.now = Monitor.model_validate(keys), self.now + 1
        prior = follow_renames(self.monitor, self.prior)
        self.verdict = verdict = decide(self.monitor, prior, [Reading("", values=values)], self.now)
        departed = prior.departed_items if verdict.departed_items is None else verdict.departed_items
        baseline = json.loads(json.dumps(verdict.reading.values))
        self.prior = PriorState(STATE.load(STATE.dump(verdict.state)), baseline, departed_items=departed)
        self.alerts = NOTICE.load(NOTICE.dump(Notice("1", 0, "m", "", "", verdict.alerts))).alerts
        return [(alert.value, *(alert.keys or ())) for alert in self.alerts]

    @property
    def news(self):
        return [wording.news(alert, 0) for alert in self.alerts]


def listing(alert="change", price="change", stock="never", **more):
    fields = {"price": {"select": "b", "type": "number", "alert": price}, "stock": {"select": "i", "alert": stock}}
    return {"rows": "li", "key": "a", "link": "a", "alert": alert, "fields": fields | more}


def row(price, stock="In stock", link="https://a.example/p"):
    return {"link": link, "price": price, "stock": stock}


def test_a_row_that_comes_or_goes_is_news_of_the_value_and_an_edit_is_news_of_its_field():
    shop = Watched(v=listing())
    assert shop.read(v={"Kettle": row(40), "Mug": row(9)}) == []
    assert shop.read(v={"Kettle": row(36), "Pot": row(20, link="https://a.example/pot")}) == [
        ("v", "Pot", "Mug"),
        ("v.price", "Kettle"),
    ]
    assert shop.news == [
        "v gained “Pot” (price 20, stock “In stock”); lost “Mug” (price 9, stock “In stock”)",
        "v.price “Kettle” 40 → 36 (−10%)",
    ]
    assert shop.alerts[0].links == {"Pot": "https://a.example/pot", "Mug": "https://a.example/p"}
    assert shop.read(v={"Kettle": row(36, "Sold out"), "Pot": row(20)}) == []
    assert shop.verdict.status == "changed"


def test_neither_a_link_nor_an_age_that_has_grown_is_a_change():
    shop = Watched(v=listing(stock="change"))
    shop.read(v={"Kettle": row(40, "2 days ago", "https://a.example/k?visit=1")})
    assert shop.read(v={"Kettle": row(40, "3 days ago", "https://a.example/k?visit=2")}) == []
    assert shop.verdict.status == "unchanged"
    assert shop.read(v={"Kettle": row(40, "1 hour ago")}) == [("v.stock", "Kettle")]


def test_a_fall_that_its_if_held_back_fires_once_the_row_is_in_stock():
    shop = Watched(v=listing(price={"falls_by": "10%", "if": IN_STOCK}))
    shop.read(v={"Kettle": row(100, "Sold out"), "Mug": row(10)})
    assert shop.read(v={"Kettle": row(80, "Sold out"), "Mug": row(10)}) == []
    assert shop.read(v={"Kettle": row(80), "Mug": row(10)}) == [("v.price", "Kettle")]
    assert shop.news == ["v.price “Kettle” is 80, −20% since 100"]
    assert shop.read(v={"Kettle": row(80), "Mug": row(10)}) == []


def test_a_lasting_condition_fires_when_all_first_hold_together():
    shop = Watched(
        price={"select": "b", "type": "number", "alert": {"below": 400, "if": IN_STOCK}}, stock={"alert": "never"}
    )
    readings = [
        (389, "Sold out"),
        (389, "In stock"),
        (379, "In stock"),
        (379, "Gone"),
        (420, "In stock"),
        (1, "In stock"),
    ]
    assert [len(shop.read(price=price, stock=stock)) for price, stock in readings] == [0, 1, 0, 0, 0, 1]
    assert shop.alerts[0].conditions[0].label == "below 400 if stock contains in stock"


def test_an_if_on_text_with_an_icon_holds_through_a_check_that_reuses_the_baseline():
    price = {"select": "b", "type": "number", "alert": {"below": 400, "if": {"stock": {"equals": "In stock"}}}}
    shop, read = Watched(price=price, stock={"alert": "never"}), TextWithIcons("[Tick] In stock")
    read.without_icons = "In stock"
    assert [len(shop.read(price=389, stock=stock)) for stock in (read, "[Tick] In stock", read)] == [1, 0, 0]


def test_another_value_with_rows_counts_in_the_row_of_the_same_key():
    rows = {"rows": "tr", "key": "th"}
    shop = Watched(v=rows | {"type": "number", "alert": {"below": 5, "if": IN_STOCK}}, stock=rows | {"alert": "never"})
    assert shop.read(v={"a": 1, "b": 1, "c": 9}, stock={"a": "No", "b": "In stock", "c": "In stock"}) == [("v", "b")]


def test_a_plain_value_needs_one_row_in_which_all_of_its_if_holds():
    required = {"v.stock": {"contains": "in stock"}, "v.price": {"below": 5}}
    shop = Watched(v=listing("never", "never"), sale={"alert": {"equals": "On", "if": required}})
    assert shop.read(v={"a": row(1, "No"), "b": row(9)}, sale="On") == []
    assert shop.read(v={"a": row(1), "b": row(9)}, sale="On") == [("sale",)]


def test_rows_that_come_and_go_can_be_filtered_by_their_fields():
    cheap = {"price": [{"below": 50}, {"above": 5}]}
    shop = Watched(v=listing([{"new": None, "if": cheap}, {"removed": "true", "if": cheap}], "never"))
    shop.read(v={"a": row(10), "b": row(90)})
    assert shop.read(v={"c": row(10), "d": row(90), "e": row(1)}) == [("v", "c", "a")]
    assert shop.alerts[0].keys_by_condition == (("c",), ("a",))


@given(st.lists(st.lists(st.sampled_from("abcdef"), max_size=4), min_size=1, max_size=10))
def test_new_fires_for_exactly_the_items_that_were_never_there(readings):
    jobs, had = Watched(v={"select": "li", "type": "list", "alert": "new"}), set(readings[0])
    for items in readings:
        fresh = [item for item in dict.fromkeys(items) if item not in had]
        assert jobs.read(v=items) == ([("v", *fresh)] if fresh else [])
        had.update(items)


def test_the_news_of_new_is_what_came_and_never_a_rename():
    jobs = Watched(v={"select": "li", "type": "list", "alert": "new"})
    jobs.read(v=["Senior welder"])
    jobs.read(v=["Junior welder"])
    assert (jobs.news, jobs.alerts[0].fired_part) == (["v gained “Junior welder”"], ([], ["Junior welder"]))


def test_new_on_a_text_fires_only_for_one_that_it_has_never_been():
    headline = Watched(v={"select": "h1", "alert": "new"})
    assert [len(headline.read(v=text)) for text in "abab" + "c"] == [0, 1, 0, 0, 1]


def test_departed_items_are_bounded_and_stay_out_of_the_state():
    departed = DepartedItems().after(["oldest"], []).after([str(n) for n in range(limits.DEPARTED_ITEMS)], [])
    assert departed.unknown_among(["oldest", "0", "other"]) == ["oldest", "other"]
    jobs = Watched(v={"select": "li", "type": "list", "alert": "new"})
    jobs.read(v=[str(n) for n in range(2000)])
    jobs.read(v=["x"])
    assert len(STATE.dump(jobs.prior.state)) < 1000
    jobs.read(v=["x"])
    assert jobs.verdict.departed_items is None


def test_what_is_remembered_outlasts_a_rename_and_an_added_field():
    shop = Watched(v=listing("new", {"falls_by": "10%"}))
    shop.read(v={"a": row(109), "b": row(1)})
    shop.read(v={"a": row(100)})
    shop.specs = {"w": listing("new", {"falls_by": "10%"}, note="u")}
    noted = {"note": "n"}
    assert shop.read(w={"a": row(100) | noted}) == []
    shop.specs = {"x": shop.specs["w"]}
    assert shop.read(x={"a": row(100) | noted, "b": row(1) | noted}) == []

    shop = Watched(v=listing("new", {"falls_by": "10%"}))
    shop.read(v={"a": row(109)})
    shop.read(v={"a": row(100)})
    shop.specs = {"v": listing("new", {"falls_by": "10%"}, note="u")}
    assert shop.read(v={"a": row(100) | noted}) == []
    assert shop.read(v={"a": row(97) | noted}) == [("v.price", "a")]


def test_what_is_remembered_outlasts_an_edit_that_is_undone():
    spec = {"select": "li", "type": "list", "alert": "new"}
    jobs = Watched(v=spec)
    jobs.read(v=["a", "b"])
    for select in ("li", "p", "li"):
        jobs.specs = {"v": spec | {"select": select}}
        jobs.read(v=["a"])
    assert jobs.read(v=["a", "b", "c"]) == [("v", "c")]


def test_a_renamed_field_does_not_repeat_its_alert_and_an_edited_alert_keeps_the_baseline():
    shop = Watched(v=listing(price={"below": 5}))
    assert shop.read(v={"a": row(1)}) == [("v.price", "a")]
    shop.specs["v"]["fields"]["stock"]["alert"] = "change"
    assert shop.read(v={"a": row(1, "No")}) == [("v.stock", "a")]
    shop.specs["v"]["fields"]["cost"] = shop.specs["v"]["fields"].pop("price")
    assert shop.read(v={"a": {"link": None, "cost": 1, "stock": "No"}}) == []


def test_a_field_keeps_its_units_for_the_next_reading():
    shop = Watched(v=listing())
    shop.read(v={"a": row(Quantity(5, "EUR"))})
    assert baseline_units(shop.monitor, shop.prior.state) == {"v.price": {"a": "EUR"}}


def test_a_secret_is_masked_in_keys_links_fields_and_their_state():
    secret = "Zq81-kkd0-PPx7"
    shop = Watched(v=listing(price={"below": 5}))
    shop.read(v={f"a {secret}": row(1, secret, f"https://a.example/?k={secret}")})
    masked = Secrets(from_environment=[secret]).mask_prior_state(shop.prior)
    assert masked.baseline == {"v": {"a ***": row(1, "***", "https://a.example/?k=***")}}
    assert secret not in STATE.dump(masked.state)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"v": listing(price={"below": 5, "if": {"stok": "change"}})}, "names `stok`.*Use one of: price, stock, v"),
        ({"v": listing(price={"below": 5, "if": {"stock": {"above": 1}}})}, "asks about `stock`.*compares numbers"),
        ({"v": listing(price="new")}, "Move it from the field `price`"),
        ({"v": listing(), "v.price": "b"}, "both a value and a field"),
        ({"v": listing(link="a")}, "can't be named `link`"),
        ({"v": listing(tags={"select": "u", "type": "list"})}, "holds one entry"),
        ({"v": listing(inner=listing())}, "can't have `rows`"),
        ({"v": listing() | {"select": "b"}}, "`select` belongs in a field"),
        ({"v": {"rows": "li", "fields": {"a": "b"}}}, "Add `key`, or `link`"),
        ({"v": {"key": "a", "fields": {"a": "b"}}}, "Add `rows`, or `json`"),
        ({"v": {"json": "$.a", "key": "id", "fields": {"a": {"select": "b"}}}}, "Use `json`, not `select`"),
        ({"v": {"json": "$.a", "key": "$.[id"}}, "never closed|not valid"),
    ],
)
def test_mistaken_fields_are_refused_with_the_fix(values, said):
    with pytest.raises(ValueError, match=said):
        Monitor.model_validate({"name": "m", "url": "http://a.example/", "values": values})
