"""Pages to measure against, on 127.0.0.1 to 127.0.0.20. `python sites.py PORT` serves them until it is ended."""

import asyncio
import sys
from contextlib import suppress

from aiohttp import web

HOSTS = [f"127.0.0.{n}" for n in range(1, 21)]

LISTING = """<!doctype html><html lang=de><meta charset=utf-8><title>Angebot</title>
<style>li {{ display: inline-block; width: 180px; height: 160px }}</style><main>Lädt…</main>
<script>fetch('/data/{n}?wait=0.05').then(r => r.json()).then(item => {{
  const tiles = Array.from({{length: 120}}, (_, i) =>
    `<li><b>Artikel ${{i}}</b> lieferbar`);
  document.querySelector('main').innerHTML =
    `<h1>Angebot {n}</h1><p class=preis>${{item.price.toLocaleString('de')}},00 €<ul>${{tiles.join('')}}</ul>`;
}})</script>"""

# Scripts that try to harm more than their own check. Those that allocate stop at about 3 GB, in case nothing else does.
_TOOLS = """const kept = [], MB = 2 ** 20, rest = () => new Promise(go => setTimeout(go));
const hoard = async (megabytes, make) => {
  for (let n = 0; n < 3000 / megabytes; n++) { kept.push(await make(n)); await rest() }
};
const bytes = (megabytes) => new Uint8Array(megabytes * MB).fill(1);
const inWorker = (code) => new Worker(URL.createObjectURL(new Blob([code])));
const link = (more) => Object.assign(document.createElement('a'), more).click();"""
HOSTILE = {
    "loop": "for (;;);",
    "loop-after-load": "onload = () => setTimeout(() => { for (;;); }, 20)",
    "loop-of-promises": "(async () => { for (;;) await 0 })()",
    "loop-on-leaving": "onbeforeunload = onpagehide = onunload = () => { for (;;); }",
    "loop-once-read": "AbortSignal.timeout(700).onabort = () => { for (;;); }",
    "loop-in-workers": "for (let n = 0; n < 4; n++) inWorker('for (;;);')",
    "loop-in-a-frame": "document.write('<iframe src=/hostile/loop></iframe>')",
    "heap": "for (let n = 0; n < 375; n++) kept.push(new Array(MB).fill(0.5))",
    "buffers": "for (let n = 0; n < 30; n++) kept.push(bytes(100))",
    "buffers-in-a-worker": "inWorker('k = []; while (k.length < 30) k.push(new Uint8Array(1e8).fill(1))')",
    "wasm": "hoard(100, () => new Uint8Array(new WebAssembly.Memory({initial: 1600}).buffer).fill(1))",
    "blobs": "const part = bytes(50); hoard(50, () => new Blob([part]))",
    "canvases": """hoard(64, () => { const pen = new OffscreenCanvas(4096, 4096).getContext('2d');
      pen.fillRect(0, 0, 4096, 4096); pen.getImageData(0, 0, 1, 1); return pen })""",
    "nodes": "for (let n = 0; n < 2e7; n++) document.head.append(document.createElement('b'))",
    "database": """const opening = indexedDB.open('x'), noise = bytes(20).map(() => Math.random() * 256);
      opening.onupgradeneeded = () => opening.result.createObjectStore('x');
      opening.onsuccess = () => hoard(20, (n) => new Promise(done =>
        opening.result.transaction('x', 'readwrite').objectStore('x').put(noise, n).onsuccess = done));
      fetch('/data/0?wait=60')""",
    "windows": "for (;;) open(location.href)",
    "windows-by-links": "setInterval(() => link({href: location.href, target: '_blank'}))",
    "downloads": "setInterval(() => link({href: '/endless', download: 'x'}))",
    "downloads-at-once": "for (;;) link({href: URL.createObjectURL(new Blob(['x'])), download: 'x'})",
    "dialogs": "for (;;) alert('x')",
    "console": "for (;;) console.log('x'.repeat(1e4))",
    "console-in-a-worker": "inWorker(`for (;;) console.log('x'.repeat(1e4))`)",
    "errors": "for (;;) reportError(new Error('x'.repeat(1e4)))",
    "requests": "for (let n = 0; ; n++) fetch('/data/' + n)",
    "requests-in-turn": "(async () => { for (let n = 0; ; n++) await fetch('/data/' + n) })()",
    "uploads": "const body = 'x'.repeat(2 * MB); hoard(2, () => void fetch('/data/0', {method: 'POST', body}))",
    "sockets": "for (;;) new WebSocket(`ws://${location.host}/data/0`)",
    "frames": "for (;;) document.body.append(document.createElement('iframe'))",
    "history": "for (let n = 0; ; n++) history.pushState(n, '', '?' + n)",
    "fragments": "for (let n = 0; ; n++) location.hash = n",
    "endless-answer": "fetch('/endless').then(answer => answer.arrayBuffer())",
    "endless-page": "location = '/endless'",
    "reloads": "location.reload()",
}


def hostile_page(kind: str) -> str:
    return f"<!doctype html><body><p>Hostile</p><script>{_TOOLS}\n{HOSTILE[kind]}</script>"


async def endless(request: web.Request) -> web.StreamResponse:
    answer = web.StreamResponse(headers={"Content-Type": "text/html"})
    with suppress(ConnectionError):
        await answer.prepare(request)
        for _ in range(3000):
            await answer.write(b"<p>" + b"more " * 200_000)
            await asyncio.sleep(0.002)
    return answer


def application() -> web.Application:
    routes, state = web.RouteTableDef(), {"round": 0}

    def html(text: str) -> web.Response:
        return web.Response(text=text, content_type="text/html")

    @routes.get("/page/{n}")
    async def page(request: web.Request) -> web.Response:
        return html(LISTING.format(n=request.match_info["n"]))

    @routes.get("/data/{n}")
    async def data(request: web.Request) -> web.Response:
        """One price in ten moves each round."""
        await asyncio.sleep(float(request.query.get("wait", 0)))
        n = int(request.match_info["n"])
        return web.json_response({"price": 1000 + n + (state["round"] if n % 10 == 3 else 0)})

    @routes.get("/sitemap/{count}")
    async def sitemap(request: web.Request) -> web.Response:
        pages = (
            f"<url><loc>http://{request.host}/data/{n}</loc></url>" for n in range(int(request.match_info["count"]))
        )
        return web.Response(text=f"<urlset>{''.join(pages)}</urlset>", content_type="application/xml")

    @routes.get("/words/{size}")
    async def words(request: web.Request) -> web.Response:
        count = int(request.match_info["size"]) // 500
        return html("".join(f"<p>Paragraph {n}: {'some ordinary words of prose ' * 16}ends.</p>" for n in range(count)))

    @routes.get("/nodes/{count}")
    async def nodes(request: web.Request) -> web.Response:
        rows = range(int(request.match_info["count"]) // 4)
        return html("".join(f"<div class=row><b>Row {n}</b> <i>${n}.50</i> <span>ok</span></div>" for n in rows))

    @routes.get("/hostile/{kind}")
    async def hostile(request: web.Request) -> web.Response:
        return html(hostile_page(request.match_info["kind"]))

    routes.get("/endless")(endless)

    @routes.get("/advance")
    async def advance(_: web.Request) -> web.Response:
        state["round"] += 1
        return web.Response()

    app = web.Application()
    app.add_routes(routes)
    return app


if __name__ == "__main__":
    web.run_app(application(), host=HOSTS, port=int(sys.argv[1]), print=None, access_log=None, shutdown_timeout=0.1)
