"""Performs a `click` step that has `repeat: true`."""

from time import monotonic

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.engines.browser.page.presses import SCRIPTS, Presser
from browserwatch.engines.browser.page.visit import Visit
from browserwatch.model import limits
from browserwatch.model.errors import ReadError


async def click_until_gone(visit: Visit, selector: str) -> None:
    """Clicks until the target is gone or disabled, or a click shows nothing that wasn't shown before."""
    presser, shown = Presser(visit, selector), set[str]()
    await _shows_something_new(visit, selector, shown)
    while True:
        while (control := await presser.find()) is None:
            if not await presser.waits(for_content=False):
                return presser.raise_if_failed(has_content=True, is_last=True)
        if presser.count >= limits.REPEATED_CLICKS or monotonic() >= visit.read_by:
            raise ReadError(
                "too_large",
                f"{selector!r} was still there after {presser.count} clicks, of at most {limits.REPEATED_CLICKS} "
                "within `timeout`. Raise `timeout`, or use `pages`, which has a `max` and a `timeout` for each page.",
            )
        await presser.press(control)
        while not await _shows_something_new(visit, selector, shown, presser):
            if not await presser.waits(for_content=True):
                return presser.raise_if_failed(has_content=False, is_last=True)
        presser.raise_if_failed(has_content=True, is_last=False)


async def _shows_something_new(visit: Visit, selector: str, shown: set[str], presser: Presser | None = None) -> bool:
    """Lets the page settle after a press, and adds its state to `shown`. Returns whether that state is new."""
    seen = await visit.settle(share=0.9) if presser else visit.settler.latest
    if presser and presser.is_busy:
        return False
    try:
        exact, without_digits = await visit.tab.world.call("shownState", selector, using=SCRIPTS)
    except DocumentGone:
        return False
    # Where a clock may be ticking, other digits are no effect of the click.
    is_ticking = seen is not None and seen.activity.is_ticking
    is_new = (without_digits if is_ticking else exact) not in shown
    shown |= {exact, without_digits}
    return is_new
