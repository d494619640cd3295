"""Product data is read for the product that the page is about, and the offer that its address names."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.extract.structured_data import ProductData
from browserwatch.extract.values import Matches, extract
from browserwatch.model.errors import ReadError
from browserwatch.model.units import unit_of
from browserwatch.model.value_spec import ValueSpec

SHOP = "https://shop.example"


def read(spec, *blocks, at="/products/coat", lang="en", shows=(), **page):
    spec = ValueSpec.model_validate({"product": spec} if isinstance(spec, str) else spec)
    scripts = [block if isinstance(block, str) else json.dumps(block) for block in blocks]
    lines = [(line, 16) if isinstance(line, str) else line for line in shows]
    data = ProductData(scripts, address=SHOP + at, shown_prices=lines, **page)
    try:
        return extract(spec, (), Matches(product=data, lang=lang))
    except ReadError as error:
        return f"<{error.failure.reason}>"


def offering(offers, **more):
    return {"@type": "Product", "offers": offers, **more}


@pytest.mark.parametrize(
    ("data", "price"),
    [
        (offering({"price": "7.125"}), 7.125),
        (offering({"price": "1.299,00"}), 1299),
        (offering([{"price": 5}, {"price": "5.00"}]), 5),
        (offering([{"price": 5}, {"price": 7}]), "<ambiguous>"),
        (offering({"@type": "AggregateOffer", "lowPrice": 5, "highPrice": 7}), "<ambiguous>"),
        (
            offering({"priceSpecification": [{"price": 9, "priceType": "https://schema.org/ListPrice"}, {"price": 6}]}),
            6,
        ),
        (offering({"price": 5}, isRelatedTo=offering({"price": 1})), 5),
        ({"@graph": [offering({"@id": "#o"}), {"@id": "#o", "price": 4}]}, 4),
        ({"@type": "ProductGroup", "hasVariant": [offering({"price": 3})]}, 3),
        ({"@type": "WebPage", "mainEntity": offering({"price": 2})}, 2),
        ({"@type": "ItemList", "itemListElement": [offering({"price": 1})]}, "<not_found>"),
        (offering({"price": ""}), "<not_found>"),
    ],
)
def test_a_products_price(data, price):
    assert read("price", "{broken", data, lang="de") == price


keys = st.sampled_from(
    [
        "@type",
        "@id",
        "@graph",
        "offers",
        "price",
        "availability",
        "name",
        "priceSpecification",
        "hasVariant",
        "url",
        "sku",
        "lowPrice",
        "isVariantOf",
        "mainEntity",
    ]
)
leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["Product", "Offer", "1.5", "", "#a", "/p?variant=1", "http://[", "InStock", "1,2,3"])
)
documents = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4))


@given(documents, st.sampled_from(["price", "availability", "name"]))
def test_any_product_data_gives_a_value_or_a_reason(document, fact):
    assert isinstance(read(fact, document), str | int | float)


def coat(*stock):
    """A group of three sizes, as Shopify writes it."""
    sizes = zip((11, 12, 13), ("S", "M", "L"), ("80.00", "80.00", "95.00"), stock, strict=True)
    variants = [
        offering(
            {
                "@id": f"/products/coat?variant={number}#offer",
                "availability": f"http://schema.org/{availability}",
                "price": price,
                "priceCurrency": "USD",
                "url": f"{SHOP}/products/coat?variant={number}",
            },
            name=f"Coat - {size}",
            sku=f"COAT-{size}",
            size=size,
        )
        for number, size, price, availability in sizes
    ]
    return {"@type": "ProductGroup", "@id": "/products/coat#product", "name": "Coat", "hasVariant": variants}


ONLY_MEDIUM = coat("OutOfStock", "InStock", "OutOfStock")
FIRST_VARIANTS_TAGS = {"og:price:amount": "80.00", "og:availability": "out of stock"}


@pytest.mark.parametrize(
    ("address", "price", "availability"),
    [
        ("/products/coat?variant=12", 80, "InStock"),
        ("/de/collections/sale/products/coat?utm_source=mail&variant=13", 95, "OutOfStock"),
        ("/products/coat?sku=coat-l", 95, "OutOfStock"),
        ("/products/coat?size=L", 95, "OutOfStock"),
        ("/products/coat?utm_source=mail", 80, "InStock"),
        ("/products/coat?variant=99", "<not_found>", "<not_found>"),
    ],
)
def test_the_address_names_the_offer(address, price, availability):
    page = {"at": address, "open_graph": FIRST_VARIANTS_TAGS, "shown_availability": "OutOfStock"}
    assert (read("price", ONLY_MEDIUM, **page), read("availability", ONLY_MEDIUM, **page)) == (price, availability)


@pytest.mark.parametrize(
    ("urls", "address"),
    [
        (["/coat-red", "/coat-blue"], "/coat-blue"),
        (["/7-coat.html#/1-size-s", "/7-coat.html#/2-size-m"], "/7-coat.html#/2-size-m"),
        (["/coat/?attribute_pa_size=s", "/coat/?attribute_pa_size=m"], "/coat/?attribute_pa_size=m"),
        (["/p?c=red&s=1", "/p?c=blue&s=1"], "/p?c=blue"),
    ],
)
def test_offers_are_named_by_path_fragment_or_query(urls, address):
    offers = [{"price": price, "url": SHOP + url} for price, url in zip((5, 7), urls, strict=True)]
    assert read("price", offering({"@type": "AggregateOffer", "lowPrice": 5, "offers": offers}), at=address) == 7


@pytest.mark.parametrize(
    ("stock", "expected"),
    [
        (("OutOfStock", "SoldOut", "OutOfStock"), "OutOfStock"),
        (("OutOfStock", "LimitedAvailability", "PreOrder"), "InStock"),
        (("OutOfStock", "PreOrder", "OutOfStock"), "PreOrder"),
    ],
)
def test_with_no_variant_named_the_best_availability_counts(stock, expected):
    assert read("availability", coat(*stock)) == expected


def test_variants_may_stand_side_by_side():
    variants = [variant | {"inProductGroupWithID": "7"} for variant in ONLY_MEDIUM["hasVariant"]]
    assert read("availability", *variants, heading="Coat - S") == "InStock"
    assert read("price", *variants, at="/products/coat?variant=13") == 95


def test_nth_counts_offers():
    stock = [read({"product": "availability", "nth": nth}, ONLY_MEDIUM) for nth in (1, 2, 3, 4)]
    assert stock == ["OutOfStock", "InStock", "OutOfStock", "<not_found>"]
    assert [read({"product": "price", "nth": nth}, ONLY_MEDIUM) for nth in (2, 3)] == [80, 95]
    assert read({"product": "availability", "regex": "OutOfStock", "type": "count"}, ONLY_MEDIUM) == 2


@pytest.mark.parametrize(
    ("shows", "price"),
    [
        (["From $95"], 95),
        ([("$95.00", 24), "S: $80.00", "L: $95.00"], 95),
        (["S: $80.00", "L: $95.00"], "<ambiguous>"),
        (["$80 – $95"], "<ambiguous>"),
        (["95 reviews"], "<ambiguous>"),
    ],
)
def test_of_several_variants_or_a_range_the_shown_price_counts(shows, price):
    price_range = offering({"@type": "AggregateOffer", "lowPrice": "80", "highPrice": "95", "priceCurrency": "USD"})
    assert read("price", ONLY_MEDIUM, shows=shows) == read("price", price_range, shows=shows) == price


@pytest.mark.parametrize(
    ("shows", "price"),
    [(["$60.00"], 60), (["Was $80 Now $60"], 60), (["$80", "$60"], 80), (["€60"], "<ambiguous>"), ([], "<ambiguous>")],
)
def test_where_sources_disagree_the_page_decides_the_price(shows, price):
    tags = {"product:price:amount": "60", "product:price:currency": "USD"}
    assert read("price", offering({"price": 80, "priceCurrency": "USD"}), open_graph=tags, shows=shows) == price


@pytest.mark.parametrize(
    ("shown", "expected"), [("OutOfStock", "SoldOut"), ("InStock", "InStock"), ("", "<ambiguous>")]
)
def test_where_sources_disagree_the_page_decides_the_availability(shown, expected):
    blocks = [offering({"availability": name}, name="Coat") for name in ("InStock", "SoldOut")]
    assert read("availability", *blocks, shown_availability=shown) == expected


BELT = offering({"price": 9, "availability": "InStock"}, name="Coat belt")


@pytest.mark.parametrize(
    ("own", "page"),
    [
        ({"name": "Coat"}, {"heading": " Coat "}),
        ({"name": "Wool coat"}, {"open_graph": {"og:title": "Wool coat | Shop"}}),
        ({"name": "W-17", "url": SHOP + "/products/coat"}, {"heading": "Coat"}),
        ({"name": "W-17", "url": "/p/17"}, {"canonical": SHOP + "/p/17"}),
        ({"name": "W-17", "sku": "48213"}, {"at": "/coat-48213.html"}),
    ],
)
def test_related_products_are_passed_over(own, page):
    main = offering({"price": 80, "availability": "OutOfStock"}, **own)
    facts = [read(fact, BELT, main, **page) for fact in ("price", "availability", "name")]
    assert facts == [80, "OutOfStock", own["name"]]
    assert read("price", main | {"offers": []}, microdata=[BELT], **page) == "<not_found>"


def test_a_list_of_products_has_no_one_availability():
    hat = offering({"price": 5, "availability": "OutOfStock"}, name="Hat")
    assert read("availability", [BELT, hat], heading="Sale") == read("price", BELT, hat) == "<ambiguous>"


def test_a_named_variant_is_not_in_stock_because_another_is():
    unnamed = offering([{"availability": "InStock"}, {"availability": "OutOfStock"}])
    assert read("availability", unnamed, at="/products/coat?variant=2") == "<ambiguous>"


def test_a_price_of_0_is_absent():
    free = offering({"price": "0.00"})
    assert [read("price", free), read({"product": "price", "optional": True}, free)] == ["<not_found>", None]
    assert read("price", free, open_graph={"og:price:amount": "12"}) == 12
    assert read("price", offering([{"price": 0}, {"price": 12}])) == 12


def test_a_price_has_its_currency():
    offers = offering([{"price": 5, "priceCurrency": "USD"}, {"price": 4, "priceCurrency": "gbp"}])
    assert unit_of(read("price", offers, shows=["£4.00"])) == read("currency", offers, shows=["£4.00"]) == "GBP"
    assert [read({"product": "price", "unit": unit}, offers) for unit in ("$", "GBP")] == [5, 4]
    assert read({"product": "price", "unit": "EUR"}, offering({"price": 5, "priceCurrency": "USD"})) == "<unit>"


def test_a_price_written_for_customers():
    assert read("price", offering({"price": "47.500", "priceCurrency": "IDR"})) == 47500
    assert read("price", offering({"price": "1.299", "priceCurrency": "EUR"}), shows=["1.299,00 €"]) == 1299
    assert read("price", offering({"price": "1,299", "priceCurrency": "USD"}), lang="") == 1299


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("schema:instock", "InStock"),
        ("Out of stock", "OutOfStock"),
        ("Unavailable", "OutOfStock"),
        ("Ask", "<not_found>"),
    ],
)
def test_only_schema_orgs_words_are_availabilities(written, expected):
    assert read("availability", offering({"availability": written})) == expected


@pytest.mark.parametrize(
    "script",
    [
        '/*<![CDATA[*/ {"@type": "product", "Offers": {"Price": "9.95"}} /*]]>*/',
        '//<![CDATA[\n{"@type": "Product", "offers": {"price": 9.95}};\n//]]>',
        '<!-- {"@type": "Product", "name": "a,}", "offers": [{"price": 9.95,},]} -->',
        "{&quot;offers&quot;: {&quot;schema:price&quot;: 9.95}}",
    ],
)
def test_sloppy_scripts(script):
    assert read("price", script) == 9.95
