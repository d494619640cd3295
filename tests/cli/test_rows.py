"""Rows with fields through the installed command."""

import csv
import io
import json

from PIL import Image

from tests.receivers import HookServer
from tests.site import Page


def test_a_json_listing_in_check_webhooks_diff_and_csv(project, site, location):
    price = {"type": "number", "alert": {"falls_by": "10%"}}
    products = {"json": "$.items", "key": "name", "link": "url", "alert": "new", "fields": {"price": price}}

    def check(**prices):
        items = [{"name": name, "url": f"/{name}?at={site.hits('/')}", "price": one} for name, one in prices.items()]
        site["/"] = Page(json.dumps({"items": items}), type="application/json")
        [result] = project.json("check")
        return result["status"], [(alert["value"], alert["keys"]) for alert in result["alerts"]]

    with HookServer() as hook:
        settings = {"receivers": {"hook": {"webhook": {"url": hook.url}}}}
        settings |= {"database": location} if isinstance(location, str) else {}
        project.write({"shop": {"url": site.url, "engine": "http", "values": {"products": products}}}, **settings)
        assert check(Kettle=100, Mug=9) == ("first", [])
        assert check(Kettle=100, Mug=9) == ("unchanged", [])
        assert check(Kettle=109) == ("changed", [])
        assert check(Kettle=92, Mug=9, Pot=20) == ("changed", [("products", ["Pot"]), ("products.price", ["Kettle"])])
        came, fell = hook.wait_for(1)[0].json["notices"][0]["alerts"]
    assert came["keys"] == ["Pot"] and came["links"]["Pot"].startswith(f"{site.url}/Pot?")
    assert (fell["old"], fell["conditions"], fell["keys"]) == ({"Kettle": 109}, ["falls_by 10%"], ["Kettle"])
    assert "- Kettle: price 109\n+ Kettle: price 92\n+ Mug: price 9, http" in project.run("diff", "shop").stdout
    cells = [row[2:5] for row in csv.reader(io.StringIO(project.run("history", "--csv").stdout))]
    assert ["products.price", "Kettle", "92"] in cells and ["products", "Pot", came["links"]["Pot"]] in cells


def test_a_screenshot_outlines_keys_and_cells(project, site):
    site["/"] = (
        "<body style='margin: 60px'><p class=item><a href=/k>Kettle</a> <b>$40</b><p class=item><a href=/m>Mug</a>"
    )
    products = {"rows": ".item", "key": "a", "fields": {"price": {"select": "b", "optional": True}}}
    project.write({"shop": {"url": site.url, "values": {"products": products}}})
    project.run("screenshot", "shop", "-o", "shop.png")
    colours = {colour for _, colour in Image.open(project.folder / "shop.png").convert("RGB").getcolors(1 << 24)}
    row, key, cell = (4, 120, 87), (109, 40, 217), (29, 78, 216)
    assert {row, key, cell} <= colours
