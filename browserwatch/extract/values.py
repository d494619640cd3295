"""Turns what was found on a page into typed values: applies `ignore`, then `json` and `regex`, then `type`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, assert_never

from browserwatch.extract.conversion import SharedUnits, Target, as_shown, in_unit
from browserwatch.extract.numbers import NumberStyle, read_number
from browserwatch.extract.products import product_facts
from browserwatch.extract.structured_data import ProductData
from browserwatch.model import limits, patterns
from browserwatch.model.errors import ReadError, Unmatched
from browserwatch.model.monitor import IgnoredPattern, Monitor
from browserwatch.model.text import counted, normalise, one_line
from browserwatch.model.units import ChosenPrice, Quantity, Units, unit_of
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Scalar, Value, Values, show

Ignored = Sequence[str | IgnoredPattern]
# Text, or a number that arrived as one (from JSON or XPath) and needs no reading.
Piece = str | int | float

_EXCUSED_BY_OPTIONAL = ("not_found", "empty", "not_a_number")


@dataclass(frozen=True, slots=True)
class Matches:
    """What one value's selector matched: one piece for each node that is visible and not excluded."""

    pieces: list[Piece] = field(default_factory=list)
    rows: list[tuple[str, "Matches"]] = field(default_factory=list)
    product: ProductData | None = None
    lang: str = ""
    # For messages: how many matching nodes didn't count, and why.
    hidden: int = 0
    excluded: int = 0
    struck: bool = False


def extract_values(monitor: Monitor, found: dict[str, Matches], units: dict[str, Units]) -> Values:
    """Returns all of a monitor's values, or raises a ReadError that names the first one that fails.

    `units` holds the baseline's units, by value name.
    """
    values: Values = {}
    for name, spec in monitor.values.items():
        matches = found[name]
        if not matches.lang and monitor.locale:
            matches = replace(matches, lang=monitor.locale)
        if matches.product and monitor.steps:
            # A step may choose a variant. Without steps, a new address is only the shop's default choice.
            matches = replace(matches, product=replace(matches.product, address=matches.product.current_address))
        try:
            values[name] = extract(spec, monitor.ignore, matches, units.get(name))
        except ReadError as error:
            whole_page = list(monitor.values) == ["text"] and not spec.select
            prefix = "" if whole_page else f"Value `{name}`: "
            failure = replace(error.failure, message=prefix + error.failure.message)
            raise ReadError.of(replace(failure, value=name) if isinstance(failure, Unmatched) else failure) from None
    return values


def extract(spec: ValueSpec, ignore: Ignored, found: Matches, units: Units | None = None) -> Value:
    """Returns one value, or raises a ReadError. An `optional` value that is absent is None or empty."""
    if spec.rows:
        return _extract_rows(spec, ignore, found, units or {})
    target = Target(spec.unit, stated=True) if spec.unit else Target((units or {}).get("", ""))
    try:
        return _convert_to_type(spec, _select_pieces(spec, ignore, found, target), found, target)
    except ReadError as error:
        if spec.optional and error.failure.reason in _EXCUSED_BY_OPTIONAL:
            return [] if spec.type == "list" else None
        raise


def _extract_rows(spec: ValueSpec, ignore: Ignored, found: Matches, units: Units) -> Value:
    shared_units = SharedUnits(units.values())
    table: dict[str, Scalar] = {}
    cell_spec = spec.model_copy(update={"rows": None})
    for raw_key, cells in found.rows:
        if not (key := remove_ignored(raw_key, ignore).replace("\n", " ")):
            continue
        try:
            entry = extract(cell_spec, ignore, replace(cells, lang=cells.lang or found.lang), {"": units.get(key, "")})
        except ReadError as error:
            message = f"In row {one_line(key, 40)!r}: {error.failure.message}"
            raise ReadError.of(replace(error.failure, message=message)) from None
        assert not isinstance(entry, list | dict)
        if isinstance(entry, Quantity) and not spec.unit and key not in units:
            entry = shared_units.convert(entry)
        if table.setdefault(key, entry) != entry:
            raise ReadError(
                "ambiguous", f"Two different rows have the key {one_line(key, 40)!r}. Choose a `key` that is unique."
            )
    if table or spec.optional:
        return table
    if found.rows:
        raise ReadError(
            "not_found",
            f"{spec.rows!r} matched {counted(len(found.rows), 'row')}, but the key {spec.key!r} matched in none. "
            "Write `key` relative to a row.",
        )
    raise no_match_error(str(spec.rows), found)


