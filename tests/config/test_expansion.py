import asyncio

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from browserwatch.config import reload
from browserwatch.config.expansion import Expander
from browserwatch.config.load import load, load_text
from browserwatch.config.selection import select
from browserwatch.model.errors import UserError

SHOP = "https://shop.example"
BY_SKU = {"url": SHOP + "/p/{{ sku }}", "title": "{{ product_name }}", "for_each": {"csv": "skus.csv"}}
BY_SITEMAP = {"for_each": {"sitemap": SHOP + "/sitemap.xml"}}


def expanded(keys, pages=(), **others):
    written = load_text(yaml.safe_dump({"monitors": {"m": keys, **others}}))
    return Expander().expand(written, {"m": list(pages)})


def with_csv(folder, text, keys=BY_SKU):
    (folder / "skus.csv").write_bytes(text.encode())
    (folder / "monitors.yaml").write_text(yaml.safe_dump({"monitors": {"m": keys}}))
    return folder / "monitors.yaml"


def test_lists_combine_and_a_written_monitor_takes_a_childs_place():
    keys = {"url": SHOP + "/{{ land }}/{{ sku }}", "for_each": {"sku": ["007", 2], "land": ["de", "fr"]}}
    config = expanded(keys, **{"m:fr:2": {"url": SHOP}})
    assert config.families["m"].children == ("m:de:007", "m:de:2", "m:fr:007")
    assert (config.monitors["m:de:007"].url, config.monitors["m:fr:2"].url) == (f"{SHOP}/de/007", SHOP)


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ({"body": {"a": {"sku": "{{ sku }}"}}}, r'{"a":{"sku":"a\"&b"}}'),
        ({"body": '{"sku":{{ sku }}}'}, r'{"sku":"a\"&b"}'),
        ({"body": "<sku>{{ sku }}</sku>"}, "<sku>a&quot;&amp;b</sku>"),
        ({"body": "sku={{ sku }}"}, "sku=a%22%26b"),
        ({"form": {"sku": "{{ sku }}"}}, "sku=a%22%26b"),
    ],
)
def test_children_may_differ_only_in_what_they_send(sent, expected):
    config = expanded({"url": SHOP, "for_each": {"sku": ['a"&b', "c"]}, **sent})
    assert config.families["m"].children == ('m:a"&b', "m:c")
    assert config.monitors['m:a"&b'].submission.body.decode() == expected


def test_a_parents_name_reaches_only_its_own_children():
    names = ["a", "a:1", "ab", "b", "b:1", "eve/c:1"]
    assert select(["a", "b", "eve/c"], names, {"a"}) == ["a", "a:1", "b", "eve/c:1"]
    assert select(["*:1"], names, {"a"}) == ["a:1", "b:1", "eve/c:1"]


@pytest.mark.parametrize(
    "text",
    [
        "sku,product_name\n007,Kettle\nM2,Mug\n",
        '\ufeffRange of 2031;;\r\n\r\nProduct Name;Note;SKU\r\nKettle;"a;b";007\r\n;;\r\n Mug ;;M2\r\nMug;;M2',
    ],
)
def test_a_csv_is_read_as_spreadsheets_save_it(tmp_path, text):
    config = Expander().expand(load(with_csv(tmp_path, text)), {})
    assert {name: one.title for name, one in config.monitors.items()} == {"m": None, "m:007": "Kettle", "m:M2": "Mug"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sku\nK1", "skus.csv:1: The header has no column named `product_name`"),
        ("sku,product_name\n", "no rows"),
        ("sku,product_name\nK1,a\n,b", "skus.csv:3: `sku` is empty"),
        ("sku,product_name\n4.00638E+12,a", "skus.csv:2: The spreadsheet saved"),
        ("sku,product_name\nK1,a,b", "more cells"),
    ],
)
def test_mistakes_in_a_csv_name_their_line(tmp_path, text, expected):
    with pytest.raises(UserError, match=expected):
        load(with_csv(tmp_path, text))


