"""Product data is weighed against what the page shows."""

import json

from browserwatch.notify.wording import news

VALUES = {"price": {"product": "price"}, "stock": {"product": "availability"}}


def script(data):
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def sizes(*stock):
    offers = [
        {"price": 80 + 10 * number, "availability": availability, "url": f"/coat?variant={number}"}
        for number, availability in enumerate(stock)
    ]
    return script({"@type": "ProductGroup", "name": "Coat", "hasVariant": [{"offers": offer} for offer in offers]})


def test_the_restock_recipe_alerts_when_its_size_returns(watcher):
    def check(*stock):
        watcher.site["/coat"] = "<h1>Coat</h1>" + sizes(*stock)
        spec = {"product": "availability", "alert": {"equals": "InStock"}}
        return watcher.check(url=watcher.site.url + "/coat?variant=1", values={"stock": spec})

    assert check("InStock", "OutOfStock").alerts == ()
    [alert] = check("OutOfStock", "InStock").alerts
    assert news(alert, 0).startswith("stock “OutOfStock” → “InStock”")


def test_a_variant_that_the_shop_selects_is_not_named_but_one_that_a_step_selects_is(watcher):
    select = "history.replaceState(null, '', '/coat?variant=0')"
    page = f"""<h1>Coat</h1><p style=font-size:2em>$80</p><select><option>$80<option>$90</select>
    <button onclick="{select}">Small</button><script>{select}</script>{sizes("OutOfStock", "InStock")}"""
    assert watcher.read(page, values=VALUES).values == {"price": 80, "stock": "InStock"}
    assert watcher.read(page, values=VALUES, steps=[{"click": "button"}]).values["stock"] == "OutOfStock"


def test_the_source_that_the_page_shows_wins(watcher):
    stale = script({"@type": "Product", "name": "Coat", "offers": {"price": 1499, "availability": "InStock"}})
    page = f"""<meta property=og:price:amount content=1299.5><meta property=og:availability content=oos>{stale}
    <p>All in stock items from $1,499 ship free</p><h1>Coat</h1><p><s>$1,499</s> $1,299<sup>50</sup></p>
    <button disabled>Add to cart</button><p>Sold out</p>"""
    assert watcher.read(page, values=VALUES).values == {"price": 1299.5, "stock": "OutOfStock"}


def test_the_item_around_the_heading_is_the_pages_product(watcher):
    item = "<div itemscope itemtype=https://schema.org/Product {}>{}</div>"
    offer = "<p {} itemprop=offers itemscope><b itemprop=price>{}</b></p>"
    page = item.format("", "<i itemprop=name>Belt</i>" + offer.format("", 9))
    page += item.format("itemref=buy", "<h1>Coat</h1>") + offer.format("id=buy", 80)
    assert watcher.value(page, VALUES["price"]) == 80
