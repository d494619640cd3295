"""Chooses the product that a page is about, and the offers that its address names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from browserwatch.extract.structured_data import Offer, Product, ProductData

# Query parameters that choose a variant on any site. Others count only where the offers' own addresses differ in them.
_VARIANT_KEY = re.compile(r"(variant|variation|sku|id_product_attribute)(_?id)?|attribute_.+")
_MIN_IDENTIFIER = 3
# How much each sign counts towards a product being the page's subject.
_SAME_NAME, _SAME_ADDRESS, _PART_OF_NAME, _SIMILAR_NAME = 4, 3, 2, 1


@dataclass(frozen=True, slots=True)
class Source:
    """One account of the page's product. Accounts in different scripts or formats may disagree."""

    format: str
    names: tuple[str, ...]
    offers: tuple[Offer, ...]
    # Only one of its offers is meant, such as one product of a list, and nothing says which.
    is_undecided: bool = False


@dataclass(frozen=True, slots=True)
class _Address:
    path: tuple[str, ...] = ()
    query: frozenset[tuple[str, str]] = frozenset()
    fragment: str = ""

    @classmethod
    def parse(cls, url: str, base: str = "") -> "_Address":
        try:
            parts = urlsplit(urljoin(base, url).lower())
        except ValueError:
            return cls()
        path = tuple(filter(None, unquote(parts.path).split("/")))
        return cls(path, frozenset(parse_qsl(parts.query)), unquote(parts.fragment))

    def is_page(self, other: "_Address") -> bool:
        """Whether both lead to one page. A shop may put a language or a collection before the product's path."""
        shorter, longer = sorted((self.path, other.path), key=len)
        return shorter == longer or (bool(shorter) and longer[-len(shorter) :] == shorter)

    def mentions(self, identifiers: tuple[str, ...]) -> bool:
        words = {*self.path, *(value for _, value in self.query), self.fragment}
        words.update(re.split(r"[-_.]", self.path[-1]) if self.path else ())
        return any(len(one) >= _MIN_IDENTIFIER and one.lower() in words for one in identifiers)


def main_sources(products: list[Product], page: ProductData) -> list[Source]:
    """Returns each account of the product that the page is about. The last of `products` is Open Graph's."""
    *described, open_graph = products
    titles = [words for title in (page.heading, open_graph.name) if (words := _words(title))]
    addresses = [_Address.parse(url) for url in (page.address, page.canonical or page.address)]
    scored = [(product, _score(product, titles, addresses, page.address)) for product in described]
    top = max((score for _, score in scored), default=0)
    if top < 0 and open_graph.offers:
        scored = []  # all are about other pages
    leaders = [product for product, score in scored if score == top]
    leading_names = defaultdict[str, set[tuple[str, ...]]](set)
    for leader in leaders:
        if leader.name and leader.offers:
            leading_names[leader.format].add(_words(leader.name))

    # Each script is an account of its own, except for variants that stand side by side and for products that tie.
    accounts: dict[tuple[str, int | None], list[Product]] = {}
    marks = {mark for leader in leaders for mark in _marks(leader)}
    for product, score in scored:
        is_same = not marks.isdisjoint(_marks(product)) or not product.name
        if score == top or score > _SAME_NAME or (is_same and (score >= 0 or product.group)):
            is_pooled = product.group or (score == top and len(leading_names[product.format]) > 1)
            accounts.setdefault((product.format, None if is_pooled else product.block), []).append(product)

    sources = []
    for (data_format, _), members in accounts.items():
        are_variants = all(one.group or _is_here(one, addresses, page.address) for one in members)
        names = tuple(dict.fromkeys(one.name for one in members if one.name))
        offers = tuple(offer for one in members for offer in one.offers)
        sources.append(Source(data_format, names, offers, len(leading_names[data_format]) > 1 and not are_variants))
    return [*sources, Source(open_graph.format, (open_graph.name,) if open_graph.name else (), open_graph.offers)]


