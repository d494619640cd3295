"""What a failure suggests when a selector stops matching."""

import pytest

PRICE = {"price": {"select": "#buy .price", "type": "number"}}


@pytest.fixture
def redesigned(watcher):
    def message(old, new, values):
        watcher.site["/"] = old
        assert watcher.check(values=values).status == "first"
        watcher.site["/"] = new
        verdict = watcher.check(values=values, confirm=False)
        assert verdict.status == "failed"
        return verdict.state.failure.message

    return message


@pytest.mark.parametrize(
    "new",
    [
        "<p>389 people like this</p><p class=fee>€5</p><p class=cost>€<b>389</b><sup>00</sup></p>",
        "<p class=fee>€5</p><p class=price-note>Tax included</p><p class='cost Offer_price__x7Yz2'>€349</p>",
    ],
    ids=["the same value under another name", "another value under a like name"],
)
def test_it_names_the_node_that_now_holds_a_number(redesigned, new):
    message = redesigned("<p id=buy><b class=price>€389</b></p>", new, PRICE)
    assert "matched 0 nodes" in message
    assert "may now be in '.cost' (showing '€3" in message
    assert message.count("showing") == 1


def test_it_names_the_node_that_now_holds_a_text(redesigned):
    message = redesigned("<p class=a1>In stock</p>", "<h1>Shop</h1><p id=supply>In stock</p>", {"v": ".a1"})
    assert "may now be in '#supply' (showing 'In stock')" in message


def test_it_suggests_nothing_when_nothing_is_likely(redesigned):
    message = redesigned("<p id=buy><b class=price>€389</b></p>", "<h1>Closed</h1><p>Back in 300 days</p>", PRICE)
    assert "may now be" not in message


def test_with_no_earlier_value_it_names_like_classes(watcher):
    assert "The page has .price-now." in watcher.value("<b class=price-now>5</b>", ".price").message
