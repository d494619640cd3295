"""Finds the dates in a text. Whatever the text and its language leave open is an error, and is never guessed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import regex

from browserwatch.extract.date_patterns import date_patterns
from browserwatch.extract.date_words import date_words, fold, plain
from browserwatch.extract.times_of_day import moment_on
from browserwatch.model.errors import ReadError
from browserwatch.model.text import one_line

# A date with no year and no weekday is believed if it falls within these days of today.
_NEAR_DAYS = range(-31, 184)
# A year in two digits is believed within these years of today.
_NEAR_YEARS = range(-40, 21)
_YEARS = range(1900, 2200)
_BUDDHIST_ERA = 543
# How far from a date its weekday, time or year is looked for.
_CONTEXT = 60
_YEAR = regex.compile(r"(?<![\d.:])(?:19|20)\d\d(?!\d)")
_RANGE_BEFORE = regex.compile(
    r"(?r)(?<![\d:./-])(?<!\p{L}\.? ?\d*:)\d\d?(?:\.|st|nd|rd|th)? ?(?:-|to|bis|au|al|&|and) ?"
)
_RANGE_AFTER = regex.compile(r"(?: ?(?:-|to|&|and) ?| )\d\d?(?![\d:.h時时点시]| ?(?:[ap]\.?m|uhr|h)\b)")
_DOTTED_TIME = regex.compile(r"(?<=\d{4}[^\d\n]{1,6})[012]?\d\.[0-5]\d\.[0-5]\d(?!\d)")
_STANDS_ALONE = regex.compile(r"(?<=(?:^|[\n:]) ?)[^\n]*")
_LIKE_A_DATE = regex.compile(r"\b(?:\d\d?\.? (?:de )?\p{L}{3,12}\.?(?: de)?|\p{L}{3,12}\.? \d\d?),? (?:19|20)\d\d\b")


@dataclass(frozen=True, slots=True)
class DateStyle:
    """What is known about a page's dates, apart from their text."""

    # The present, in the monitor's time zone.
    now: datetime
    lang: str = ""
    # The value's `date_order` and `tense`.
    order: str | None = None
    tense: str | None = None


def find_dates(text: str, style: DateStyle) -> list[str]:
    """Returns each date in the text in ISO 8601, with its time if it has one. Raises ReadError if one is unclear."""
    text = plain(text).strip()
    if regex.fullmatch(r"[1-9]\d{9}(\d{3}|\.\d+)?", text):  # Unix time, in seconds or milliseconds
        return [datetime.fromtimestamp(int(text[:10]), style.now.tzinfo).isoformat()]
    if basic := regex.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)(Z?))?", text):
        text = "{}-{}-{}".format(*basic.groups()) + ("T{}:{}:{}{}".format(*basic.groups()[3:]) if basic[4] else "")
    return list(_Finder(text, style).dates())


