"""The names that schema.org has for a product's availability."""

_AVAILABILITIES = (
    "BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock "
    "PreOrder PreSale Reserved SoldOut"
)
_AVAILABILITY = {name.lower(): name for name in _AVAILABILITIES.split()} | {"oos": "OutOfStock"}


def availability_name(written: str) -> str:
    """Returns schema.org's spelling of an availability, or the local name of `written` if it has none."""
    word = local_name(written.strip())
    return _AVAILABILITY.get("".join(filter(str.isalpha, word.lower())), word)


def must_name_an_availability(kind: str, operand: str) -> None:
    """Refuses a condition that uses the page's wording, such as "In stock", since the value is schema.org's word."""
    name = availability_name(operand)
    if kind == "equals" and name not in _AVAILABILITY.values():
        raise ValueError(f"{operand!r} is not an availability. Use one of: {', '.join(_AVAILABILITIES.split())}.")
    if (kind == "equals" and name != operand) or (
        kind in ("contains", "lacks") and operand.lower() not in name.lower()
    ):
        raise ValueError(f"Product data calls {operand!r} {name}. Write {{{kind}: {name}}}.")


def local_name(term: str) -> str:
    """Returns a term without its namespace: `InStock` for `https://schema.org/InStock` or `schema:InStock`."""
    return term.rstrip("/").rpartition("/")[2].rpartition(":")[2]
