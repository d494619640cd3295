"""Decides what the one separator in a number such as `1.299` is: a decimal mark, or a thousands separator."""

from browserwatch.extract import locales
from browserwatch.model.currencies import decimals_of, usual_code


def is_decimal_mark(whole: str, separator: str, fraction: str, currency: str, lang: str) -> bool | None:
    """Returns None if both readings remain. `fraction` has three digits, and `currency` may be empty.

    The currency's number of decimals comes first, since many shops declare a language whose style they don't follow.
    """
    decimal = locales.separators(lang).decimal
    by_language = None if decimal is None else separator == decimal
    if not currency or (decimals := decimals_of(currency)) > 3:
        return by_language
    at_home = separator == locales.home_decimal_mark(usual_code(currency))
    if decimals == 3:
        return separator == "." or at_home or bool(by_language)
    if decimals == 0 or by_language is False:
        return False

    # The currency has cents, yet fuel, shares and exchange rates are quoted in tenths of them.
    is_small, is_round = len(whole) == 1, fraction.endswith(("00", "990"))
    if not at_home:
        # Ireland and Malta write euros with a dot.
        return None if currency == "EUR" and by_language and is_small and not is_round else False
    if by_language is None and separator == ",":
        return None if is_small and not is_round else False
    if is_small:
        return None if is_round else True
    # Shares and metals are quoted like $23.500 too.
    return False if is_round and usual_code(currency) not in ("USD", "GBP", "EUR") else None
