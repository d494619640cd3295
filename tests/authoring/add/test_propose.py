"""From a text on a page to a monitor, and whether that still reads the right thing after a redesign."""

import json
import re

import pytest

from browserwatch.authoring.add.candidates import SearchTerm
from browserwatch.authoring.add.propose import Proposer
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from tests.site import Page, text


class Adder:
    def __init__(self, watcher, loader):
        self.watcher, self.defaults = watcher, {}
        self.proposer = Proposer(loader, {"url": watcher.site.url + "/"}, self.build)

    def build(self, entry):
        return Monitor.model_validate({"name": "new", **self.defaults, **entry})

    def search(self, page, find=None, decimal=None):
        self.watcher.site["/"] = page
        return self.watcher.wait(self.proposer.search(SearchTerm.guesses(find, None, decimal) if find else []))

    def propose(self, page, find=None, decimal=None):
        result = self.search(page, find, decimal)
        if find is None:
            return self.watcher.wait(self.proposer.for_page(result))
        [candidate] = result.candidates
        return self.watcher.wait(self.proposer.for_candidate(result, candidate))

    def read(self, page, proposal):
        reading = self.watcher.read(page, **proposal.entry)
        return reading.failure or next(iter(reading.values.values()))


@pytest.fixture
def adder(watcher, loader):
    return Adder(watcher, loader)


def as_json(document):
    return Page(json.dumps(document), "application/json")


# In each page, HASH is a generated name, {value} the value, and [[...]] appears only after the redesign.
NUMBERS = {
    "css modules": "<div class=Buy_box__HASH>[[<b class=Buy_save__HASH>€20</b>]]"
    "<b class=Buy_price__HASH>€{value}</b></div>",
    "a label beside it": "<div class=css-HASH><div class=css-aHASH><span>Weight</span> <span>12</span></div>"
    "[[<div><span>Tax</span> <span>7</span></div>]]"
    "<div class=css-aHASH><span>Total</span> [[<span>new</span>]] <span class=css-bHASH>{value}</span></div></div>",
    "a label under it": "<div>[[<div><p>5</p><p>Teams</p></div>]]<div><p>9</p><p>Posts</p></div>"
    "<div><p>{value}</p><p>Users</p></div></div>",
    "a label in it": "<ul>[[<li>Sold: 4</li>]]<li>Size: 2</li><li>Stock: {value}</li></ul>",
    "a definition list": "<dl><dt>Size<dd>2[[<dt>Age<dd>3]]<dt>Rooms<dd>{value}<dt>Floor<dd>1</dl>",
    "a table": "<table><tr><th>Metal[[<th>Low]]<th>Bid<th>Ask[[<tr><td>Tin<td>1<td>2<td>3]]"
    "<tr><td>Silver[[<td>4]]<td>20<td>21<tr><td>Gold[[<td>5]]<td>380<td>{value}</table>",
    "cards": "<ul>[[<li><h3>Mug</h3><p class=price>$4</p>]]<li><h3>Kettle</h3><p class=price>$30</p>"
    "<li><h3>Grinder X100</h3>[[<p>Save $5</p>]]<p class=price>${value}</p></ul>",
    "utility classes": "<main><div class='flex gap-2'><h1>Grinder</h1>[[<p class=text-sm>4.5 stars</p>]]"
    "<p class=text-sm>120 reviews</p><p class='text-2xl font-bold'>${value}</p></div></main>",
    "no names at all": "<div class=product><h1>Mill</h1>[[<div class=css-aHASH>Free delivery over €50</div>]]"
    "<div class=css-bHASH>Steel</div><div class=css-HASH>€{value}</div></div>",
    "a twin with one more class": "<p>[[<b>New</b>]] <b class='price list'>€449</b> <b class=price>€{value}</b></p>",
    "a sentence": "[[<p>Since 1999.</p>]]"
    "<p class=css-HASH>We sold 1,200 this year and have {value} left in 3 shops.</p>",
    "a struck price": "<p class=offer><s>€449</s> [[<i>Sale</i>]] <span class=css-HASH>€{value}</span></p>",
    "a shadow root": "<x-shop><template shadowrootmode=open>[[<p>1</p>]]<p>2</p><x-price class=css-HASH>"
    "<template shadowrootmode=open><b>{value}</b></template></x-price></template></x-shop>",
    "a hidden twin": "<p hidden><b class=price>{value}</b></p><p id=buy>[[<b>3</b>]] <b class=price>{value}</b></p>",
}


def before(page, value):
    return re.sub(r"\[\[.*?\]\]", "", page).replace("HASH", "x7Yz2").format(value=value)


def after(page, value):
    return re.sub(r"\[\[|\]\]", "", page).replace("HASH", "9qK4m").format(value=value)