def _select_pieces(spec: ValueSpec, ignore: Ignored, found: Matches, target: Target) -> list[Piece]:
    """Returns the pieces that remain after `json`, `ignore`, `regex` and `nth`."""
    pieces = product_facts(found.product, spec, found.lang, target) if spec.product and found.product else found.pieces
    if not pieces and not spec.traits.is_tally:
        if spec.product:
            raise ReadError(
                "not_found",
                f"The page's JSON-LD, microdata and Open Graph give no {spec.product} for this product or variant. "
                "Use `select` instead, or set `optional: true` if that is normal.",
            )
        raise no_match_error(spec.select or "body", found, spec.attribute)
    if spec.json_path:
        # Tidying white space first would break some JSON, so the strings are cleaned as they come out.
        pieces = [item for piece in pieces for item in _from_json(spec, str(piece), ignore)]
    pieces = [remove_ignored(piece, ignore) if isinstance(piece, str) else piece for piece in pieces]
    if spec.regex:
        pieces = _from_regex(spec, "\n".join(map(show, pieces)))
    if len(pieces) > limits.ROWS:
        raise ReadError("too_large", f"There are over {limits.ROWS:,} matches. Narrow the value.")
    # With `product`, it counted offers.
    if spec.nth and (spec.regex or spec.product in (None, "name")):
        if len(pieces) < spec.nth and not spec.traits.is_tally:
            raise ReadError("not_found", f"`nth` is {spec.nth}, but only {len(pieces)} matched. Lower `nth`.")
        return pieces[spec.nth - 1 : spec.nth]
    if spec.product and len(pieces) > 1 and spec.type == "text":
        shown = one_line(", ".join(map(show, pieces)), 80)
        raise ReadError("ambiguous", f"The page offers several ({shown}). Pick one with `nth`, or use `type: list`.")
    return pieces


def remove_ignored(text: str, ignore: Ignored) -> str:
    text = normalise(text)
    for unwanted in ignore:
        if isinstance(unwanted, IgnoredPattern):
            text = patterns.remove(unwanted.regex, text)
        elif words := normalise(unwanted).split():
            text = re.sub(r"\s".join(map(re.escape, words)), "", text)
    return normalise(text) if ignore else text


def _from_json(spec: ValueSpec, text: str, ignore: Ignored) -> list[Piece]:
    assert spec.json_path
    try:
        found = patterns.json_matches(spec.json_path, _parse_json(text, ignore))
        is_array = len(found) == 1 and isinstance(found[0], list) and spec.type in ("list", "count")
        items = [item for item in (found[0] if is_array else found) if item is not None]
        pieces = [_json_piece(item) for item in items if item is not False or spec.type != "exists"]
    except RecursionError:
        raise ReadError("too_large", "The JSON is nested too deeply. Use `regex` on it instead.") from None
    if not pieces and not is_array and not spec.traits.is_tally:
        outcome = "is null" if found else "matched nothing"
        raise ReadError(
            "not_found",
            f"{spec.json_path} {outcome} in {one_line(text, 80)!r}. Check the path, or set `optional: true`.",
        )
    return pieces


def _parse_json(text: str, ignore: Ignored) -> Any:
    """Parses the text as JSON. If that fails, tries again after `ignore` has removed what wraps it."""
    for candidate in (text, remove_ignored(text, ignore)) if ignore else (text,):
        try:
            return json.loads(candidate, strict=False)
        except ValueError:
            continue
    # Not `not_found`, which `optional` would excuse: an error page in place of JSON is no absent value.
    raise ReadError("unsupported", f"{one_line(text, 80)!r} is not JSON. Point `url` or `select` at JSON.")


def _json_piece(item: Any) -> Piece:
    if isinstance(item, str | int | float) and not isinstance(item, bool):
        return item
    return json.dumps(item, ensure_ascii=False, sort_keys=True, indent=1 if isinstance(item, dict | list) else None)


