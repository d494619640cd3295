"""Telling numbers from other text."""

import pytest

from browserwatch.engines.browser.survey.numbers import is_amount, is_bare_number


@pytest.mark.parametrize("text", ["389", "€389", "1.299,00 €", "CHF 1'200", "12 left", "Stock: 12", "-4.5%", "1.2k"])
def test_amounts(text):
    assert is_amount(text)


@pytest.mark.parametrize("text", ["In stock", "RTX 4090", "X100", "2.7.1", "12:30", "2027-01-02", "007", "3 of 10"])
def test_texts(text):
    assert not is_amount(text)


def test_a_figure_has_no_words_but_a_unit_unless_it_is_money():
    assert all(map(is_bare_number, ["389", "CHF 1'200", "-4.5%", "1.2k", "21 °C", "12 kWh", "Total: $4"]))
    assert not any(map(is_bare_number, ["In stock: 2 left", "Stock: 12", "3 new", "2点", "2.7.1"]))
