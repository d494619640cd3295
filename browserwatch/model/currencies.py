"""The marks that stand for currencies. A currency is named by its ISO code, or by a mark that several share."""

from functools import cache

# The first code of each is what the mark means when nothing says otherwise.
SHARED_MARKS = {
    mark: tuple(codes.split())
    for mark, codes in {
        "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP CUP BRL BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD "
        "SBD SRD TTD XCD",
        "£": "GBP EGP FKP GIP LBP SHP SSP SYP",
        "¥": "JPY CNY",
        "元": "CNY TWD HKD JPY",
        "kr": "SEK NOK DKK ISK",
        "Rs": "INR PKR LKR NPR MUR SCR",
        "lei": "RON MDL",
        "руб": "RUB BYN",
        "ريال": "SAR QAR OMR YER IRR",
        "درهم": "AED MAD",
        "peso": "MXN ARS CLP COP UYU DOP CUP PHP",
    }.items()
}
# Money that has no ISO code, with its number of decimals. The toman is ten Iranian rials.
_UNOFFICIAL = {"BTC": 8, "ETH": 8, "USDT": 8, "IRT": 0}
# Marks that shops write whatever language their page declares. The locale data has the rest.
_SPELLINGS = {
    "$": "$ ＄ dollar dollars",
    "£": "£ ￡ ₤ pound pounds",
    "¥": "¥ ￥",
    "元": "元",
    "kr": "kr kronor kroner",
    "Rs": "rs ₨ rupee rupees",
    "lei": "lei",
    "руб": "руб р рубль рубля рублей",
    "ريال": "ريال",
    "درهم": "درهم",
    "peso": "peso pesos",
    "AED": "د.إ dhs",
    "AMD": "֏ դր",
    "AUD": "a$ au$",
    "AZN": "₼",
    "BDT": "৳ tk",
    "BGN": "лв",
    "BHD": "د.ب",
    "BRL": "r$ reais",
    "BTC": "₿",
    "CAD": "c$ ca$ can$ cdn$",
    "CHF": "chf fr sfr",
    "CNY": "cn¥ rmb yuan",
    "CRC": "₡",
    "CZK": "kč",
    "EGP": "e£ ج.م جنيه",
    "EUR": "€ eur euro euros евро",
    "GBP": "gbp",
    "GEL": "₾",
    "HKD": "hk$",
    "HUF": "forint",
    "IDR": "rp rupiah",
    "ILS": "₪ nis",
    "INR": "₹ र रु",
    "IQD": "د.ع",
    "IRR": "ریال ﷼",
    "IRT": "تومان toman",
    "JOD": "د.أ",
    "JPY": "円 jp¥ yen",
    "KES": "ksh kshs",
    "KRW": "₩ ￦ 원",
    "KWD": "kd د.ك",
    "KZT": "₸ тг тенге",
    "MNT": "₮",
    "MXN": "mx$",
    "MYR": "rm",
    "NGN": "₦",
    "NZD": "nz$",
    "OMR": "ر.ع",
    "PEN": "s/",
    "PHP": "₱",
    "PLN": "zł zl",
    "PYG": "₲",
    "QAR": "ر.ق",
    "RSD": "din дин",
    "RUB": "₽",
    "SAR": "ر.س",
    "SGD": "s$ sg$",
    "THB": "฿ บาท baht",
    "TND": "dt د.ت",
    "TOP": "t$",
    "TRY": "₺ tl",
    "TWD": "nt$",
    "UAH": "₴ грн",
    "USD": "us$ u$s usd",
    "UZS": "сум so'm soʻm",
    "VND": "₫ đ vnđ vnd",
}
_BY_SPELLING = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# In lower case these are other words: ft is feet.
_BY_EXACT_SPELLING = {"Ft": "HUF", "FT": "HUF"}


def currency_named(mark: str) -> str | None:
    """Returns the currency that a sign, word or code stands for, or None if it stands for none."""
    if known := _BY_EXACT_SPELLING.get(mark) or _BY_SPELLING.get(mark.lower()):
        return known
    return mark if len(mark) >= 3 and mark.isupper() and (mark in _UNOFFICIAL or mark in _iso_codes()) else None


def usual_code(currency: str) -> str:
    """Returns the code itself, or the code that a shared mark usually means."""
    return SHARED_MARKS.get(currency, (currency,))[0]


def decimals_of(currency: str) -> int:
    """Returns how many decimals prices in the currency have."""
    from babel.numbers import get_currency_precision

    code = usual_code(currency)
    return _UNOFFICIAL[code] if code in _UNOFFICIAL else get_currency_precision(code)


@cache
def _iso_codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())
