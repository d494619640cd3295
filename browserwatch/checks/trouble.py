"""Tells whether a page is broken, where its values alone would say that it has changed or is empty."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from browserwatch.checks.listings import cut_short
from browserwatch.checks.replaced import replacement
from browserwatch.checks.soundness import Pair, new_errors, pair_inputs
from browserwatch.model.emptiness import has_collapsed, has_shrunk, is_empty, is_placeholder
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.recordings import NO_ANSWER, Recording, Replay
from browserwatch.model.request_keys import RequestKey
from browserwatch.model.text import one_line
from browserwatch.model.values import Value, Values, lines, same, show

BROKEN = "The page is broken, not changed."


class Trouble:
    """What one live reading's recording says, beside the baseline's."""

    def __init__(self, monitor: Monitor, baseline: Values, recorded: Recording | None, reading: Reading) -> None:
        """`baseline` holds only the values whose baseline still applies."""
        self._monitor, self._baseline, self._recorded, self._reading = monitor, baseline, recorded, reading
        self.pairs = pair_inputs(recorded, reading.recording) if reading.recording else []
        self.unsound = [pair for pair in self.pairs if pair.is_unsound]
        # The likeliest cause comes first, for messages.
        self.unsound.sort(key=lambda pair: (pair.now.in_frame, not pair.now.is_own_site, not pair.now.brings_data))
        self.new_errors = new_errors(recorded, reading.recording) if reading.recording else []

    def evident(self) -> Failure | None:
        """Returns a failure if this reading alone shows that its values can't be believed.

        1. Another page stands in this one's place, or the page itself came cut off or as another kind of thing.
        2. A value is empty while a data request fails or a script has crashed.
        3. A value has lost a part while something that the baseline didn't have is wrong.
        """
        values = self._reading.values
        differs = self._reading.failure or any(not same(old, values[name]) for name, old in self._baseline.items())
        blank = [name for name, value in values.items() if is_empty(value) or is_placeholder(value)]
        if self._reading.recording is None or not (differs or blank or not self._baseline):
            return None
        if not (self._baseline or blank):
            return self._doubt_first_text()
        return self._wrong_page() or (self._doubt_blank(blank[0]) if blank else None) or self._doubt_loss()

    def replay_of(self, pairs: list[Pair], earlier: Replay | None = None) -> Replay:
        """Returns the replay that gives those inputs the baseline's answers, as well as those in `earlier`."""
        answers = (earlier.answers if earlier else {}) | {pair.now.key: pair.then for pair in pairs if pair.then}
        return Replay(answers, tuple(pair.now.key for pair in self.pairs if pair.now.key not in answers))

    @property
    def unsound_keys(self) -> set[RequestKey]:
        """The baseline's keys for the inputs that are unsound."""
        return {pair.then.key for pair in self.unsound if pair.then}

    @property
    def recovered(self) -> list[Pair]:
        """The inputs that are sound for the first time since the monitor's first reading."""
        return [pair for pair in self.pairs if pair.then and pair.then.failed_from_the_start and not pair.fault]

    def shrunk(self, rule: Callable[[Value, Value, bool], bool] = has_shrunk) -> str | None:
        """Returns the name of a value that has lost a part since the baseline."""
        for name, value in self._reading.values.items():
            if name in self._baseline and rule(self._baseline[name], value, self._monitor.values[name].type == "count"):
                return name
        return None

    def _wrong_page(self) -> Failure | None:
        recorded, now = self._recorded, self._reading.recording
        # An error status gets this far only through `accept_status`, and then its page is what the user asked for.
        if not (recorded and now) or any(one.page and one.page.status >= 400 for one in (recorded, now)):
            return None
        if replaced := replacement(self._monitor, recorded, now, self._baseline, self._reading.values):
            return replaced
        page = next((pair for pair in self.unsound if pair.now is now.page), None)
        if page and page.fault != "was cut off":
            return replace(page.failure("The site put something else in the page's place."), reason="replaced")
        return page.failure(BROKEN) if page else None

    def _doubt_blank(self, name: str) -> Failure | None:
        doubted = f"`{name}` came out as {self._shown(name)}, which may be only because of that."
        data = [pair for pair in self.unsound if pair.then and pair.then.brings_data and not pair.now.in_frame]
        # Without its scripts a page asks for no data, and so none of its requests is seen to fail.
        scripts = [pair for pair in self.unsound if pair.now.kind in ("script", "frame") and self._lacks_data(pair)]
        if causes := [*data, *scripts, *self._newly_down()]:
            return causes[0].failure(doubted)
        return self._crash(doubted) or self._still_busy(doubted)

    def _doubt_first_text(self) -> Failure | None:
        """Whole-page text is never empty, so on a first reading it is its lines that may be placeholders."""
        texts = (value for name, value in self._reading.values.items() if self._monitor.values[name].is_whole_page)
        blank = (line for text in texts for line in lines(text) if line == "0" or is_placeholder(line))
        if (causes := self._newly_down()) and causes[0].now.status and (line := next(blank, None)):
            return causes[0].failure(f"So the line {one_line(line, 40)!r} is likely a placeholder.")
        return None

    def _doubt_loss(self) -> Failure | None:
        if (name := self.shrunk()) is None:
            return None
        doubted = f"Part of `{name}` has gone meanwhile. {BROKEN}"
        if causes := self._newly_down():
            return causes[0].failure(doubted)
        if failure := cut_short(self._recorded, self._reading.recording, name):
            return failure
        # Pages throw harmless errors all the time, so one is blamed only for a large loss.
        return self._still_busy(doubted) or (self._crash(doubted) if self.shrunk(has_collapsed) else None)

    def _newly_down(self) -> list[Pair]:
        """Returns the scripts and data requests that fail, and that the baseline didn't make.

        On another site those are usually adverts, so they count only if the baseline's data came from somewhere that
        the page no longer asks.
        """
        down = [
            pair
            for pair in self.pairs
            if pair.then is None and pair.now.is_down and not pair.now.in_frame
            if pair.now.kind in ("data", "stream", "script")
        ]
        return [
            pair for pair in down if pair.now.is_own_site or (pair.now.error != NO_ANSWER and self._has_moved_data())
        ]

    def _has_moved_data(self) -> bool:
        asked = {pair.now.key.endpoint for pair in self.pairs}
        inputs = self._recorded.inputs if self._recorded else ()
        return any(
            one.brings_data and not (one.in_frame or one.has_failed) and one.key.endpoint not in asked for one in inputs
        )

    def _lacks_data(self, script: Pair) -> bool:
        return not script.now.in_frame and (script.now.is_own_site or self._has_moved_data())

    def _crash(self, consequence: str) -> Failure | None:
        if not self.new_errors:
            return None
        return Failure(
            "empty", f"A script threw {self.new_errors[0]!r}, which it didn't for the baseline. {consequence}"
        )

    def _still_busy(self, consequence: str) -> Failure | None:
        recorded, now = self._recorded, self._reading.recording
        if recorded and now and (signs := Counter(now.busy) - Counter(recorded.busy)):
            seen = (
                f"The page still said that it was busy ({one_line(next(iter(signs)), 80)}), as the baseline's didn't."
            )
            return Failure("timeout", f"{seen} {consequence} Raise `timeout` if it is just slow.")
        return None

    def _shown(self, name: str) -> str:
        return one_line(show(self._reading.values[name]), 40) or "nothing"
