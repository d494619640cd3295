# ruff: noqa: E501 (each test page stays in one piece)
"""Lazy content is loaded, and lists that recycle their rows are read whole."""

import pytest

from tests.site import text

FEED = """<h1>Feed</h1><div id=feed></div><p id=end>More</p><script>let n = 0;
const more = () => { for (let i = 0; i < 40; i++) feed.insertAdjacentHTML('beforeend', `<p class=post>Post ${n++}</p>`) }; more();
new IntersectionObserver(([e]) => e.isIntersecting && fetch('/more').then(more)).observe(end)</script>"""
ROWS = {"select": ".row", "type": "list"}


def recycling(count=120, label="`Item ${i}`", in_window=False, draws="draw", stops_at=10**9):
    """Returns a page whose list keeps only the rows in view. It reuses their nodes, out of order."""
    pane = "" if in_window else "height: 300px; overflow: auto"
    return f"""<h1>Top</h1><div id=box style='{pane}'><div id=list style='height: {count * 30}px; position: relative'></div></div><p>End</p>
    <script>const pool = {26 if in_window else 12}; list.innerHTML = '<div class=row style="position: absolute; height: 30px"></div>'.repeat(pool);
    const draw = () => {{ const at = {"scrollY - box.offsetTop" if in_window else "box.scrollTop"};
      const first = Math.max(0, Math.min(Math.floor(at / 30), {count} - pool, {stops_at}));
      for (let i = first; i < first + pool; i++) {{ const row = list.children[i % pool]; row.style.top = i * 30 + 'px'; row.innerHTML = {label} }} }};
    draw(); {"window" if in_window else "box"}.addEventListener('scroll', {draws})</script>"""


def items(count=120):
    return [f"Item {i}" for i in range(count)]


def test_a_node_is_brought_into_view(watcher):
    page = "<p style='height: 3000px'>Top</p><p id=v>0</p><script>new IntersectionObserver(([e]) => v.textContent = e.isIntersecting ? 7 : 0).observe(v)</script>"
    assert watcher.value(page, {"select": "#v", "type": "number"}) == 7


def test_a_missing_value_is_looked_for_down_the_page(watcher):
    page = "<p style='height: 4000px'>Top</p><script>onscroll = () => scrollY > 1500 && scrollY < 2500 && !window.v && document.body.insertAdjacentHTML('beforeend', '<p id=v>Here')</script>"
    assert watcher.value(page, {"select": "#v", "type": "exists"}) is True


def test_a_section_that_an_earlier_one_pushes_down_still_loads(watcher):
    page = """<p style='height: 1500px'>Top</p><div>?</div><p style='height: 1500px'>Middle</p><div>?</div><script>
    onscroll = () => document.querySelectorAll('div').forEach((one, i) => { const {top} = one.getBoundingClientRect();
      if (top > 0 && top < innerHeight) { one.textContent = `Part ${i}`; one.style.height = '3000px' } })</script>"""
    assert watcher.value(page) == "Top\nPart 0\nMiddle\nPart 1"


def test_what_must_be_wholly_in_view_is_shown_whole(watcher):
    page = "<p id=v style='margin-top: 700px; height: 200px'>0</p><script>new IntersectionObserver(([e]) => e.intersectionRatio > 0.8 && (v.textContent = 7), {threshold: 0.9}).observe(v)</script>"
    assert watcher.value(page) == "7"


def test_sections_that_are_emptied_once_out_of_view_are_read_whole(watcher):
    page = """<h1>Top</h1><main id=m></main><script>const observer = new IntersectionObserver(all => all.forEach(e =>
      e.target.innerHTML = e.isIntersecting ? `<p class=row>Item ${e.target.id}</p>` : ''));
    for (let i = 0; i < 20; i++) observer.observe(m.appendChild(Object.assign(document.createElement('div'), {id: i, style: 'height: 200px; display: flow-root'})))</script>"""
    assert watcher.value(page) == "\n".join(["Top", *items(20)])
    assert watcher.value(spec=ROWS) == items(20)


