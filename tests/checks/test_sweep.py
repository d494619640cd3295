"""Fails each request of a realistic page in turn. None is a change, and a price that moves meanwhile is reported."""

import json
import secrets
from datetime import UTC, datetime

import pytest

from tests.applications import INSTALLED
from tests.site import NEVER, Page, script

CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
FAULTS = {
    "an error": Page("Oops", status=500, headers=CORS),
    "a hang": NEVER,
    "a page": Page("<!doctype html><title>Guest network</title><form><input></form>", "text/html", headers=CORS),
}
HEAD = """<!doctype html><html lang=en><meta charset=utf-8><title>Kettle</title>
<meta name=csrf content=TOKEN>
<link rel=stylesheet href=OTHER/site.css><script async src=OTHER/extras.js></script><body><h1>Kettle</h1>"""
EXTRAS = """fetch('OTHER/flags', {method: 'POST', body: String(Date.now())}).then(r => r.json());
fetch('OTHER/bid?r=' + Math.random()).then(r => r.json()).then(() => document.body.append(
  Object.assign(document.createElement('iframe'), {src: 'OTHER/advert', width: 728, height: 90})))"""
VUE = """<div id=app></div><script src=OTHER/vue.js></script><script>
const ask = name => fetch('OTHER/graphql/' + name, {method: 'POST', body: JSON.stringify({query: `{${name}}`})})
  .then(r => r.json()).then(answer => answer.data);
Vue.createApp({data: () => ({offer: {price: 'On request'}, menu: []}),
  mounted() { ask('offer').then(d => this.offer = d); ask('menu').then(d => this.menu = d.menu) },
  template: '<nav><a v-for="a in menu">{{a}}</a></nav><p class=price>{{offer.price}}</p>'}).mount('#app')</script>"""
JQUERY = """<p class=price>On request</p><p class=hint>Log in for prices</p><script src=OTHER/jquery.js></script>
<script>$.ajax({url: 'offer', cache: false, headers: {'X-Token': $('meta[name=csrf]').attr('content')}})
  .done(answer => $('.price').text(answer.data.price))</script>"""
SHARED = ["page", "site.css", "extras.js", "flags", "bid", "advert"]
# For each page: its requests, those that the price needs, and those that whole-page text needs as well.
PAGES = {
    "vue": (
        VUE,
        [*SHARED, "vue.js", "graphql/offer", "graphql/menu"],
        {"page", "vue.js", "graphql/offer"},
        {"graphql/menu"},
    ),
    "jquery": (JQUERY, [*SHARED, "jquery.js", "offer"], {"page", "jquery.js", "offer"}, {"site.css"}),
}
LIBRARIES = {"vue.js": "vue/dist/vue.global.prod.js", "jquery.js": "jquery/dist/jquery.min.js"}


class Shop:
    """A copy of the page for each of its requests, in a folder of its own, so that one pass tries them all."""

    def __init__(self, site, html, requests):
        self.site, self.html, self.price, self.fault = site, html, "$40", None
        self.folders = {request: f"/{request.replace('/', '-')}" for request in requests}
        for failing, folder in self.folders.items():
            for request in requests:
                site[f"{folder}/{request}"] = self.handler(folder, request, request == failing)

    def handler(self, folder, name, fails):
        async def answer(request):
            return self.fault if fails and self.fault else self.sound(folder, name)

        return answer

    def sound(self, folder, name):
        def filled(text):
            return text.replace("OTHER", self.site.other_url + folder).replace("TOKEN", secrets.token_hex(16))

        if name in LIBRARIES:
            return script((INSTALLED / "node_modules" / LIBRARIES[name]).read_text())
        meta = {"id": secrets.token_hex(16), "at": datetime.now(UTC).isoformat()}
        data = {"data": {"price": self.price, "menu": ["Tea", "Coffee"]}, "meta": meta}
        return {
            "page": Page(filled(HEAD + self.html), "text/html"),
            "site.css": Page(".hint { display: none }", "text/css"),
            "extras.js": script(filled(EXTRAS)),
            "advert": Page(f"Offer {secrets.randbelow(1000)}"),
        }.get(name) or Page(json.dumps(data), "application/json", headers=CORS)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", PAGES)
def test_a_failing_request_is_no_change_and_hides_none(watcher, site, kind, fault):
    html, requests, for_price, for_text = PAGES[kind]
    shop = Shop(site, html, requests)
    # A stylesheet that hangs holds up every script after it.
    for_price = for_price | ({"site.css"} if fault == "a hang" else set())
    monitors = [
        watcher.monitor(f"{name} {folder[1:]}", url=f"{site.url}{folder}/page", timeout=8, **keys)
        for folder in shop.folders.values()
        for name, keys in (("price", {"values": {"price": ".price"}}), ("text", {}))
    ]

    def statuses():
        return {record.monitor: record.verdict.status for record in watcher.check_all(monitors)}

    def expected(otherwise):
        return {
            f"{name} {folder[1:]}": "failed" if request in needed else otherwise
            for request, folder in shop.folders.items()
            for name, needed in (("price", for_price), ("text", for_price | for_text))
        }

    assert set(statuses().values()) == {"first"}
    shop.fault = FAULTS[fault]
    assert statuses() == expected("unchanged")
    shop.price = "$35"
    assert statuses() == expected("changed")
