"""Signs in, and returns the session."""

import asyncio
from base64 import b64encode
from time import monotonic

from browserwatch.engines import deadlines
from browserwatch.engines.browser.page import steps
from browserwatch.engines.browser.page.observe import PageQueries
from browserwatch.engines.browser.page.queries import is_present, presence
from browserwatch.engines.browser.page.visit import Download, Visit
from browserwatch.model.errors import Failure, ReadError, SignInFailure
from browserwatch.model.steps import Login

_SITE_TROUBLE = ("network", "tls", "timeout", "blocked")


async def sign_in(visit: Visit, login: Login) -> str | Failure:
    """Returns the session, or a failure whose reason is `login` if the attempt may have been seen and refused."""
    try:
        async with deadlines.pausable(asyncio.timeout(visit.deadline - monotonic())):
            await visit.go(login.url)
            await steps.perform(visit, login.steps)
            await _until_signed_in(visit, login.signed_in)
            return await visit.session()
    except TimeoutError:
        failure = visit.timed_out()
    except Download:
        failure = Failure("login", "The address gives a file. Check the login's `url`.")
    except ReadError as error:
        failure = error.failure
    is_site_trouble = failure.reason in _SITE_TROUBLE or (visit.status or 0) >= 500
    failure = visit.explained(failure if is_site_trouble else Failure("login", failure.message))
    screenful = await visit.screenful([])
    picture = await visit.picture(screenful, visit.plan.secrets) if screenful else None
    return SignInFailure(failure.reason, failure.message, visit.summary.url, b64encode(picture or b"").decode())


async def _until_signed_in(visit: Visit, selector: str) -> None:
    questions: PageQueries = {None: {"": presence(selector)}}
    since = monotonic()
    # Only a share of the time, as a request that never ends is no reason to wait here.
    while not is_present((await visit.settle(questions, share=0.3)).answers[None][""]):
        if not visit.worth_waiting(since):
            raise ReadError(
                "login", f"After the steps the page doesn't show {selector!r}. Check the password and `signed_in`."
            )
