# ruff: noqa: E501 (each test page stays in one piece)
"""Real libraries are read whole and right, with no special setting."""

import mimetypes

import pytest

from tests.applications import INSTALLED
from tests.site import Page, script

pytestmark = pytest.mark.slow

FAR = "<p style='height: 2500px'>Top</p>"
HOSTS = "Array.from({{length: {}}}, (_, i) => ({{host: `web-${{i}}`, cpu: i % 97}}))"
NUMBER = {"select": "#n", "type": "number"}


@pytest.fixture
def load(watcher):
    """Serves files of the installed packages, and returns the tags that load them."""

    def tags(*paths):
        for path in paths:
            kind = f"{mimetypes.guess_type(path)[0]}; charset=utf-8"
            watcher.site[f"/{path}"] = Page((INSTALLED / "node_modules" / path).read_bytes(), kind)
        return "".join(
            f"<link rel=stylesheet href=/{one}>" if one.endswith("css") else f"<script src=/{one}></script>"
            for one in paths
        )

    return tags


def hosts(count):
    return {f"web-{i}": i % 97 for i in range(count)}


def ag_grid(load, options):
    return f"<div id=g style='height: 500px'></div>{load('ag-grid-community/dist/ag-grid-community.min.js')}<script>agGrid.createGrid(g, {options})</script>"


def test_ag_grid(watcher, load):
    page = ag_grid(load, f"{{columnDefs: [{{field: 'host'}}, {{field: 'cpu'}}], rowData: {HOSTS.format(2000)}}}")
    spec = {"rows": ".ag-row", "key": "[col-id=host]", "select": "[col-id=cpu]", "type": "number"}
    assert list(watcher.value(page, spec, timeout=120).items()) == list(hosts(2000).items())


def test_ag_grid_with_recycled_columns(watcher, load):
    columns = "Array.from({length: 16}, (_, c) => ({headerName: `H${c}`, pinned: c == 0, valueGetter: p => `r${p.data.i}c${c}`}))"
    page = ag_grid(load, f"{{columnDefs: {columns}, rowData: Array.from({{length: 60}}, (_, i) => ({{i}}))}}")
    cells = [f"H{c}" for c in range(16)] + [f"r{r}c{c}" for r in range(60) for c in range(16)]
    assert watcher.value(page, timeout=90).split() == cells


@pytest.mark.parametrize("pinned", ["false", "c == 0"])
def test_fields_and_links_in_an_ag_grid_with_recycled_columns(watcher, load, pinned):
    link = "cellRenderer: p => c ? p.value : `<a href=/${p.value}>Row ${p.value}</a>`"
    columns = f"Array.from({{length: 16}}, (_, c) => ({{colId: `c${{c}}`, pinned: {pinned}, valueGetter: p => p.data.i + c * 100, {link}}}))"
    page = ag_grid(load, f"{{columnDefs: {columns}, rowData: Array.from({{length: 60}}, (_, i) => ({{i}}))}}")
    fields = {f"c{c}": {"select": f"[col-id=c{c}]", "type": "number", "optional": True} for c in (1, 15)}
    assert watcher.value(page, {"rows": ".ag-row", "key": "a", "link": "a", "fields": fields}, timeout=90) == {
        f"Row {i}": {"link": f"{watcher.site.url}/{i}", "c1": i + 100, "c15": i + 1500} for i in range(60)
    }


def test_ag_grid_that_fetches_its_rows(watcher, load):
    watcher.site["/rows"] = Page("[]", "application/json", delay=0.2)
    source = f"{{getRows: p => fetch(`/rows?${{p.startRow}}`).then(() => p.successCallback({HOSTS.format(350)}.slice(p.startRow, p.endRow), p.endRow > 350 ? 350 : -1))}}"
    page = ag_grid(
        load, f"{{columnDefs: [{{field: 'host'}}, {{field: 'cpu'}}], rowModelType: 'infinite', datasource: {source}}}"
    )
    assert watcher.value(page, {"select": ".ag-row [col-id=host]", "type": "list"}, timeout=90) == list(hosts(350))


def test_tabulator(watcher, load):
    tags = load("tabulator-tables/dist/css/tabulator.min.css", "tabulator-tables/dist/js/tabulator.min.js")
    page = f"<div id=g></div>{tags}<script>new Tabulator(g, {{height: 400, autoColumns: true, data: {HOSTS.format(500)}}})</script>"
    spec = {
        "rows": ".tabulator-row",
        "key": "[tabulator-field=host]",
        "select": "[tabulator-field=cpu]",
        "type": "number",
    }
    assert list(watcher.value(page, spec, timeout=60).items()) == list(hosts(500).items())