async def test_an_edited_csv_is_reloaded_and_a_broken_one_removes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(reload, "_POLL_SECONDS", 0.01)
    file = reload.ConfigFile(with_csv(tmp_path, "sku,product_name\nK1,a"))
    for text, is_current, skus in [("nonsense", False, ["K1"]), ("sku,product_name\nM2,b", True, ["M2"])]:
        (tmp_path / "skus.csv").write_text(text)
        await asyncio.wait_for(file.wait_for_change(), 60)
        await file.reload()
        assert file.is_current == is_current
        assert [row["sku"] for row in file.config.monitors["m"].for_each.entries()] == skus


@pytest.mark.parametrize(
    "private",
    [
        {"headers": {"X-Shop": "a"}},
        {"cookies": {"a": "b"}},
        {"body": {"pin": "1"}},
        {"steps": [{"fill": {"select": "a", "text": "b"}}]},
    ],
)
def test_credentials_go_only_to_origins_that_the_author_named(tmp_path, private):
    config = expanded(BY_SITEMAP | private, [f"{SHOP}/a", "https://other.example/a", "http://shop.example/b"])
    assert config.families["m"].children == ("m:a",)
    assert "2 pages are not watched" in config.families["m"].note

    keys, text = {"for_each": {"csv": "skus.csv"}, **private}, "url\nhttps://other.example/a"
    with pytest.raises(UserError, match=r"skus\.csv:2: .* would go to https://other\.example"):
        load(with_csv(tmp_path, text, keys))
    keys["for_each"]["origins"] = "https://other.example"
    assert load(with_csv(tmp_path, text, keys)).parents == {"m"}


def test_a_step_cant_be_led_to_another_origin(tmp_path):
    keys = {"url": SHOP, "steps": [{"goto": "{{ sku }}"}, {"script": "a()"}], "for_each": {"csv": "skus.csv"}}
    for target in ("//other.example/", "https://other.example/"):
        with pytest.raises(UserError, match="would go to"):
            load(with_csv(tmp_path, f"sku\n{target}", keys))


@given(st.lists(st.text("ab/:?=% .é", max_size=6), min_size=1, max_size=8, unique=True))
def test_each_page_gets_a_name_of_its_own(paths):
    pages = [f"{SHOP}/{path}x" for path in paths]
    config = expanded(BY_SITEMAP, pages)
    assert len(config.families["m"].children) == len(pages)
    assert all(name.isprintable() and "/" not in name for name in config.monitors)


def test_names_of_pages_are_readable_and_max_says_what_it_leaves_out():
    pages = [f"{SHOP}/", f"{SHOP}/docs/install/", "https://other.example/a", f"{SHOP}/late"]
    family = expanded({"for_each": BY_SITEMAP["for_each"] | {"max": 3}}, pages).families["m"]
    assert family.children == ("m:index", "m:docs:install", "m:other.example:a")
    assert family.note.startswith("1 page is not watched: `max` is 3")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"url": SHOP, "for_each": {"sku": ["a"]}}, "would read the same page"),
        ({"url": SHOP + "/{{ skuu }}", "for_each": {"sku": ["a"]}}, "gives no `skuu`"),
        ({"url": SHOP + "/{{ sku }}", "for_each": ["a"]}, "must name a variable"),
        ({"url": SHOP + "/{{ sku }}", "for_each": {"sku": ["a", "b"], "max": 1}}, "Raise `max`"),
        ({"for_each": {"sitemaps": SHOP}}, "not a source"),
        ({"for_each": {"sitemap": SHOP, "links": "a.b"}}, "exactly one source"),
        ({"for_each": {"links": "jobs.links"}}, "no monitor `jobs`"),
        ({"for_each": {"links": "page.text"}}, "holds no addresses"),
        ({"for_each": {"csv": "missing.csv"}}, "There is no file"),
        ({"for_each": {"url": ["shop.example"]}}, "not a web address"),
    ],
)
def test_mistakes_point_the_way(keys, expected):
    with pytest.raises(UserError, match=expected):
        expanded(keys, page={"url": SHOP})


def test_a_service_of_apprise_points_to_it():
    with pytest.raises(UserError, match=r"`discord` is not a key here\. .*apprise:"):
        load_text("receivers: {team: {discord: x}}")
