"""Which shortcuts a reading may take, and when one must be given up.

A full reading loads everything and waits for everything. The readings in the hour after it may leave out images and
skip waits that gained nothing, for as long as they agree with it.
"""

from collections.abc import Sequence
from dataclasses import replace

from browserwatch.checks.soundness import pair_inputs
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading, WaitMode, is_shortcut
from browserwatch.model.recordings import Recording
from browserwatch.model.state import Shortcuts, State

FULL_READING_EVERY = 3600


def allowed(monitor: Monitor, state: State, now: float) -> Shortcuts | None:
    """Returns None if the monitor was edited, or is due for a full reading."""
    kept = state.shortcuts
    is_current = kept and kept.reading_digest == monitor.reading_digest
    return kept if kept and is_current and 0 <= now - kept.read_in_full_at <= FULL_READING_EVERY else None


def missed_nothing(full: Recording | None, reading: Reading) -> bool:
    """Returns whether the page made every data request that it did in full, and couldn't tell that images were off."""
    if reading.lean and reading.listens_for_images:
        return False
    if full is None or reading.recording is None:
        return True
    asked = {pair.then.key for pair in pair_inputs(full, reading.recording) if pair.then}
    return all(
        one.key in asked
        for one in full.inputs
        if one.brings_data and not (one.has_failed or one.is_repeat) and (one.is_own_site or one.body_kind == "json")
    )


def after_check(
    monitor: Monitor, state: State, readings: Sequence[Reading], first_was_wrong: bool, now: float
) -> Shortcuts:
    """Returns the shortcuts for the checks that follow a successful one."""
    first, last = readings[0], readings[-1]
    current = allowed(monitor, state, now)
    if current and last.wait_mode != WaitMode.FULL:
        profile = replace(current.profile, hanging=last.profile.hanging, validators=last.profile.validators)
        return replace(current, profile=profile)

    wait_mode, lean = (current.wait_mode, current.lean) if current else (WaitMode.QUICK, True)
    if is_shortcut(first) and (first_was_wrong or not missed_nothing(last.recording, first)):
        # One shortcut is given up at a time, the likelier cause first.
        wait_mode, lean = (wait_mode, False) if first.lean and not last.lean else (WaitMode.SKIP_HANGING, lean)
    read_in_full_at = current.read_in_full_at if current and last.lean else now
    return Shortcuts(
        monitor.reading_digest, read_in_full_at, wait_mode, lean and not last.listens_for_images, last.profile
    )