def _from_regex(spec: ValueSpec, text: str) -> list[Piece]:
    assert spec.regex
    wants_all = spec.type in ("list", "count", "number")
    found = patterns.matches(spec.regex, text, spec.nth or (limits.ROWS + 1 if wants_all else 1))
    if not found and not spec.traits.is_tally:
        raise ReadError(
            "not_found" if text else "empty",
            f"The regex {spec.regex!r} matched nothing in {one_line(text, 80)!r}. "
            "Check it against the text, or set `optional: true`.",
        )
    if spec.group is not None:
        return [(match[spec.group] or "").strip() for match in found]
    # With alternatives, such as (\d+) left|(sold out), the first group that took part.
    return [next((group for group in match.groups() if group is not None), match[0]).strip() for match in found]


def _convert_to_type(spec: ValueSpec, pieces: list[Piece], found: Matches, target: Target) -> Value:
    if spec.type == "count":
        return len(pieces)
    if spec.type == "exists":
        return bool(pieces)
    filled = [piece for piece in pieces if piece != ""]
    if not filled and (pieces or spec.type != "list"):
        if found.struck:
            raise ReadError("not_a_number", "Its only amount is struck through. Set `hidden: true` to read that.")
        if spec.select:
            raise ReadError(
                "empty",
                f"{spec.select!r} matched {counted(len(pieces), 'node')} with no text. "
                "Read an `attribute`, or set `optional: true`.",
            )
        raise ReadError("empty", "There is no text to read. If it is in an iframe, name that in `frame`.")
    if spec.type == "list":
        return [show(piece).replace("\n", " ") for piece in filled]
    if spec.type == "text":
        return "\n".join(map(show, filled))
    if spec.type == "number":
        return _single_number(spec, pieces, found.lang, target)
    assert_never(spec.type)


def _single_number(spec: ValueSpec, pieces: list[Piece], lang: str, target: Target) -> int | float:
    """Returns the number that all the pieces agree on, in the target's unit or else in that of the first."""
    numbers, missing = dict[Piece, int | float](), None
    for piece in dict.fromkeys(piece for piece in pieces if piece != ""):
        if not isinstance(piece, str):
            number = in_unit(show(piece), as_shown(piece), target)
            numbers[piece] = ChosenPrice(number, unit_of(number)) if isinstance(piece, ChosenPrice) else number
            continue
        # Product data is meant to be written with a dot, but some shops write it as their customers would.
        decimal = spec.decimal or ("." if spec.product and re.fullmatch(r"\d+\.\d+", piece) else None)
        try:
            numbers[piece] = read_number(
                piece, NumberStyle(decimal, lang, bool(spec.attribute or spec.json_path)), target
            )
        except ReadError as error:
            if any(map(str.isdecimal, piece)):
                # Digits that make no number are not an absent number, whatever `optional` says.
                reason = "ambiguous" if spec.optional and error.failure.reason != "unit" else error.failure.reason
                raise ReadError(reason, error.failure.message) from None
            missing = error
    shared_units = SharedUnits(())
    numbers = {piece: shared_units.convert(number) for piece, number in numbers.items()}
    candidates = list(dict.fromkeys(numbers.values()))
    if len(candidates) > 1:
        in_order = [numbers.get(piece) for piece in pieces]
        shown = ", ".join(f"{in_order.index(number) + 1} for {show(number)}" for number in candidates[:4])
        raise ReadError(
            "ambiguous",
            f"{spec.regex or spec.json_path or spec.select or 'The product data'} gave {len(pieces)} matches "
            f"with different numbers. Pick one with `nth`: {shown}.",
        )
    if not candidates:
        assert missing
        raise missing
    return next(filter(unit_of, numbers.values()), candidates[0])


def no_match_error(selector: str, found: Matches, attribute: str | None = None) -> ReadError:
    """Returns the error for a selector with no usable match, saying what became of any nodes that it did match."""
    if found.hidden:
        seen = f"matched {counted(found.hidden, 'node')}, all hidden. Reveal one with `steps`, or set `hidden: true`"
    elif found.excluded:
        seen = f"matched {counted(found.excluded, 'node')}, all inside `exclude`. Narrow the exclusion"
    else:
        having = f" with the attribute {attribute!r}" if attribute else ""
        seen = f"matched 0 nodes{having}. Compare it with a screenshot of the page, or set `optional: true`"
        return ReadError.of(Unmatched("not_found", f"{selector!r} {seen}.", selector))
    return ReadError("not_found", f"{selector!r} {seen}.")