class _Finder:
    def __init__(self, text: str, style: DateStyle) -> None:
        self._text, self._folded, self._style = text, fold(text), style
        self._words, self._patterns = date_words(style.lang), date_patterns(style.lang)
        self._today = style.now.date()

    def dates(self) -> Iterator[str]:
        """Yields the dates in the text's order.

        1. Find what may be a date. Of matches that overlap, the longest is kept.
        2. Give each the weekday and the times that stand beside it.
        3. Drop what is likely an ordinary word or number, such as "today" in a sentence.
        4. Work out the one day that each can be.
        """
        found, folded, used_up_to = self._longest_matches(), self._folded, 0
        explicit = [one for one in found if not (_part(one, "away") or _part(one, "weekday"))]
        claimed = self._weekdays_of(explicit)
        taken = {weekday.start("weekday") for weekday in claimed.values()}
        found = [one for one in found if not (_part(one, "weekday") and one.start() in taken)]
        for index, match in enumerate(found):
            if match.start() < used_up_to:
                continue
            weekday = claimed.get(match.start())
            start = min(match.start(), weekday.start()) if weekday else match.start()
            end = max(match.end(), weekday.end()) if weekday else match.end()
            following = found[index + 1] if index + 1 < len(found) else None
            times = self._times(start, end, used_up_to, following)
            if not self._is_a_date(match, bool(weekday or times), bool(explicit)):
                continue
            used_up_to = max([end, *(time.end() for time in times)])
            try:
                day = self._day(match, self._words.weekdays[weekday["weekday"]] if weekday else None)
                zone = self._style.now.tzinfo
                assert zone
                moments = [moment_on(day, time, self._text, self._words, zone) for time in times]
            except ValueError as problem:
                raise ReadError("ambiguous", f"{one_line(self._text[start:used_up_to], 60)!r} {problem}.") from None
            yield from [one.isoformat() for one in moments] or [day.isoformat()]
        if not used_up_to and (unread := _LIKE_A_DATE.search(folded)):
            shown = self._text[unread.start() : unread.end()]
            raise ReadError(
                "ambiguous", f"{shown!r} is no date in the page's language. If the page names none, set `locale`."
            )

    def _longest_matches(self) -> list[regex.Match[str]]:
        matches = [one for pattern in self._patterns.dates for one in pattern.finditer(self._folded, overlapped=True)]
        if self._words.writes_times_with_a_dot:
            matches = [one for one in matches if not _DOTTED_TIME.match(self._folded, one.start())]
        covered, kept = bytearray(len(self._folded)), []
        for match in sorted(matches, key=lambda one: (not _part(one, "year"), one.start() - one.end(), one.start())):
            if not any(covered[match.start() : match.end()]):
                covered[match.start() : match.end()] = b"\1" * len(match[0])
                kept.append(match)
        return sorted(kept, key=lambda one: one.start())

    def _weekdays_of(self, matches: list[regex.Match[str]]) -> dict[int, regex.Match[str]]:
        """Returns the weekday beside each date, by the date's position. One between two dates goes with the second."""
        claimed: dict[int, regex.Match[str]] = {}
        taken, patterns = set[int](), self._patterns
        ends = [0, *(match.end() for match in matches)]
        for match, floor in zip(matches, ends, strict=False):
            floor = max(floor, match.start() - _CONTEXT)
            weekday = patterns.weekday_before.match(self._folded, floor, match.start())
            is_last_ones = floor and not claimed and weekday and "\n" in weekday[0]
            if weekday and not is_last_ones:
                claimed[match.start()] = weekday
                taken.add(weekday.start("weekday"))
        for match in matches:
            weekday = patterns.weekday_after.match(self._folded, match.end())
            if weekday and match.start() not in claimed and weekday.start("weekday") not in taken:
                claimed[match.start()] = weekday
        return claimed

    def _times(self, start: int, end: int, floor: int, following: regex.Match[str] | None) -> list[regex.Match[str]]:
        """Returns the times that follow a date, or else the one before it."""
        times, patterns = [], self._patterns
        is_next_a_date = following and not _part(following, "weekday")
        limit = following.start() if following and is_next_a_date else len(self._folded)
        time = patterns.time_after.match(self._folded, end, limit)
        while time:
            times.append(time)
            time = patterns.next_time.match(self._folded, time.end(), limit)
        before = None if times else patterns.time_before.search(self._folded, max(floor, start - _CONTEXT), start)
        return [before] if before else times

    def _is_a_date(self, match: regex.Match[str], has_weekday_or_time: bool, among_explicit: bool) -> bool:
        rest = _STANDS_ALONE.match(self._folded, match.start(), match.end() + 2)
        is_alone = bool(rest and rest[0].rstrip(" .!") == match[0].rstrip("."))
        if away := _part(match, "away"):
            # "No slots today" names no slot.
            return has_weekday_or_time or is_alone or not (among_explicit or self._words.days_away[away] == 0)
        if _part(match, "weekday"):
            return not among_explicit and (has_weekday_or_time or is_alone)
        if digits := _part(match, "digits"):
            numbers = regex.findall(r"\d+", digits)
            if len(numbers) == 2:  # such as 3/4, 24/7, or 1.5 at the end of a sentence
                return has_weekday_or_time or is_alone or bool(regex.fullmatch(r"\d\d\.\d\d\.", digits))
            if "." in digits and len(numbers[2]) <= 2 and (self._style.order or self._words.order) == "MDY":
                return self._style.order is not None  # Americans write versions with dots, and dates with slashes
            return len(numbers[2]) > 1 or len(numbers[0]) == 2
        is_the_verb = _part(match, "name") == "may" and self._text[match.start("name")] == "m"
        return not is_the_verb or bool(_part(match, "year")) or has_weekday_or_time or is_alone

    def _day(self, match: regex.Match[str], weekday: int | None) -> date:
        """Returns the one day that a match can be, or raises ValueError with the reason."""
        if away := _part(match, "away"):
            return self._today + timedelta(days=self._words.days_away[away])
        if name := _part(match, "weekday"):
            return self._nearest_weekday(self._words.weekdays[name])
        readings = self._readings(match)
        has_year = bool(readings[0][0])
        self._refuse_part_of_a_range(match, has_year)
        days = {day for reading in readings for day in self._days_for(*reading)}
        if not days:
            raise ValueError("is not a day in the calendar. Narrow the value with `select` or `regex`")
        if weekday is not None and not (days := {day for day in days if day.weekday() == weekday}):
            raise ValueError("names a weekday that doesn't fit its date. Leave the weekday out with `regex`")
        if len({(day.month, day.day) for day in days}) > 1 or (has_year and len(days) > 1):
            raise ValueError("can be read in more than one order. Set `date_order` to DMY, MDY or YMD")
        return min(days) if has_year or weekday is not None else self._in_likely_year(days)

    def _readings(self, match: regex.Match[str]) -> list[tuple[str, int, int]]:
        """Returns each year, month and day that a match may mean. The year is as written, and may be empty."""
        if not (digits := _part(match, "digits")):
            month = self._words.months[name] if (name := _part(match, "name")) else int(match["month"])
            return [(_part(match, "year"), month, int(match["day"]))]
        numbers = regex.findall(r"\d+", digits)
        by_order = {}
        for order in ("DMY", "MDY", "YMD"):
            parts = dict(zip(order if len(numbers) == 3 else order.replace("Y", ""), numbers, strict=True))
            if len(parts["D"]) <= 2:
                by_order[order] = parts.get("Y", ""), int(parts["M"]), int(parts["D"])
        if (known := self._style.order or self._words.order) in by_order:
            if self._style.order or self._days_for(*by_order[known]):
                return [by_order[known]]
        elif not known and self._style.lang:
            by_order.pop("YMD", None)  # English puts the year first only in four digits
        return list(by_order.values())

    def _days_for(self, written_year: str, month: int, day: int) -> list[date]:
        this_year = self._today.year
        if not written_year:
            years = [this_year - 1, this_year, this_year + 1]
        elif len(written_year) == 2:
            years = [this_year + away for away in _NEAR_YEARS if (this_year + away) % 100 == int(written_year)]
        else:
            eras = (0, _BUDDHIST_ERA) if self._style.lang.lower().startswith("th") else (0,)
            years = [year for era in eras if (year := int(written_year) - era) in _YEARS]
        days = []
        for year in years:
            with suppress(ValueError):
                days.append(date(year, month, day))
        return days

    def _refuse_part_of_a_range(self, match: regex.Match[str], has_year: bool) -> None:
        folded, start, end = self._folded, match.start(), match.end()
        floor = max(0, start - _CONTEXT)
        starts_with_day = bool(_part(match, "digits")) or (_part(match, "day") and match.start("day") == start)
        before = _RANGE_BEFORE.match(folded, floor, start) if starts_with_day else None
        if before or (not has_year and _RANGE_AFTER.match(folded, end)):
            raise ValueError("runs into another number, as in a range of days. Pick one date with `regex`")
        line = folded[floor:start].rpartition("\n")[2] + folded[start : end + _CONTEXT].partition("\n")[0]
        if not has_year and _YEAR.search(line):
            raise ValueError("stands apart from its year. Pick one whole date with `regex`")

    def _in_likely_year(self, days: set[date]) -> date:
        allowed = {"future": range(366), "past": range(-365, 1)}.get(self._style.tense or "", _NEAR_DAYS)
        if not (near := [day for day in days if (day - self._today).days in allowed]):
            raise ValueError("has no year, and could be past or to come. Set `tense` to future or past")
        return min(near, key=lambda day: abs(day - self._today))

    def _nearest_weekday(self, weekday: int) -> date:
        ahead = (weekday - self._today.weekday()) % 7
        if not self._style.tense:
            raise ValueError("is only a weekday, which could be past or to come. Set `tense` to future or past")
        return self._today + timedelta(days=ahead if self._style.tense == "future" or not ahead else ahead - 7)


def _part(match: regex.Match[str], group: str) -> str:
    return (match[group] or "") if group in match.re.groupindex else ""
