"""Splits a line into the words that noise is judged by, and finds those that differ between forms of one line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from browserwatch.model.diffs import UNSPACED, common_subsequence

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\b\.?|Z|[+-]\d\d:?\d\d)?"
_NAME = r"[^\W\d]{2,10}\.?,? "
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
_DATE = rf"\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}|(?:{_WEEKDAY})?(?:\d\d?\.? {_NAME}|{_NAME}\d\d?,? )\d{{4}}"
_DURATION = r"(?:\d+ ?(?:d|days?|h|hrs?|hours?|m|mins?|minutes?),? ){1,3}\d+ ?(?:s|secs?|seconds?)\b"
# A moment or a countdown is one word, since its date and minutes move too, only more slowly than one check can see.
_WORD = re.compile(
    rf"(?:(?:{_DATE})(?:T|,? (?:at )?))?{_TIME}|{_DURATION}|\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?(?!\d)"
    rf"|[^\W{UNSPACED}]+(?:[-.][^\W{UNSPACED}]+)*|\s+|."
)
_SECONDS = re.compile(r"\d:\d\d:\d\d|\d ?(?:s|secs?|seconds?)\b|\b1\d{9}\b")


@dataclass(frozen=True, slots=True)
class NoisyLine:
    """The last form of a line that differs between renderings."""

    words: list[str]
    # The spans of words that differ, each with how many words another form may have in its place.
    spots: dict[range, int]

    @property
    def is_all_noise(self) -> bool:
        return range(len(self.words)) in self.spots

    def noise(self) -> list[str]:
        return [text for spot in self.spots if (text := "".join(self.words[spot.start : spot.stop]).strip())]

    def updated(self, line: str) -> str:
        """Returns another form of this line, with its noise worded as it is here."""
        words, parts, at = split_words(line), list[str](), 0
        for theirs, ours in _differences(words, self.words, _noisy_places(self.spots)):
            room = [most for spot, most in self.spots.items() if spot.start <= ours.start and ours.stop <= spot.stop]
            if room and len(theirs) <= room[0]:
                parts += [*words[at : theirs.start], *self.words[ours.start : ours.stop]]
                at = theirs.stop
        return "".join([*parts, *words[at:]])


def split_words(line: str) -> list[str]:
    return _WORD.findall(line)


def shows_seconds(line: str) -> bool:
    """Returns whether the line may hold a clock that two quick renderings would read alike."""
    return bool(_SECONDS.search(line))


def noisy_line(last: str, others: Sequence[str]) -> NoisyLine:
    """Marks the words of `last` that any of its other forms doesn't have."""
    words = split_words(last)
    changes = [
        (ours, len(theirs)) for other in others for theirs, ours in _differences(split_words(other), words, set())
    ]
    noisy = {place for ours, _ in changes for place in ours}
    stable = [place for place, word in enumerate(words) if place not in noisy and word[0].isalnum()]
    if noisy and 2 * len(stable) < sum(word[0].isalnum() for word in words):
        # Two unrelated sentences share small words by chance. A number that they share is no such word.
        chance = [place for place in stable if min(noisy) < place < max(noisy) and not re.search(r"\d", words[place])]
        changes += [(range(place, place + 1), 1) for place in chance]

    spots: list[tuple[range, int]] = []
    for span, size in sorted(changes, key=lambda change: (change[0].start, change[0].stop)):
        if spots and not any(word[0].isalnum() for word in words[spots[-1][0].stop : span.start]):
            joined, largest = spots.pop()
            span = range(joined.start, max(joined.stop, span.stop))
            size = max(size, largest, len(span))
        spots.append((span, max(size, len(span))))
    if not stable or all(any(place in span for span, _ in spots) for place in stable):
        spots = [(range(len(words)), max([len(words), *(size for _, size in spots)]))]
    # A spot that always holds one word takes one. A longer one takes a phrase of about its length.
    return NoisyLine(words, {span: size if size == 1 else 2 * size + 4 for span, size in spots})


def _noisy_places(spots: dict[range, int]) -> set[int]:
    return {place for spot in spots for place in spot}


def _differences(theirs: list[str], ours: list[str], unmatchable: set[int]) -> Iterator[tuple[range, range]]:
    """Yields each span of their words, and the span of ours that stands in its place."""
    if len(theirs) == len(ours):
        places = [place for place, pair in enumerate(zip(theirs, ours, strict=True)) if pair[0] != pair[1]]
        if all(re.search(r"\d", theirs[place] + ours[place]) for place in places):
            # In a row of numbers, equal ones at other places are chance.
            yield from ((range(place, place + 1),) * 2 for place in places)
            return
    matchable = ["" if place in unmatchable else word for place, word in enumerate(ours)]
    their_at = our_at = 0
    for their_match, our_match in [*common_subsequence(theirs, matchable), (len(theirs), len(ours))]:
        if their_match > their_at or our_match > our_at:
            yield range(their_at, their_match), range(our_at, our_match)
        their_at, our_at = their_match + 1, our_match + 1
