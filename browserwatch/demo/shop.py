"""Serves the shop on loopback."""

import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from aiohttp import web

_HERE = Path(__file__).parent
# Name, usual price, and how many seconds a price lasts.
_PRODUCTS = {
    "espresso": ("Espresso machine", 429, 7),
    "grinder": ("Burr grinder", 1149, 11),
    "kettle": ("Gooseneck kettle", 79, 17),
}


def product(slug: str, now: float) -> dict[str, Any]:
    """Returns a product as it is at that time."""
    name, usual, lasts = _PRODUCTS[slug]
    price = usual * random.Random(f"price {slug} {now // lasts}").uniform(0.85, 1.1)
    left = random.Random(f"stock {slug} {now // (2 * lasts)}").choice([0, 2, 5, 9])
    return {"slug": slug, "name": name, "price": int(price) + 0.9, "list_price": int(usual * 1.2), "left": left}


def monitors_for(shop_url: str) -> str:
    """Returns the demo's monitors.yaml for a shop at that address."""
    return (_HERE / "monitors.yaml").read_text(encoding="utf-8").replace("http://shop.example", shop_url)


@asynccontextmanager
async def open_shop(clock: Callable[[], float] = time.time) -> AsyncIterator[str]:
    """Serves the shop until the context ends, and yields its address."""

    async def page(_: web.Request) -> web.FileResponse:
        return web.FileResponse(_HERE / "shop.html", headers={"Content-Type": "text/html; charset=utf-8"})

    async def products(_: web.Request) -> web.Response:
        return web.json_response([product(slug, clock()) for slug in _PRODUCTS])

    app = web.Application()
    app.add_routes([web.get("/api/products", products), web.get("/", page), web.get("/product/{slug}", page)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