def named_offers(sources: list[Source], address: str) -> list[Source]:
    """Narrows the sources to the offers that the address names. If it names none, they stay as they are.

    If it names a variant that the data doesn't list, no offer is left, since any would be another variant's.
    """
    here = _Address.parse(address)
    narrowed, knows_variants = [], False
    for source in sources:
        urls = [[_Address.parse(url, address) for url in offer.urls] for offer in source.offers]
        keys = _variant_keys(urls)
        asked = {(key, value) for key, value in here.query if key in keys}
        fits = [_fit(offer, own, here, asked) for offer, own in zip(source.offers, urls, strict=True)]
        if asked or len(set(fits)) > 1:
            knows_variants = True
            best = max(fits)
            offers = tuple(offer for offer, fit in zip(source.offers, fits, strict=True) if fit == best >= 0)
            narrowed.append(replace(source, offers=offers))
    if knows_variants:
        return narrowed
    names_a_variant = any(_VARIANT_KEY.fullmatch(key) for key, _ in here.query)
    return [replace(source, is_undecided=True) for source in sources] if names_a_variant else sources


def _marks(product: Product) -> set[Sequence[str]]:
    """Returns what another description of the same product, or of one of its variants, would share with this one."""
    return {mark for mark in (_words(product.name), product.group, *product.identifiers) if mark}


def _score(product: Product, titles: list[tuple[str, ...]], addresses: list[_Address], base: str) -> int:
    """Adds up the signs that the page is about the product. It is negative if the only sign points elsewhere."""
    name = _words(product.name)
    score = max((_likeness(name, title) for title in titles if name), default=0)
    if product.is_main or _is_here(product, addresses, base) or addresses[0].mentions(product.identifiers):
        return score + _SAME_ADDRESS
    is_elsewhere = any(url.startswith(("http", "/")) for url in product.urls)
    return score - _PART_OF_NAME if is_elsewhere and score < _SAME_NAME else score


def _is_here(product: Product, addresses: list[_Address], base: str) -> bool:
    urls = [url for url in (*product.urls, *(url for one in product.offers for url in one.urls)) if url[0] != "#"]
    for own in (_Address.parse(url, base) for url in urls):
        for here in addresses:
            # Where the path is the same for all products, as /index.php is, the query tells them apart.
            clashes = {key for key, _ in own.query - here.query} & {key for key, _ in here.query - own.query}
            if here.is_page(own) and all(map(_VARIANT_KEY.fullmatch, clashes)):
                return True
    return False


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def _likeness(name: tuple[str, ...], title: tuple[str, ...]) -> int:
    shared = set(name) & set(title)
    if name == title:
        return _SAME_NAME
    if shared in (set(name), set(title)):
        return _PART_OF_NAME
    return _SIMILAR_NAME if 2 * len(shared) >= len(set(name)) else 0


def _variant_keys(urls: list[list[_Address]]) -> set[str]:
    values: dict[str, set[str]] = {}
    for key, value in (pair for own in urls for url in own for pair in url.query):
        values.setdefault(key, set()).add(value)
    return {key for key, seen in values.items() if len(seen) > 1 or _VARIANT_KEY.fullmatch(key)}


def _fit(offer: Offer, urls: list[_Address], here: _Address, asked: set[tuple[str, str]]) -> int:
    """Counts the ways in which the address names the offer. It is -1 if the address names another variant."""
    own = {pair for url in urls for pair in url.query}
    if {key for key, _ in asked - own} & {key for key, _ in own}:
        return -1
    values = {value for _, value in here.query}
    return (
        len(asked & own)
        + any(url.path == here.path or url.is_page(here) for url in urls or [here])
        + (bool(here.fragment) and any(url.fragment == here.fragment for url in urls))
        + here.mentions(offer.identifiers)
        + sum(trait.lower() in values for trait in offer.traits)
    )
