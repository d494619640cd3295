"""One rendering of a page, in the form in which `noise` compares it with others."""

from dataclasses import dataclass, replace

from browserwatch.engines.browser.survey.nodes import Fragment, Survey
from browserwatch.extract.values import Matches, extract
from browserwatch.model.monitor import Monitor
from browserwatch.model.value_spec import ValueSpec
from browserwatch.model.values import Values, lines

_ANY_TEXT = ValueSpec(optional=True)


@dataclass(frozen=True, slots=True)
class Sample:
    """One rendering. Its survey has fragments for every value."""

    values: Values
    survey: Survey
    # Unix times, by the clock that the page was given.
    started: float
    finished: float


def sample(monitor: Monitor, values: Values, survey: Survey, started: float, finished: float) -> Sample:
    """Returns a Sample without what `ignore` already removes. A value with no fragments is split into its lines."""
    fragments = {}
    for name, value in values.items():
        written = survey.fragments.get(name) or [Fragment(line) for line in lines(value)]
        cleaned = (replace(one, text=_cleaned(monitor, one.text)) for one in written)
        fragments[name] = [replace(one, text=line) for one in cleaned for line in one.text.splitlines()]
    return Sample(values, replace(survey, fragments=fragments), started, finished)


def _cleaned(monitor: Monitor, text: str) -> str:
    return str(extract(_ANY_TEXT, monitor.ignore, Matches([text])) or "")
