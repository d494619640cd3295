# ruff: noqa: E501 (each test page stays in one piece)
"""Whichever input of a generated page changes, the verdict is the same with and without `render: always`."""

import json
import os
import random
import secrets
from datetime import UTC, datetime

import pytest

from tests.site import Page, script

SEEDS = range(int(os.environ.get("SKIPPING_SEEDS", "3")))
PAGES_PER_SEED = 8
OPEN = {"Access-Control-Allow-Origin": "*"}
# How the page comes by each part of its value.
SOURCES = {
    "document": "document.querySelector('meta[name=word]').content",
    "script": "fromScript",
    "stylesheet": "getComputedStyle(document.body).getPropertyValue('--word')",
    "data": "get('data', {headers: {'X-Token': token}}).then(r => r.json()).then(d => d.word)",
    "header": "get('header').then(r => r.headers.get('X-Word'))",
    "cookie": "document.cookie.match(/word=(.*)/)[1]",
    "other site": "get(OTHER + 'other site', {method: 'POST', body: Date.now()}).then(r => r.json()).then(d => d.word)",
    "chained": "get('index').then(r => r.json()).then(d => get('chained?' + d.id)).then(r => r.json()).then(d => d.word)",
    "after a timer": "new Promise(r => setTimeout(r, 400)).then(() => get('after a timer')).then(r => r.text())",
}
WORDS = [
    lambda rng: rng.choice(["open", "closed", "soon"]),
    lambda rng: str(rng.randrange(9)),
    lambda rng: rng.randbytes(12).hex(),
]


class GeneratedPage:
    """Has a word in each of some inputs, and shows some of those. Tokens, times and an advert vary around them."""

    def __init__(self, site, folder, rng):
        self.site, self.folder, self.rng = site, folder, rng
        self.fetched = rng.sample(list(SOURCES), rng.randint(2, 5))
        self.shown = rng.sample(self.fetched, rng.randint(1, len(self.fetched)))
        self.kinds = {name: rng.choice(WORDS) for name in SOURCES}
        self.words = {name: kind(rng) for name, kind in self.kinds.items()}
        self.is_noisy, self.has_advert, self.broken = rng.random() < 0.7, rng.random() < 0.5, None
        for name in ("page", "bid", "index", *SOURCES):
            site[f"{folder}{name}"] = self.answer

    def change_one_input(self):
        name, old = self.rng.choice(self.fetched), dict(self.words)
        if name not in ("document", "cookie") and self.rng.random() < 0.2:
            self.broken = name
        while self.words == old:
            self.words[name] = self.kinds[name](self.rng)

    async def answer(self, request):
        name = request.path.removeprefix(self.folder)
        word, token = self.words.get(name), secrets.token_hex(16) if self.is_noisy else "fixed"
        if name == self.broken:
            return Page("Down", status=503, headers=OPEN)
        if name == "page":
            return Page(self.html(token), headers={"Set-Cookie": f"word={self.words['cookie']}"})
        meta = {"id": token, "at": datetime.now(UTC).isoformat() if self.is_noisy else ""}
        return {
            "script": script(f"const fromScript = '{word}'"),
            "stylesheet": Page(f"body {{ --word: {word} }}", "text/css"),
            "header": Page("[]", "application/json", headers={"X-Word": str(word)}),
            "after a timer": Page(word, "text/plain"),
            "bid": Page(json.dumps({"cpm": secrets.randbelow(10**6)}), "application/json", headers=OPEN),
        }.get(name) or Page(json.dumps({"word": word, **meta}), "application/json", headers=OPEN)

    def html(self, token):
        sources = ", ".join(f"{name!r}: async () => {SOURCES[name]}" for name in self.fetched)
        return f"""<meta name=word content={self.words["document"]}><link rel=stylesheet href=stylesheet>
        <script src=script></script><p id=v>Shown:</p><script>
        const token = '{token}', OTHER = '{self.site.other_url}{self.folder}', get = fetch, sources = {{{sources}}};
        const words = Object.fromEntries(Object.entries(sources).map(([name, read]) => [name, read().catch(() => '?')]));
        Promise.all({self.shown}.map(name => words[name])).then(all => v.append(' ' + all.join(' ')));
        {"fetch(OTHER + 'bid?r=' + Math.random()).then(r => r.json())" * self.has_advert}</script>"""


@pytest.mark.parametrize("seed", SEEDS)
def test_skipping_never_alters_a_verdict(watcher, site, seed):
    rng = random.Random(seed)
    pages = [GeneratedPage(site, f"/{number}/", rng) for number in range(PAGES_PER_SEED)]

    def check(render):
        monitors = [
            watcher.monitor(f"{render} {number}", url=f"{site.url}{page.folder}page", render=render, values={"v": "#v"})
            for number, page in enumerate(pages)
        ]
        return [record.verdict for record in watcher.check_all(monitors)]

    check("always")
    skipped = [not verdict.rendered for _ in range(3) for verdict in check("auto")]
    assert sum(skipped) >= PAGES_PER_SEED - 1, "the test shows nothing unless pages are being skipped"
    for _ in range(2):
        for page in pages:
            page.change_one_input()
        always, auto = ([(one.status, one.reading.values) for one in check(render)] for render in ("always", "auto"))
        assert auto == always
        for page in pages:
            page.broken = None
        for render in ("always", "auto", "auto", "auto"):
            check(render)