def test_clusterize(watcher, load):
    tags = load("clusterize.js/clusterize.css", "clusterize.js/clusterize.min.js")
    rows = f"{HOSTS.format(1000)}.map(row => `<tr><td>${{row.host}}<td>${{row.cpu}}`)"
    page = f"<div id=s class=clusterize-scroll><table><tbody id=c></table></div>{tags}<script>new Clusterize({{scrollId: 's', contentId: 'c', rows: {rows}}})</script>"
    assert watcher.value(page, timeout=60).split("\n") == [f"{host} {cpu}" for host, cpu in hosts(1000).items()]


def test_countup(watcher, load):
    page = f"{FAR}<p id=n>0</p>{FAR}{load('countup.js/dist/countUp.umd.js')}<script>new countUp.CountUp('n', 1234, {{enableScrollSpy: true}})</script>"
    assert watcher.value(page, NUMBER) == 1234
    assert watcher.value() == "Top\n1,234\nTop"


def test_htmx(watcher, load):
    watcher.site["/fee"] = Page("Fee $5", "text/html", delay=0.3)
    page = f"{FAR}<p hx-get=/fee hx-trigger=revealed>Loading</p>{FAR}{load('htmx.org/dist/htmx.min.js')}"
    assert watcher.value(page) == "Top\nFee $5\nTop"


def test_lazysizes(watcher, load):
    watcher.site["/frame"], watcher.site["/fee.js"] = "Monday at 9", script("fee.textContent = 'Fee $5'")
    tags = load("lazysizes/lazysizes.min.js", "lazysizes/plugins/unveilhooks/ls.unveilhooks.min.js")
    page = f"{FAR}<p id=fee class=lazyload data-script=/fee.js>Loading</p>{FAR}<iframe class=lazyload data-src=/frame></iframe>{tags}"
    assert watcher.value(page) == "Top\nFee $5\nTop\nMonday at 9"


def test_odometer(watcher, load):
    tags = load("odometer/themes/odometer-theme-default.css", "odometer/odometer.min.js")
    page = f"<p>Sold: <span id=n class=odometer>0</span></p>{tags}<script>setTimeout(() => n.innerHTML = 12345, 300)</script>"
    assert watcher.read(page, values={"text": {}, "n": NUMBER}).values == {"text": "Sold: 12,345", "n": 12345}


def test_number_flow(watcher, load):
    load(*(f"number-flow/dist/{file.name}" for file in (INSTALLED / "node_modules/number-flow/dist").glob("*.mjs")))
    watcher.site["/env.js"] = script("export const BROWSER = true")
    page = """<script type=importmap>{"imports": {"esm-env": "/env.js"}}</script><p>Sold: <number-flow id=n></number-flow></p>
    <script type=module>import '/number-flow/dist/index.mjs'; n.update(-100000); setTimeout(() => n.update(1234.5), 300)</script>"""
    assert watcher.read(page, values={"text": {}, "n": NUMBER}).values == {"text": "Sold: 1,234.5", "n": 1234.5}


BANNERS = {
    "vanilla-cookieconsent": (
        ("vanilla-cookieconsent/dist/cookieconsent.css", "vanilla-cookieconsent/dist/cookieconsent.umd.js"),
        "CookieConsent.run({hideFromBots: false, categories: {a: {}}, language: {default: 'de', translations: {de: {consentModal: {title: 'Hallo', acceptAllBtn: 'Ja'}, preferencesModal: {sections: []}}}}})",
    ),
    "klaro": (("klaro/dist/klaro.js",), "klaro.setup({services: [{name: 'a', purposes: ['analytics']}]})"),
    "cookieconsent": (
        ("cookieconsent/build/cookieconsent.min.css", "cookieconsent/build/cookieconsent.min.js"),
        "cookieconsent.initialise({})",
    ),
}


@pytest.mark.parametrize(("files", "start"), BANNERS.values(), ids=BANNERS)
def test_consent_banners(watcher, load, files, start):
    read = watcher.read(
        f"<h1>News</h1>{load(*files)}<script>{start}</script>", values={"text": {}, "body": "body"}
    ).values
    assert read["text"] == "News" != read["body"]
