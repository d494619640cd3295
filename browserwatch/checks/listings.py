"""Tells whether a listing has lost rows because one of its pages didn't come."""

from browserwatch.model.errors import Failure
from browserwatch.model.recordings import Recording


def cut_short(baseline: Recording | None, now: Recording | None, name: str) -> Failure | None:
    """Returns a failure if the listing ends at a `next` that leads nowhere, in a way that the baseline's didn't.

    `name` is the value that has lost a part. Some sites always end so, but on others it is how an outage looks.
    """
    if not (baseline and now and now.dead_end) or now.dead_end == baseline.dead_end or now.pages >= baseline.pages:
        return None
    shown = "nothing new" if now.dead_end == "repeat" else "none of the listing"
    return Failure(
        "empty",
        f"On page {now.pages + 1}: It showed {shown}, where the baseline had {baseline.pages} pages and didn't end "
        f"like that. So what has gone from `{name}` may just be missing.",
    )