def test_a_table_with_spacer_rows_under_a_sticky_heading(watcher):
    page = """<div id=box style='height: 300px; overflow: auto'><table style='border-spacing: 0'><thead style='position: sticky; top: 0'><tr><th>Name<tbody id=rows></table></div><script>
    (box.onscroll = () => { const first = Math.min(Math.floor(box.scrollTop / 30), 88);
      rows.innerHTML = `<tr style='height: ${first * 30}px'></tr>` + Array.from({length: 12}, (_, i) => `<tr style='height: 30px'><td>Item ${first + i}`).join('') + `<tr style='height: ${(88 - first) * 30}px'></tr>` })();
    box.style.overflowAnchor = 'none'</script>"""
    assert watcher.value(page) == "\n".join(["Name", *items(100)])
    assert watcher.value(spec={"select": "tbody tr", "type": "count"}) == 100


def test_lazy_content_in_a_frame_far_down(watcher):
    watcher.site["/frame"] = (
        "<p style='height: 900px'>b</p><p id=v>x</p><script>new IntersectionObserver(([e]) => e.isIntersecting && (v.textContent = 'c')).observe(v)</script>"
    )
    page = f"<p style='height: 3000px'>a</p><iframe src={watcher.site.other_url}/frame></iframe>"
    assert watcher.value(page) == "a\nb\nc"
    assert watcher.value(spec={"frame": "iframe", "select": "#v"}) == "c"


def test_a_frame_that_gets_its_address_once_it_is_in_view(watcher):
    watcher.site["/frame"] = "<p id=v>b</p>"
    page = "<p style='height: 3000px'>a</p><iframe id=f></iframe><script>new IntersectionObserver(([e]) => e.isIntersecting && (f.src ||= '/frame')).observe(f)</script>"
    assert watcher.value(page, {"frame": "iframe", "select": "#v"}) == "b"


def test_an_endless_feed_reads_the_same_however_fast_it_answers(watcher):
    texts = set()
    for delay in (0, 0.6):
        watcher.site["/more"] = text("ok", delay=delay)
        texts.add(watcher.value(FEED))
    assert [one.split("\n")[-2] for one in texts] == ["Post 79"]


def test_monitors_that_share_a_page_read_what_they_would_alone(watcher):
    site = watcher.site
    site["/"], site["/more"] = FEED, text("ok")
    specs = [
        {},
        {"select": "h1"},
        {"select": "#end"},
        {"select": ".post", "type": "count"},
        {"select": ".post:nth-child(100)", "optional": True},
    ]
    monitors = [watcher.monitor(f"feed-{i}", values={"v": spec}) for i, spec in enumerate(specs)]
    together = [record.verdict.reading.values["v"] for record in watcher.check_all(monitors)]
    assert together == [watcher.value(spec=spec) for spec in specs]


def test_scrolling_that_changes_nothing_keeps_one_page_load(watcher):
    watcher.site["/"] = "<h1>a</h1><p style='margin-top: 900px'>b</p><script>onscroll = () => {}</script>"
    specs = {"whole": {}, "top": {"select": "h1"}}
    watcher.check_all([watcher.monitor(name, values={"v": spec}, confirm=False) for name, spec in specs.items()])
    assert watcher.site.hits("/") == 1


@pytest.mark.parametrize("in_window", [False, True])
def test_recycled_rows_are_read_whole_and_in_order(watcher, in_window):
    values = {"text": {}, "list": ROWS, "count": {"select": ".row", "type": "count"}}
    read = watcher.read(recycling(in_window=in_window), values=values).values
    assert read == {"text": "\n".join(["Top", *items(), "End"]), "list": items(), "count": 120}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"in_window": True}, items()),
        ({"count": 14}, items(14)),
        ({"label": "'Same'", "count": 40}, ["Same"] * 40),
        ({"draws": "() => { clearTimeout(window.t); window.t = setTimeout(draw, 150) }", "count": 50}, items(50)),
    ],
    ids=["in the window", "hardly longer than its pane", "rows that are all alike", "drawn after a pause"],
)
def test_kinds_of_recycled_list(watcher, options, expected):
    assert watcher.value(recycling(**options), ROWS) == expected


