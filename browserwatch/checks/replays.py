"""Finds out whether an input is the cause of a difference, by rendering again with the baseline's answer for it."""

from collections.abc import Sequence

from browserwatch.checks.confirm import comes_out_alike
from browserwatch.checks.soundness import Pair
from browserwatch.checks.trouble import BROKEN, Trouble
from browserwatch.model.errors import Failure
from browserwatch.model.monitor import Monitor
from browserwatch.model.readings import Reading
from browserwatch.model.recordings import Replay

# A script that is answered may go on to make a request that fails too, and that then needs an answer of its own.
_MAX_REPLAYS = 3


def what_replays_show(
    monitor: Monitor, trouble: Trouble, live: Sequence[Reading], replays: Sequence[tuple[Reading, Trouble]]
) -> Replay | Failure | None:
    """Returns the next replay to make, a failure if the page is broken, or None if the unsound inputs don't matter."""
    if not replays:
        untestable = [pair for pair in trouble.unsound if not _can_replay(pair)]
        if untestable:
            return untestable[0].failure("The values differ meanwhile, and it can't be shown that this is not why.")
        return trouble.replay_of(trouble.unsound)

    replayed, in_replay = replays[-1]
    cause = trouble.unsound[0]
    others = f" ({len(trouble.unsound) - 1} more of its requests are unsound too.)" if len(trouble.unsound) > 1 else ""
    if differing := _first_otherwise(monitor, replayed, live):
        return cause.failure(f"With the baseline's answer, {differing} comes out otherwise. {BROKEN}{others}")
    if in_replay.unsound:
        earlier = replayed.plan.replay
        is_new = earlier is not None and not any(pair.then in earlier.answers.values() for pair in in_replay.unsound)
        if is_new and len(replays) < _MAX_REPLAYS and all(map(_can_replay, in_replay.unsound)):
            return in_replay.replay_of(in_replay.unsound, earlier)
        return in_replay.unsound[0].failure("The values differ meanwhile, and it can't be shown that this is not why.")
    # An answer to another question, such as last month's events, may have drawn nothing either.
    inexact = [pair for pair in trouble.unsound if not (pair.is_same_request or pair.now.in_frame)]
    if inexact and (lost := trouble.shrunk()):
        return inexact[0].failure(f"Part of `{lost}` has gone meanwhile. {BROKEN}")
    return None


def values_to_restart(monitor: Monitor, changed: list[str], live: Sequence[Reading], replayed: Reading) -> list[str]:
    """Returns the changed values that come out otherwise when the recovered inputs fail again.

    Their baselines were read from a page that lacked those inputs, so what has changed is not the page.
    """
    if replayed.failure:
        return []
    return [name for name in changed if not comes_out_alike(name, monitor.values[name], replayed, live)]


def _can_replay(pair: Pair) -> bool:
    then = pair.then
    if then is None or then.kind == "stream" or (then.kind in ("script", "stylesheet") and not pair.is_same_request):
        return False
    return bool(then.digest) or then.body_kind == "empty" or then.kind in ("image", "font")


def _first_otherwise(monitor: Monitor, replayed: Reading, live: Sequence[Reading]) -> str | None:
    if replayed.failure or live[-1].failure:
        reasons = [one.failure and one.failure.reason for one in (replayed, live[-1])]
        return None if reasons[0] == reasons[1] else "the page"
    names = (name for name, spec in monitor.values.items() if not comes_out_alike(name, spec, replayed, live))
    return next((f"`{name}`" for name in names), None)
