# ruff: noqa: E501 (each test page stays in one piece)
"""Locating values: selectors, frames, rows, attributes and product data."""

import json

import pytest

from tests.site import Page

SHADOWS = """<x-shop id=shop></x-shop><p class=price>outside</p><script>
const inner = shop.attachShadow({mode: 'open'});
inner.innerHTML = '<h2>Lamp</h2><x-card class="a,b"></x-card><x-card></x-card>';
inner.querySelectorAll('x-card').forEach((card, i) =>
  card.attachShadow({mode: 'open'}).innerHTML = `<b class=name>n${i}</b><p class=price data-x="a > b">${i + 5}</p>`);
</script>"""
TABLE = """<table><tr><th>Name<th>Rate<tr data-id=e><td>EUR<td>1.08<tr class=ad><td>Ad<td>9
<tr hidden><td>Old<td>2<tr data-id=g><td>GBP<td>1.27</table>"""


def test_css_crosses_shadow_roots(watcher):
    values = {
        "descendant": {"select": "#shop .price", "type": "list"},
        "child": {"select": "#shop > x-card:last-child > .price"},
        "sibling": {"select": "h2 + x-card .name"},
        "quoted": {"select": "x-card[class='a,b'] [data-x='a > b']"},
        "either": {"select": "h2, body > .price", "type": "list"},
        "rows": {"rows": "x-card", "key": ".name", "select": ".price", "type": "number"},
    }
    assert watcher.read(SHADOWS, values=values).values == {
        "descendant": ["5", "6"],
        "child": "6",
        "sibling": "n0",
        "quoted": "5",
        "either": ["Lamp", "outside"],
        "rows": {"n0": 5, "n1": 6},
    }


def test_xpath_yields_more_than_nodes(watcher):
    values = {
        "string": "xpath:normalize-space(//p)",
        "text": "//p/text()",
        "sum": {"select": "xpath:sum(//i) div 1000", "type": "number"},
        "tally": {"select": "xpath:count(//i)", "type": "count"},
        "truth": {"select": "xpath:count(//i) > 5", "type": "exists"},
        "link": "//a/@href",
        "title": "title",
    }
    reading = watcher.read(Page("<p> a  b </p><i>1000</i><i>299</i><a href=../x>x</a>", lang="de"), values=values)
    assert reading.values == {
        "string": "a b",
        "text": "a b",
        "sum": 1.299,
        "tally": 2,
        "truth": False,
        "link": f"{watcher.site.url}/x",
        "title": "Test page",
    }


@pytest.mark.parametrize(
    ("key", "select"), [("td:first-child", "td:last-child"), ("//td[1]", "(//td)[2]"), ("./td[1]", "xpath:td[2]")]
)
def test_rows_are_looked_up_inside_each_row(watcher, key, select):
    spec = {"rows": "tr", "key": key, "select": select, "type": "number"}
    assert watcher.value(TABLE, spec, exclude=".ad") == {"EUR": 1.08, "GBP": 1.27}


def test_a_row_can_be_keyed_by_its_own_attribute(watcher):
    assert watcher.value(TABLE, {"rows": "tr", "key": "xpath:@data-id"}) == {"e": "EUR 1.08", "g": "GBP 1.27"}


def test_html_leaves_out_what_is_excluded(watcher):
    page = "<div id=d><b>a</b><i hidden>b</i><u>x</u></div>"
    assert (
        watcher.value(page, {"select": "#d", "source": "html"}, exclude="u")
        == '<div id="d"><b>a</b><i hidden="">b</i></div>'
    )


def test_the_response_is_what_the_server_sent(watcher):
    page = "<p id=p data-n=1>é</p><script>p.dataset.n = 2</script>"
    values = {"sent": {"source": "response", "regex": r"data-n=(\d>é)"}, "now": {"select": "p", "attribute": "data-n"}}
    assert watcher.read(page, values=values).values == {"sent": "1>é", "now": "2"}


def test_excluded_nodes_do_not_count(watcher):
    page = "<li>a<li class=ad><b>x</b><li>b"
    values = {"items": {"select": "li", "type": "count"}, "bold": {"select": "b", "type": "exists"}}
    assert watcher.read(page, values=values, exclude=".ad").values == {"items": 2, "bold": False}


def test_a_chunk_is_excluded_under_a_strict_policy_and_in_a_table(watcher):
    page = Page(
        "<table><tr><td>a<tr class='b a'><td>An <b>ad</b><tr class='a b'><td>b</table>",
        headers={"Content-Security-Policy": "require-trusted-types-for 'script'; trusted-types 'none'"},
    )
    assert watcher.value(page, exclude={"html": '<tr class="a b"><td>An\n<b>ad</b></td></tr>'}) == "a\nb"