@pytest.mark.parametrize("placeholder", ["Loading…", "", "Row ${i} is loading"])
def test_rows_that_are_placeholders_until_a_frame_loop_says_that_scrolling_has_ended(watcher, placeholder):
    draws = """() => { window.moving = true; draw(); cancelAnimationFrame(window.loop); const began = performance.now();
      (function tick() { if (performance.now() - began < 150) window.loop = requestAnimationFrame(tick); else { moving = false; draw() } })() }"""
    page = recycling(44, f"window.moving ? `{placeholder}` : `Item ${{i}}`", draws=draws)
    assert watcher.value(page, ROWS) == items(44)


def test_recycled_rows_keep_their_fields_and_links(watcher):
    page = recycling(label="`<a href=/p/${i}>Item ${i}</a> <b>$${i + 1}</b>`")
    spec = {"rows": ".row", "key": "a", "link": "a", "fields": {"price": {"select": "b", "type": "number"}}}
    rows = {f"Item {i}": {"link": f"{watcher.site.url}/p/{i}", "price": i + 1} for i in range(120)}
    assert watcher.value(page, spec) == rows


def test_recycled_rows_that_are_web_components(watcher):
    define = "<script>customElements.define('x-cell', class extends HTMLElement { connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = 'Item <slot></slot><b hidden>x</b>' } })</script>"
    assert watcher.value(
        define + recycling(40, "`<x-cell>${i}</x-cell>`"), {"select": "x-cell", "type": "list"}
    ) == items(40)


def test_a_list_that_is_drawn_anew_with_rows_of_many_heights(watcher):
    page = """<div id=box style='height: 300px; overflow: auto'></div><script>
    const tops = [0]; for (let i = 0; i < 90; i++) tops.push(tops[i] + 20 + i * 37 % 200);
    (box.onscroll = () => { const at = box.scrollTop, shown = [...tops.keys()].filter(i => i < 90 && tops[i + 1] > at - 99 && tops[i] < at + 400);
      box.innerHTML = `<div style='height: ${tops[shown[0]]}px'></div><ul style='margin: 0'>${shown.map(i => `<li class=row style='height: ${tops[i + 1] - tops[i]}px'>Item ${i}`).join('')}</ul><div style='height: ${tops[90] - tops[shown.at(-1) + 1]}px'></div>`;
      box.scrollTop = at })()</script>"""
    assert watcher.value(page, ROWS) == items(90)


def test_an_endless_feed_that_recycles_its_rows_reads_the_same_each_time(watcher):
    grow = (
        "() => { if (scrollY + 900 > list.clientHeight) list.style.height = list.clientHeight + 1800 + 'px'; draw() }"
    )
    page = recycling(10**6, in_window=True, draws=grow).replace("30000000px", "1800px")
    read = [watcher.value(page, ROWS) for _ in range(2)]
    assert read[0] == read[1] == items(len(read[0]))
    assert 60 <= len(read[0]) <= 120


def test_a_list_that_cannot_be_read_whole_fails(watcher):
    stalled = watcher.value(recycling(stops_at=30), ROWS)
    assert (stalled.reason, "stopped giving rows" in stalled.message) == ("too_large", True)
    huge = watcher.value(recycling(500_000), ROWS)
    assert (huge.reason, "over 100,000 rows" in huge.message) == ("too_large", True)
    assert watcher.value(exclude="#box") == "Top\nEnd"
    assert watcher.value(spec={"select": "h1"}) == "Top"
