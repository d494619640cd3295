from decimal import Decimal

import pytest
from babel.numbers import format_compact_decimal, format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from browserwatch.extract.numbers import Style, read_number
from browserwatch.model.errors import ReadError
from browserwatch.model.text import normalise

LOCALES = """en en-IN en-ZA de de-AT fr es es-MX it pt pt-PT nl sv nb da fi pl cs hu ro ru uk tr el
ja zh ko hi ar fa he th vi id bn"""
locales = st.sampled_from(LOCALES.split())
amounts = st.decimals(-(10**9), 10**9, places=2)


def read(text, lang="en", **style):
    try:
        return read_number(normalise(text), Style(lang=lang, **style))
    except ReadError as error:
        return error.failure.reason


@pytest.mark.parametrize(
    ("text", "lang", "number"),
    [
        ("$0", "en", 0),
        ("$.99", "en", 0.99),
        ("Rs.499", "en", 499),
        ("Rs. 1,23,456.50", "en", 123456.5),
        ("R$ 1.299,90", "pt", 1299.9),
        ("1 299 zł", "pl", 1299),
        ("1.299,- kr.", "da", 1299),
        ("CHF-1’234’567.50", "de-CH", -1234567.5),
        ("Fr. 49.–", "de-CH", 49),
        ("24€95", "fr", 24.95),
        ("$24⁹⁵", "en", 24.95),
        ("€ -8,50", "nl", -8.5),
        ("$-8.50", "en", -8.5),
        ("–8.5", "en", -8.5),
        ("− 8,5 °C", "de", -8.5),
        ("気温-3度", "ja", -3),
        ("($1,200.00)", "en", -1200),
        ("Kettle ($8.50)", "en", 8.5),
        ("(123)", "en", 123),
        ("Kettle – $8.50", "en", 8.5),
        ("Kettle-$8.50", "en", 8.5),
        ("+4.2%", "en", 4.2),
        ("COVID-19 cases: 240", "en", 240),
        ("X100 costs 250", "en", 250),
        ("4K TV $300", "en", 300),
        ("2 for 5 €", "en", 5),
        ("5 € 3 left", "en", 5),
        ("Only 3 left.", "en", 3),
        ("$5, was $5", "en", 5),
        ("$1.2M", "en", 1_200_000),
        ("£3.5m", "en", 3_500_000),
        ("$2 billion", "en", 2e9),
        ("1,5 Mio. €", "de", 1_500_000),
        ("1,2 Billionen", "de", 1.2e12),
        ("3,4 mil", "es", 3400),
        ("2 mil millones", "es", 2e9),
        ("1.2万", "zh", 12_000),
        ("₹2.5 lakh", "en", 250_000),
        ("12 m", "en", 12),
        ("1.8m", "en", 1.8),
        ("512 B", "en", 512),
        ("2700 K", "en", 2700),
        ("5 MB", "en", 5),
        ("3 kg", "en", 3),
        ("10 min", "en", 10),
        ("85 m²", "en", 85),
        ("1.5e3", "en", 1500),
        ("1,659 €", "de", 1.659),
        ("$1,299", "", 1299),
        ("12,5", "en", 12.5),
        ("١٬٢٣٤٫٥", "ar", 1234.5),
        ("１，２３４円", "ja", 1234),
        ("12345678901234567891", "en", 12345678901234567891),
    ],
)
def test_read(text, lang, number):
    assert read(text, lang) == number


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("$10-20", "en"),
        ("10–20 €", "de"),
        ("from 10 to 20 €", "en"),
        ("4.5 out of 5", "en"),
        ("3/10", "en"),
        ("10:30", "en"),
        ("2030-01-31", "en"),
        ("1½", "en"),
        ("11B", "en"),
        ("3 t", "da"),
        ("- 8,50 €", "de"),
        ("8,50-", "de"),
        ("$5 100 sold", "en"),
        ("1.299", ""),
        ("1,299 €", "not a language"),
    ],
)
def test_ambiguous(text, lang):
    assert read(text, lang) == "ambiguous"


@pytest.mark.parametrize("text", ["", "Free", "31.01.2030", "1.2.3", "1,23.4.5", "1e999", "½"])
def test_not_a_number(text):
    assert read(text) == "not_a_number"


def test_a_stated_decimal_mark_is_held_to():
    assert [read("1.299", decimal=","), read("1,299", decimal=","), read("1.5", decimal=",")] == [
        1299,
        1.299,
        "not_a_number",
    ]


def test_an_attribute_on_a_german_page_may_be_written_either_way():
    assert read("7.125", "de", maybe_for_programs=True) == "ambiguous"


@settings(max_examples=400)
@given(st.decimals(-(10**9), 10**9, places=3), locales, st.sampled_from(["latn", "default"]))
def test_any_locales_numbers_read_back(number, lang, digits):
    assert read(format_decimal(number, locale=lang.replace("-", "_"), numbering_system=digits), lang) == float(number)


@settings(max_examples=400)
@given(amounts, locales, st.sampled_from(["USD", "EUR", "CHF", "BRL", "SEK", "PLN", "INR"]))
def test_any_locales_prices_read_back(amount, lang, currency):
    assert read(format_currency(amount, currency, locale=lang.replace("-", "_")), lang) == float(amount)


@settings(max_examples=300)
@given(st.integers(11, 99), st.integers(2, 9), locales, st.sampled_from(["short", "long"]))
def test_abbreviated_numbers_are_right_or_refused(digits, zeros, lang, length):
    number = Decimal(digits).scaleb(zeros)
    written = format_compact_decimal(number, format_type=length, locale=lang.replace("-", "_"), fraction_digits=1)
    assert read(written, lang) in (number, "ambiguous"), written


@settings(max_examples=500)
@given(st.text("0123456789.,' -−$€kMe٫²½()\n%a", max_size=14), locales)
def test_any_text_gives_a_number_or_a_reason(text, lang):
    outcome = read(text, lang)
    assert isinstance(outcome, int | float) or outcome in ("ambiguous", "not_a_number")