@pytest.mark.parametrize("page", NUMBERS.values(), ids=NUMBERS)
def test_a_number_is_still_read_after_a_redesign(adder, page):
    proposal = adder.propose(before(page, 389), "389")
    assert list(proposal.values.values()) == [389]
    assert proposal.notes == []
    assert adder.read(after(page, "1,412.50"), proposal) == 1412.5, proposal.entry


SHIFTS = {
    "blocks": "<div>1</div>[[<div>7</div>]]<div>{value}</div>",
    "the first block": "[[<div>7</div>]]<div>{value}</div><div>1</div>",
    "a block further out": "<div><b>1</b></div>[[<div><b>7</b></div>]]<div><b>{value}</b></div>",
    "a later row": "<ul>[[<li>7]]<li>1<li>{value}</ul>",
    "a cell": "<table><tr><td>1[[<td>7]]<td>{value}<td>2</table>",
    "a cell after a label": "<table><tr><th>Bid<td>1<tr><th>Ask[[<td>7]]<td>{value}</table>",
    "a cell with no heading": "<table><tr><th>Metal<th>Bid<th>Ask<tr><td>Gold<td>1[[<td>7]]<td>{value}</table>",
    "a second definition": "<dl><dt>Rooms[[<dd>7]]<dd>{value}<dt>Floor<dd>1</dl>",
}


@pytest.mark.parametrize("page", SHIFTS.values(), ids=SHIFTS)
def test_a_shifted_layout_fails_rather_than_give_a_neighbour(adder, page):
    proposal = adder.propose(before(page, 389), "389")
    assert adder.read(before(page, 390), proposal) == 390
    assert getattr(adder.read(after(page, 390), proposal), "reason", None) == "not_found", proposal.entry


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("<ul>", "<li>{}"),
        ("<table><tr><th>#<th>%", "<tr><td>1<td>{}"),
        ("<main>", "<div class=result><b>{}</b></div>"),
    ],
)
def test_the_first_row_is_still_read_when_a_list_grows(adder, start, row):
    proposal = adder.propose(start + "".join(map(row.format, (389, 5, 6))), "389")
    assert adder.read(start + "".join(map(row.format, (400, 389, 5, 6))), proposal) == 400, proposal.entry


def test_a_text_is_still_read_when_it_and_its_classes_change(adder):
    page = "<h1>Grinder</h1><div class='availability {0}'>{1}<span class='badge-{0} css-1x2y3z'>{2}</span></div>"
    proposal = adder.propose(page.format("in-stock", "", "In stock"), "in  STOCK")
    assert proposal.values == {"availability": "In stock"}
    assert adder.read("<span>New</span>" + page.format("gone", "", "Sold out"), proposal) == "Sold out"


@pytest.mark.parametrize(
    ("page", "find", "number"),
    [
        (Page("<p class=price>€<span class=whole>389</span><sup>99</sup></p>"), "389", 389.99),
        (Page("<p class=price><b id=euros>1.299</b>,<b>50</b> €</p>", lang="de"), "1.299,50 €", 1299.5),
        (Page("<p class=price>1&#8239;299,00&nbsp;€</p>", lang="fr"), "1299", 1299),
        (Page("<p class=price>1.299</p>", lang=""), "1299", 1299),
        (Page("<p class=price>٣٨٩</p>", lang="ar"), "389", 389),
        (Page("<p class=price>1.2k</p><p>12</p>"), "1.2k", 1200),
        (Page("<p class=price><i>−</i><b id=digits>4.5</b></p>"), "4.5", -4.5),
        (Page("<p>X389, 1389 or 389.5</p><p class=price>389</p>"), "389", 389),
    ],
)
def test_a_number_is_read_whole_however_it_is_written(adder, page, find, number):
    proposal = adder.propose(page, find)
    assert [spec["select"] for spec in proposal.entry["values"].values()] == [".price"]
    assert list(proposal.values.values()) == [number]


def test_a_decimal_mark_is_never_guessed(adder):
    page = Page("<p class=rate>1.299</p>", lang="")
    assert "--decimal" in adder.search(page, "1.299").message
    assert adder.propose(page, "1.299", decimal=".").values == {"rate": 1.299}


def test_repeated_text_gives_several_candidates_and_more_words_choose(adder):
    page = "<p>Price <b class=price>€12</b></p><p class=stock>12 left</p><p>Open at 12:30</p>"
    assert [one.locators[0].where for one in adder.search(page, "12").candidates] == [".price", ".stock"]
    assert adder.propose(page, "€12").values == {"price": 12}


def test_an_amount_among_words_is_text_so_that_words_can_replace_it(adder):
    proposal = adder.propose("<p class=stock>In stock: 2 left</p>", "2 left")
    assert adder.read("<p class=stock>Sold out</p>", proposal) == "Sold out"


