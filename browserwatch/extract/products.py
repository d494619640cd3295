"""Reads a product's price, availability, currency or name from the data that a page publishes about it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from browserwatch.extract.amounts import Rank, find_amounts, normalise_digits
from browserwatch.extract.conversion import Shown, Target, convert, exact
from browserwatch.extract.joins import join_amounts
from browserwatch.extract.numbers import NumberStyle, evaluate, read_shown
from browserwatch.extract.product_choice import Source, main_sources, named_offers
from browserwatch.extract.structured_data import Offer, ProductData, Written, parse_products
from browserwatch.model.availability import IN_STOCK, SOLD_OUT, best_availability
from browserwatch.model.currencies import currency_named, decimals_of
from browserwatch.model.errors import ReadError
from browserwatch.model.text import normalise, one_line
from browserwatch.model.units import ChosenPrice, Quantity
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import show

_NOT_THE_PRICE = re.compile(
    r"(?i)\b(was|rrp|msrp|uvp|statt|avant|antes|list price|regular price|original price|save|shipping|delivery|over)"
    r"\b\D{0,12}\Z"
)


@dataclass(frozen=True, slots=True)
class _Price:
    number: float
    currency: str
    written: Written


def product_facts(data: ProductData, spec: ValueSpec, lang: str, target: Target) -> list[Written]:
    """Returns the pieces for a value with `product`: one, or one for each offer if the value lists or counts them.

    1. Finds the product that the page is about, in each source that describes it.
    2. Takes the offer at `nth`, or else keeps the offers that the address names.
    3. Where those still differ, takes what the page shows.
    """
    products = parse_products(data)
    sources = main_sources(products, data)
    if spec.product == "name":
        return list(next((source.names for source in sources if source.names), ()))
    page = _Page(data, NumberStyle(spec.decimal, lang), target)
    is_disputed = len({one.number for product in products for one in page.prices(product.offers, lenient=True)}) > 1

    numbered = next((source.offers for source in sources if source.offers), ())
    if spec.nth and not spec.regex:
        if 0 < len(numbered) < spec.nth and not spec.traits.is_tally:
            raise ReadError(
                "not_found", f"`nth` is {spec.nth}, but the product's offers end at {len(numbered)}. Lower it."
            )
        sources = [Source("", (), numbered[spec.nth - 1 : spec.nth])]
    else:
        sources = named_offers(sources, data.address)

    if spec.type in ("list", "count") or (spec.type == "exists" and spec.product != "availability"):
        facts = next(filter(None, (page.facts(source.offers, spec.product) for source in sources)), [])
        return facts if spec.type == "count" else list(dict.fromkeys(facts))
    if spec.product == "availability":
        return _availability(sources, data.shown_availability)
    if spec.product == "currency":
        currencies = list(dict.fromkeys(fact for source in sources for fact in page.facts(source.offers, "currency")))
        price = _choose_price(sources, page, numbered) if len(currencies) > 1 else None
        return [price.currency] if price and price.currency else currencies
    if (price := _choose_price(sources, page, numbered)) is None:
        return []
    if spec.type != "number" or spec.regex:
        return [price.written]
    return [(ChosenPrice if is_disputed else Quantity)(price.number, price.currency)]


class _Page:
    """Reads the prices in a page's data, and says which of them the page shows."""

    def __init__(self, data: ProductData, style: NumberStyle, target: Target) -> None:
        self.target, self._style = target, style
        self._lines = [(list(_shown_amounts(text, style)), size) for text, size in data.shown_prices]
        self._shown = {float(amount.number) for amounts, _ in self._lines for amount in amounts}

    def facts(self, offers: Iterable[Offer], fact: str | None) -> list[Written]:
        """Returns the fact of each offer that has it."""
        if fact == "price":
            return [price.written for price in self.prices(offers)]
        return [found for offer in offers if (found := offer.currency if fact == "currency" else offer.availability)]

    def prices(self, offers: Iterable[Offer], lenient: bool = False) -> list[_Price]:
        """Returns the offers' prices above 0. One with digits that can't be read is an error, unless `lenient`."""
        prices = []
        for offer in offers:
            for written in offer.prices:
                try:
                    prices.append(self._read(written, offer.currency))
                except ReadError as error:
                    if not lenient and re.search(r"\d", str(written)):
                        raise ReadError("ambiguous", error.failure.message) from None
        return [price for price in prices if price.number > 0]

    def most_prominent(self, prices: list[_Price]) -> list[list[_Price]]:
        """Returns those of the prices that the page shows in its largest type, line by line from the heading on."""
        by_number: dict[float, list[_Price]] = {}
        for price in prices:
            by_number.setdefault(price.number, []).append(price)
        lines = []
        for amounts, size in self._lines:
            found = [
                price
                for amount in amounts
                for price in by_number.get(float(amount.number), ())
                if convert(amount, Target(price.currency, stated=True))
            ]
            lines += [(found, size)] if found else []
        largest = max((size for _, size in lines), default=0)
        return [found for found, size in lines if size == largest]

    def _read(self, written: Written, code: str) -> _Price:
        currency = currency_named(code) or currency_named(code.upper()) or ""
        if not isinstance(written, str):
            return _Price(float(exact(written)), currency, written)
        if not self._style.decimal and re.fullmatch(r"\d+\.\d+", written):
            # Product data is meant to have a decimal dot, but some shops write it as their customers would.
            number, grouped = float(exact(float(written))), float(written.replace(".", ""))
            may_be_grouped = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written) and number not in self._shown
            if may_be_grouped and (grouped in self._shown or (currency and decimals_of(currency) == 0)):
                number = grouped
            return _Price(number, currency, written)
        is_bare = currency and re.fullmatch(r"[\d.,]+", written)
        shown = read_shown(f"{written} {currency}" if is_bare else written, self._style)
        return _Price(float(exact(shown.number)), currency or shown.unit.partition("/")[0], written)


