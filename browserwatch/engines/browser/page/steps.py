"""Does a monitor's steps."""

from __future__ import annotations

import asyncio
from time import monotonic
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from playwright.async_api import Error

from browserwatch.engines.browser.page.isolated_world import DocumentGone
from browserwatch.model import limits
from browserwatch.model.errors import ReadError
from browserwatch.model.steps import Step
from browserwatch.model.text import counted, one_line

if TYPE_CHECKING:
    from browserwatch.engines.browser.page.visit import Visit


class _Stuck(Exception):
    """Says why a step can't be done."""


async def perform(visit: Visit, steps: tuple[Step, ...]) -> None:
    for number, step in enumerate(steps, 1):
        # A request that never ends must leave time for the steps to come.
        await visit.settle(share=1 / (len(steps) - number + 2))
        try:
            await _perform(visit, step)
        except _Stuck as stuck:
            raise ReadError("step", f"Step {number} (`{step.action}`): {stuck}.") from None
        visit.tab.traffic.start_over()


async def _perform(visit: Visit, step: Step) -> None:
    page = visit.tab.page
    if step.goto is not None:
        if not (url := urljoin(page.url, step.goto)).startswith(("http://", "https://")):
            raise _Stuck("it can go to http and https addresses only")
        await visit.go(url)
    elif step.scroll:
        await _scroll(visit)
    elif step.script is not None:
        await _run(visit, step.script, step.optional)
    elif step.press is not None:
        try:
            await page.keyboard.press(step.press)
        except Error as error:
            if "Unknown key" not in error.message:
                raise
            raise _Stuck(f"{step.press!r} is not a key. Use a name such as Enter, Tab or Control+A") from None
    elif (ready := await _prepared(visit, step)) is None:
        return
    elif step.click:
        await page.mouse.click(ready["x"], ready["y"])
    elif step.hover:
        await page.mouse.move(ready["x"], ready["y"])
    elif step.fill and ready.get("type"):
        await (page.keyboard.insert_text(step.fill.text) if step.fill.text else page.keyboard.press("Delete"))


async def _prepared(visit: Visit, step: Step) -> dict[str, Any] | None:
    """Waits until the step's target can be acted on. None if it is optional and isn't there."""
    text = step.fill.text if step.fill else step.choose.option if step.choose else None
    since = monotonic()
    while True:
        try:
            ready: dict[str, Any] = await visit.tab.world.call(
                "prepareStep", step.action, step.target, text, using=("actions",)
            )
        except DocumentGone:
            ready = {"absent": True, "hidden": 0}
        except ReadError as error:
            raise _Stuck(error.failure.message.rstrip(".")) from None
        if "absent" not in ready and "obstacle" not in ready:
            return ready
        if "absent" in ready and step.optional:
            return None
        if not visit.worth_waiting(since):
            raise _Stuck(f"{step.target!r} {_trouble(ready)}")
        await visit.settle(share=0.5)


def _trouble(ready: dict[str, Any]) -> str:
    if "obstacle" in ready:
        return one_line(ready["obstacle"], 300)
    seen = f"{counted(ready['hidden'], 'node')}, all hidden" if ready["hidden"] else "0 nodes"
    return f"matched {seen}. Correct the selector, or add `optional: true` if it isn't always there"


async def _scroll(visit: Visit) -> None:
    for _ in range(limits.SCROLLS):
        try:
            if not await visit.tab.world.call("scrollDown", visit.monitor.javascript, using=("actions",)):
                return
        except DocumentGone:
            await asyncio.sleep(0.02)
        visit.tab.traffic.start_over()
        await visit.settle(share=0.5)
        if monotonic() >= visit.read_by - 0.5:
            break
    raise ReadError(
        "too_large",
        f"The page was still growing after {limits.SCROLLS} scrolls or all of `timeout`. "
        "Remove `scroll`, or scroll a set distance with a `script` step.",
    )


async def _run(visit: Visit, script: str, optional: bool) -> None:
    """Among the page's own scripts. It may use `await`, or be a function, which is then called."""
    session = visit.tab.session
    try:
        outcome = await session.send("Runtime.evaluate", {"expression": script, "replMode": True, "userGesture": True})
        result = outcome["result"]
        is_function = result["type"] == "function" and result.get("description") == script.strip().rstrip(";")
        if is_function or result.get("subtype") == "promise":
            body = "function () { return this() }" if is_function else "function () { return this }"
            call = {"objectId": result["objectId"], "functionDeclaration": body, "awaitPromise": True}
            outcome = await session.send("Runtime.callFunctionOn", call)
    except Error as error:
        if "context" in error.message or "navigated" in error.message:
            return  # the script led to another page
        raise
    if (details := outcome.get("exceptionDetails")) and not optional:
        thrown = details.get("exception", {})
        said = str(thrown.get("description") or thrown.get("value") or details["text"]).partition("\n")[0]
        raise _Stuck(f"the script threw {one_line(said, 200)!r}. Correct it, or add `optional: true`")
