"""Shops built from real libraries, on 127.0.0.1 to 127.0.0.10. `python shops.py PORT` serves them until it is ended.

A third of the pages are React with Material UI, fed by a POST to another site. A third are Vue with Vuetify, whose
request needs the page's token. The rest come whole from the server, with Bootstrap and a jQuery carousel. All load
Klaro's consent banner, Mixpanel, Rollbar and an advert from other sites, and every answer has a new id and the time.
"""

import asyncio
import json
import random
import secrets
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

from aiohttp import web

SHOP_HOSTS = [f"127.0.0.{n}" for n in range(1, 11)]
OTHER_HOSTS = {"cdn": "127.0.0.21", "api": "127.0.0.22", "stats": "127.0.0.23", "ads": "127.0.0.24"}
VALUES = {"values": {"price": {"select": ".cost", "type": "number"}, "stock": ".left"}}
_LIBRARIES = Path(sys.prefix, "benchmark-libraries")
_PACKAGES = (
    "react@18.3.1 react-dom@18.3.1 @mui/material@5.15.20 vue@3.5.13 vuetify@3.7.6 jquery@3.7.1 bootstrap@5.3.3 "
    "slick-carousel@1.8.1 klaro@0.7.22 mixpanel-browser@2.55.1 rollbar@2.26.4"
)

_REACT = """<div id=root>Loading…</div>
<script src=$cdn/react/umd/react.production.min.js></script>
<script src=$cdn/react-dom/umd/react-dom.production.min.js></script>
<script src=$cdn/@mui/material/umd/material-ui.production.min.js></script>
<script>
const h = React.createElement, {Card, Chip, Container, Rating, Typography} = MaterialUI;
const tile = (_, i) => h(Card, {key: i}, h('img', {src: `/photos/${i}.png`, width: 120, height: 120}), `Goes with ${i}`,
  h(Rating, {value: i % 5, readOnly: true}));
fetch('$api/query', {method: 'POST', body: JSON.stringify({item: $n})}).then(r => r.json()).then(({offer}) =>
  ReactDOM.createRoot(root).render(h(Container, null, h(Typography, {variant: 'h1'}, offer.name),
    h(Typography, {className: 'cost'}, offer.cost), h(Chip, {className: 'left', label: offer.left}),
    Array.from({length: 12}, tile))));
</script>"""
_VUE = """<link rel=stylesheet href=$cdn/vuetify/dist/vuetify.min.css>
<div id=root></div><script type=text/x-template id=view>
<v-app><v-main v-if=offer><h1>{{offer.name}}</h1><p class=cost>{{offer.cost}}</p>
<v-chip class=left>{{offer.left}}</v-chip>
<v-card v-for="i in 12" :title="`Goes with ${i}`"><img :src="`/photos/${i}.png`" width=120 height=120 /></v-card>
</v-main></v-app></script>
<script src=$cdn/vue/dist/vue.global.prod.js></script><script src=$cdn/vuetify/dist/vuetify.min.js></script>
<script>
const offer = Vue.ref();
Vue.createApp({template: '#view', setup: () => ({offer})}).use(Vuetify.createVuetify()).mount('#root');
fetch('/offers/$n', {headers: {'X-Token': '$token'}}).then(r => r.json()).then(body => offer.value = body.offer);
</script>"""
_CLASSIC = """<link rel=stylesheet href=$cdn/bootstrap/dist/css/bootstrap.min.css>
<link rel=stylesheet href=$cdn/slick-carousel/slick/slick.css>
<main class=container><h1>Item $n</h1><p class=cost>$cost</p><p class="left badge bg-success">Ready to ship</p>
<div id=more>$tiles</div>$reviews</main>
<script src=$cdn/jquery/dist/jquery.min.js></script>
<script src=$cdn/bootstrap/dist/js/bootstrap.bundle.min.js></script>
<script src=$cdn/slick-carousel/slick/slick.min.js></script>
<script>jQuery('#more').slick({slidesToShow: 4, dots: true})</script>"""
_PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>Item $n</title><meta name=token content=$token>
<body><nav>$menu</nav>$body<!-- made at $now -->
<script>
klaroConfig = {services: [{name: 'statistics', purposes: ['analytics']}]};
_rollbarConfig = {accessToken: 'shop', captureUncaught: true, endpoint: '$stats/errors'};
fetch('$ads/auction?nonce=' + crypto.randomUUID()).then(r => r.json()).then(({winner}) =>
  document.body.insertAdjacentHTML('beforeend', `<iframe src=$ads/creatives/${winner} width=300 height=250></iframe>`));