def _shown_amounts(line: str, style: NumberStyle) -> Iterable[Shown]:
    """Yields the amounts in a line that could be a current price."""
    text = normalise_digits(normalise(line))
    amounts = join_amounts(text, find_amounts(text, style.lang), style.lang)
    for before, amount in pairwise([None, *amounts]):
        assert amount
        # A bare whole number among words is more likely a count or a model number.
        looks_like_price = amount.rank == Rank.MONEY or (
            not amount.measures and (re.search(r"\D\d\d\Z", amount.digits) or not re.search(r"[^\W\d]", text))
        )
        if looks_like_price and not _NOT_THE_PRICE.search(text[before.end if before else 0 : amount.start]):
            marks = [style.decimal] if style.decimal else [None, ".", ","]
            for mark in marks:
                with suppress(ReadError):
                    yield replace(evaluate(amount, replace(style, decimal=mark)), next_word="")
                    if mark is None:
                        break


def _choose_price(sources: list[Source], page: _Page, numbered: tuple[Offer, ...]) -> _Price | None:
    """Returns the one price of the sources, or None if they have none. `numbered` are the offers that `nth` counts."""
    accounts = [prices for source in sources if (prices := page.prices(source.offers, lenient=True))]
    if not accounts:
        page.prices(offer for source in sources for offer in source.offers)  # raises if one was unreadable
        return None
    if page.target.stated:
        wanted = [[one for one in prices if _is_in(one, page.target)] for prices in accounts]
        accounts = list(filter(None, wanted)) or accounts
    prices = [price for account in accounts for price in account]
    if price := _the_same(prices):
        return price

    if lines := page.most_prominent(prices):
        shown = [price for line in lines for price in line]
        # Variants that are shown side by side are equals, but of sources the one nearest the heading wins.
        numbers = {price.number for price in shown}
        are_variants = any(len(numbers & {one.number for one in account}) > 1 for account in accounts)
        price = _the_same(shown if are_variants else lines[0])
    else:
        in_all = set.intersection(*({one.number for one in account} for account in accounts))
        price = _the_same([one for one in prices if one.number in in_all])
    if price:
        return price

    if all(_the_same(account) for account in accounts):
        listed = ", ".join(dict.fromkeys(f"{show(one.number)} {one.currency}".strip() for one in prices))
        raise ReadError(
            "ambiguous",
            f"The page's product data disagrees with itself ({one_line(listed, 80)}), and the page doesn't show which "
            "is right. Use `select` instead.",
        )
    choices = [(nth, one) for nth, offer in enumerate(numbered[:4], 1) for one in page.prices([offer], lenient=True)]
    listed = ", ".join(f"{nth} for {show(one.number)}" for nth, one in choices)
    raise ReadError(
        "ambiguous",
        f"The page offers several prices. Watch the address of one variant, or pick an offer with `nth`: {listed}.",
    )


def _is_in(price: _Price, target: Target) -> bool:
    return convert(Shown(Fraction(), price.currency), target) is not None


def _the_same(prices: list[_Price]) -> _Price | None:
    """Returns the price if all are one and the same, with its currency if any names it."""
    if len({one.number for one in prices}) != 1:
        return None
    return next((one for one in prices if one.currency), prices[0])


def _availability(sources: list[Source], shown: str) -> list[Written]:
    answers = []
    for source in sources:
        names = [offer.availability for offer in source.offers if offer.availability]
        if source.is_undecided and len(set(names)) > 1:
            raise ReadError(
                "ambiguous",
                f"The offers differ ({one_line(', '.join(names[:8]), 80)}), and the data doesn't say which of them "
                "this address is for. Pick one with `nth`, or use `select`.",
            )
        answers += [(source, best_availability(names))] if names else []
    if len({name in SOLD_OUT for _, name in answers}) < 2:
        return [name for _, name in answers[:1]]
    # The page, and a source with one offer, speak only of the variant that happens to be selected.
    for source, name in answers:
        if name in IN_STOCK and any(offer.availability in SOLD_OUT for offer in source.offers):
            return [name]
    if shown:
        return [next(name for _, name in answers if (name in SOLD_OUT) == (shown in SOLD_OUT))]
    listed = ", ".join(dict.fromkeys(f"{name} in {source.format}" for source, name in answers))
    raise ReadError(
        "ambiguous",
        f"The page's product data disagrees with itself ({listed}), and the page doesn't show which is right. "
        "Use `select` instead.",
    )