def test_a_name_that_differs_on_each_visit_is_passed_over(adder):
    pages = [f"<p class=total><b id={name}>389</b> in all</p><b>1</b>" for name in ("banano", "tomate")]
    assert "banano" not in str(adder.propose(pages, "389").entry)


def test_a_value_in_a_frame(adder, site):
    site["/inner"] = "<b class=price>€389</b>"
    proposal = adder.propose(f"<h1>Shop</h1><iframe id=offer src={site.other_url}/inner></iframe>", "389")
    assert proposal.entry["values"] == {
        "price": {"frame": "#offer", "select": ".price", "type": "number", "unit": "EUR"}
    }


def test_it_says_when_a_value_moves_or_rests_on_a_position(adder):
    notes = adder.propose(["<div>1</div><div>389</div>", "<div>1</div><div>390</div>"], "389").notes
    assert "position" in notes[0]
    assert "389 and then 390" in notes[1]


def test_a_value_that_a_second_rendering_lacks_is_a_failure(adder):
    assert isinstance(adder.propose(["<b class=price>389</b>", "<p>Gone</p>"], "389"), Failure)


FETCHING = """<p class=price></p><script>
fetch('/api', %s).then(r => r.json()).then(d => document.querySelector('p').append('€' + d.items[1].price))</script>"""
ITEMS = [{"sku": "a", "price": 5, "views": 389}, {"sku": "b", "price": 389}]


def test_the_json_call_behind_a_value_is_offered(adder, site, watcher):
    site["/api"] = as_json({"items": ITEMS})
    entry = adder.propose(FETCHING % "{}", "389").without_browser
    site["/api"] = as_json({"items": [{"sku": "b", "price": 350}, ITEMS[0]]})
    assert entry["engine"] == "http"
    assert watcher.read(**entry).values == {"price": 350}


def test_a_call_that_only_works_from_the_page_is_not_offered(adder, site):
    async def with_time_limit(request):
        return as_json({"items": ITEMS}) if "X-Page" in request.headers else Page("No", status=403)

    site["/api"] = with_time_limit
    assert adder.propose(FETCHING % "{headers: {'X-Page': '1'}}", "389").without_browser is None


def test_headers_from_defaults_go_to_no_other_site(adder, site):
    adder.defaults = {"headers": {"X-Key": "opensesame"}}
    site["/api"] = Page(json.dumps({"items": ITEMS}), "application/json", headers={"Access-Control-Allow-Origin": "*"})
    adder.propose((FETCHING % "{}").replace("/api", f"{site.other_url}/api"), "389")
    assert {"X-Key" in request.headers for request in site.requests if request.path == "/api"} == {False}


def test_documents_need_no_browser(adder):
    proposal = adder.propose(as_json({"data": {"open slots": 389, "ids": [1, 2]}}), "389")
    assert proposal.entry["engine"] == "http"
    assert adder.read(as_json({"data": {"open slots": 7}}), proposal) == 7

    proposal = adder.propose(text("queued: 12\ndone: 389\n"), "389")
    assert proposal.entry["engine"] == "http"
    assert adder.read(text("failed: 1\nqueued: 3\ndone: 400\n"), proposal) == 400


def product(*prices):
    offers = [{"price": price, "availability": "https://schema.org/InStock"} for price in prices]
    data = json.dumps({"@type": "Product", "offers": offers})
    return f"<h1>Grinder</h1><script type=application/ld+json>{data}</script>"


def test_without_a_text_it_takes_product_data_or_else_the_whole_page(adder):
    assert adder.propose(product(389)).values == {"price": 389, "availability": "InStock"}
    several = adder.propose(product(389, 420))
    assert several.values == {"availability": "InStock"}
    assert "no single price" in several.notes[0]
    plain = adder.propose(["<p>At 12:00:01</p>", "<p>At 12:00:02</p>"])
    assert list(plain.entry) == ["url"]
    assert "browserwatch noise" in plain.notes[0]


LAZY = """<p id=fee style='margin-top: 3000px'>Wait</p><script>
new IntersectionObserver(([e]) => e.isIntersecting && (fee.textContent = 'Fee $57')).observe(fee)</script>"""


@pytest.mark.parametrize(
    ("page", "find", "value"),
    [
        ("<p>API <svg class=state aria-label=Operational width=9 height=9></svg>", "Operational", "[Operational]"),
        (LAZY, "$57", 57),
        ("<p>Gym</p><iframe srcdoc='<iframe srcdoc=\"Free places: 57\"></iframe>'></iframe>", "57", 57),
        ("<details><summary>Fees</summary>Monthly fee 57</details>", "57", 57),
    ],
    ids=["an icon", "a lazy part", "a nested frame", "a closed section"],
)
def test_what_is_not_plain_text_is_found(adder, page, find, value):
    assert list(adder.propose(page, find).values.values()) == [value]