</script>
<script defer src=$cdn/klaro/dist/klaro.js></script><script async src=$cdn/rollbar/dist/rollbar.umd.min.js></script>
<script async src=$cdn/mixpanel-browser/dist/mixpanel.umd.js
  onload="mixpanel.init('shop', {api_host: '$stats', track_pageview: true, batch_requests: false})"></script>"""


def url_of(n: int, port: int) -> str:
    return f"http://{SHOP_HOSTS[n % len(SHOP_HOSTS)]}:{port}/items/{n}"


def changes_in(n: int, round_: int) -> bool:
    """One price in 25 changes in each round, and they take turns."""
    return round_ > 0 and (n * 7 + round_) % 25 == 0


def price_of(n: int, round_: int) -> float:
    return 50.5 + n + 1000 * sum(changes_in(n, earlier) for earlier in range(round_ + 1))


def install() -> None:
    if not (done := _LIBRARIES / "installed").exists() or done.read_text() != _PACKAGES:
        options = ["--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund", "--loglevel", "error"]
        subprocess.run(["npm", "install", "--prefix", _LIBRARIES, *options, *_PACKAGES.split()], check=True)
        done.write_text(_PACKAGES)


def _png(side: int = 120) -> bytes:
    def chunk(name: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    pixels = b"".join(b"\0" + bytes((x * y) % 256 for x in range(side)) for y in range(side))
    parts = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)), chunk(b"IDAT", zlib.compress(pixels))
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts) + chunk(b"IEND", b"")


def _filled(text: str, words: dict[str, object]) -> str:
    for name in sorted(words, key=len, reverse=True):
        text = text.replace(f"${name}", str(words[name]))
    return text


def application(port: int) -> web.Application:
    routes, state, photo = web.RouteTableDef(), {"round": 0}, _png()
    fixed = {name: f"http://{host}:{port}" for name, host in OTHER_HOSTS.items()} | {
        "menu": "".join(f"<a href=/departments/{n}>Department {n}</a> " for n in range(30)),
        "tiles": "".join(f"<div><img src=/photos/{n}.png width=120 height=120>Goes with {n}</div>" for n in range(12)),
        "reviews": "".join(f"<p>Review {n}: {'It does the job, and came early. ' * 6}</p>" for n in range(25)),
    }
    pages = [_filled(_PAGE.replace("$body", body), fixed) for body in (_REACT, _VUE, _CLASSIC)]

    def cost(n: int) -> str:
        return f"${price_of(n, state['round']):,.2f}"

    async def answer(content: dict) -> web.Response:
        await asyncio.sleep(0.08)
        return web.json_response(content | {"trace": secrets.token_hex(16), "at": round(time.time())})

    async def offer(n: int) -> web.Response:
        return await answer({"offer": {"name": f"Item {n}", "cost": cost(n), "left": "Ready to ship"}})

    @routes.get("/items/{n}")
    async def item(request: web.Request) -> web.Response:
        await asyncio.sleep(0.05)
        n, token = int(request.match_info["n"]), secrets.token_hex(20)
        words = {"n": n, "token": token, "now": time.strftime("%FT%TZ", time.gmtime()), "cost": cost(n)}
        response = web.Response(text=_filled(pages[n % 3], words), content_type="text/html")
        response.set_cookie("visit", token, httponly=True)
        return response

    @routes.get("/offers/{n}")
    async def own_offer(request: web.Request) -> web.Response:
        if request.headers.get("X-Token") != request.cookies.get("visit", ""):
            raise web.HTTPForbidden
        return await offer(int(request.match_info["n"]))

    @routes.post("/query")
    async def query(request: web.Request) -> web.Response:
        return await offer(json.loads(await request.read())["item"])

    @routes.get("/auction")
    async def auction(_: web.Request) -> web.Response:
        return await answer({"winner": random.randrange(100), "bid": random.random()})

    @routes.get("/creatives/{n}")
    async def creative(request: web.Request) -> web.Response:
        return web.Response(text=f"<h3>Sponsor {request.match_info['n']}</h3>", content_type="text/html")

    @routes.get("/photos/{name}")
    async def picture(_: web.Request) -> web.Response:
        return web.Response(body=photo, content_type="image/png", headers={"ETag": '"photo"'})

    @routes.post("/track/")
    async def track(_: web.Request) -> web.Response:
        return web.Response(text="1")

    @routes.options("/{path:.*}")
    async def preflight(request: web.Request) -> web.Response:
        asked = request.headers.get("Access-Control-Request-Headers", "")
        return web.Response(status=204, headers={"Access-Control-Allow-Headers": asked})

    @routes.get("/advance")
    async def advance(_: web.Request) -> web.Response:
        state["round"] += 1
        return web.Response()

    async def allow_other_sites(request: web.Request, response: web.StreamResponse) -> None:
        response.headers["Access-Control-Allow-Origin"] = request.headers.get("Origin", "*")
        response.headers["Access-Control-Allow-Credentials"] = "true"

    app = web.Application()
    app.add_routes([*routes, web.static("/", _LIBRARIES / "node_modules")])
    app.on_response_prepare.append(allow_other_sites)
    return app


if __name__ == "__main__":
    port_ = int(sys.argv[1])
    hosts = [*SHOP_HOSTS, *OTHER_HOSTS.values()]
    web.run_app(application(port_), host=hosts, port=port_, print=None, access_log=None, shutdown_timeout=0.1)