def test_a_late_lazy_frame_of_another_site_is_waited_for(watcher):
    site = watcher.site
    site["/widget"] = (
        "<p id=p>…</p><script>setTimeout(() => fetch('/n').then(r => r.text()).then(t => p.textContent = t), 400)</script>"
    )
    site["/n"] = Page("7 seats", "text/plain", delay=0.3)
    frame = f"<div style=height:9000px></div><iframe loading=lazy src={site.other_url}/widget></iframe>"
    page = f"<script>setTimeout(() => document.body.innerHTML = '{frame}', 300)</script>"
    assert watcher.value(page, {"frame": "iframe", "select": "p"}) == "7 seats"


def test_a_sandboxed_frame_is_read(watcher):
    assert watcher.value("<iframe sandbox srcdoc='<p>Inside'></iframe>", {"frame": "iframe"}) == "Inside"


def test_an_optional_value_may_lack_its_frame(watcher):
    assert watcher.value("<p>No widget today", {"frame": "iframe", "select": "p", "optional": True}) is None


PRODUCT = {name: {"product": name} for name in ("price", "availability", "currency", "name")}
LAMP = {"price": 1299.5, "availability": "InStock", "currency": "EUR", "name": "Lamp"}


def test_microdata_ignores_related_products(watcher):
    page = """<div itemscope itemtype=https://schema.org/Product><h1 itemprop=name>Lamp</h1>
    <div itemprop=brand itemscope><b itemprop=name>Maker</b></div>
    <div itemprop=offers itemscope itemtype=https://schema.org/Offer><b itemprop=price>1.299,50</b>
      <meta itemprop=priceCurrency content=EUR><link itemprop=availability href=https://schema.org/InStock></div>
    <div itemprop=isRelatedTo itemscope itemtype=https://schema.org/Product>
      <div itemprop=offers itemscope><b itemprop=price>5</b></div></div></div>"""
    assert watcher.read(page, values=PRODUCT).values == LAMP


def test_open_graph(watcher):
    tags = {
        "og:title": "Lamp",
        "product:price:amount": "1299.50",
        "product:price:currency": "EUR",
        "og:availability": "in stock",
    }
    page = "".join(f"<meta property={name} content='{content}'>" for name, content in tags.items())
    assert watcher.read(page, values=PRODUCT).values == LAMP


def test_json_ld_that_a_script_adds(watcher):
    data = {
        "@type": "Product",
        "name": "Lamp",
        "offers": {"price": 1299.5, "priceCurrency": "EUR", "availability": "InStock"},
    }
    page = f"""<script>setTimeout(() => document.head.append(Object.assign(document.createElement('script'),
      {{type: 'application/ld+json', text: JSON.stringify({json.dumps(data)})}})), 300)</script>"""
    assert watcher.read(page, values=PRODUCT).values == LAMP


def test_a_page_that_wrecks_its_built_ins_is_still_read_and_waited_for(watcher):
    page = """<p id=p>Wait</p><script>const later = setTimeout, node = p;
    later(() => node.textContent = 'Done', 500);
    Array.prototype.toJSON = Object.prototype.toJSON = Function.prototype.call = Function.prototype.apply = () => 0;
    window.Reflect = window.JSON = window.CustomEvent = window.getComputedStyle = null;
    Element.prototype.querySelectorAll = EventTarget.prototype.dispatchEvent = () => [];</script>"""
    assert watcher.value(page, {"select": "p"}) == "Done"


def test_json_in_a_script_can_be_counted(watcher):
    page = '<p>App</p><script type=application/json>{"items": [1, 2]}</script>'
    assert watcher.value(page, {"select": "script", "json": "$.items", "type": "count"}) == 2


def test_a_regex_for_a_number_sees_the_same_gaps_as_one_for_text(watcher):
    page = "<table><tr><td>Price:<td><del>80</del> 60<td>100</table>"
    assert watcher.value(page, {"regex": r"Price: ([\d ]+)", "type": "number"}) == 60


@pytest.mark.parametrize("spec", [{"type": "count"}, {"type": "exists"}, {"optional": True}])
def test_a_blank_page_is_no_evidence_that_something_is_gone(watcher, spec):
    assert watcher.value("<div id=root></div>", {"select": ".slot", **spec}).reason == "empty"


def test_an_empty_placeholder_is_not_counted_but_an_icon_is(watcher):
    page = (
        "<h1>Shop</h1><div class=x></div><div class=x style=height:9px></div><div class=x><p style=float:left>a</div>"
    )
    assert watcher.value(page, {"select": ".x", "type": "count"}) == 2
