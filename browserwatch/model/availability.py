"""The names that schema.org has for a product's availability."""

_AVAILABILITIES = (
    "BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock "
    "PreOrder PreSale Reserved SoldOut"
)
_AVAILABILITY = {name.lower(): name for name in _AVAILABILITIES.split()} | {"oos": "OutOfStock"}


def availability_name(written: str) -> str:
    """Returns schema.org's spelling of an availability, or the last word of `written` if it has none."""
    word = last_word(written.strip())
    return _AVAILABILITY.get("".join(filter(str.isalpha, word.lower())), word)


def must_name_an_availability(kind: str, operand: str) -> None:
    """Refuses a condition that is worded as the page is, since it would never see those words."""
    name = availability_name(operand)
    if kind == "equals" and name not in _AVAILABILITY.values():
        raise ValueError(f"{operand!r} is not an availability. Use one of: {', '.join(_AVAILABILITIES.split())}.")
    if (kind == "equals" and name != operand) or (
        kind in ("contains", "lacks") and operand.lower() not in name.lower()
    ):
        raise ValueError(f"Product data calls {operand!r} {name}. Write {{{kind}: {name}}}.")


def last_word(address: str) -> str:
    return address.rstrip("/").rpartition("/")[2].rpartition(":")[2]
