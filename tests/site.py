"""A web site on loopback whose pages a test sets as it goes. It runs on a thread, so that commands can visit it too."""

import asyncio
import threading
from dataclasses import dataclass, field

from aiohttp import web

HEAD = "<!doctype html><html lang='{lang}'><meta charset=utf-8><title>Test page</title><body>"


@dataclass
class Page:
    """An answer. Text is the body of an HTML page unless `type` is given; bytes go as they are."""

    body: str | bytes = ""
    type: str | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    lang: str = "en"


def text(body, **options):
    return Page(body, "text/plain; charset=utf-8", **options)


def script(body, **options):
    return Page(body, "text/javascript", **options)


def redirect(to):
    return Page(status=302, headers={"Location": to})


NEVER = Page(delay=3600)
PIXEL = Page(
    "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><rect width='40' height='40'/></svg>",
    "image/svg+xml",
)


class Site:
    """`site["/path"] = ...` takes HTML, a Page, a list (one for each request; the last repeats) or an aiohttp handler.

    `url` and `other_url` are different sites, to a browser, with the same pages.
    """

    def __init__(self, tls=None):
        self.pages, self.requests, self._tls = {}, [], tls

    def __setitem__(self, path, page):
        self.pages[path] = page

    def hits(self, path):
        return sum(request.path == path for request in self.requests)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        for host in ("127.0.0.1", "127.0.0.2"):
            await web.TCPSite(self._runner, host, 0, ssl_context=self._tls).start()
        scheme = "https" if self._tls else "http"
        self.url, self.other_url = (f"{scheme}://{host}:{port}" for host, port in self._runner.addresses)

    async def _answer(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path, Page("Not here", status=404))
        if isinstance(page, list):
            page = page.pop(0) if len(page) > 1 else page[0]
        if callable(page):
            page = await page(request)
        if isinstance(page, web.StreamResponse):
            return page
        page = Page(page) if isinstance(page, str) else page
        await asyncio.sleep(page.delay)
        body = page.body if page.type or isinstance(page.body, bytes) else HEAD.format(lang=page.lang) + page.body
        headers = {"Content-Type": page.type or "text/html", **page.headers}
        return web.Response(body=body.encode() if isinstance(body, str) else body, status=page.status, headers=headers)
