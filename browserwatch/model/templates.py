"""The templates that users write. template_sandbox.py runs them, and loads Jinja only once there is one."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

MAX_SOURCE_CHARACTERS = 100_000
MAX_TAGS = 500
# How much work one rendering may do, in characters.
_BUDGET = 5_000_000


class TemplateError(ValueError):
    """A template is not valid, or could not be rendered. The message names the cause and the fix."""


class OwnText(str):
    """Text that the author wrote, such as a string in an expression. Whatever is made from it is ordinary text."""

    __slots__ = ()


class Result(str):
    """The text that a `{{ … }}` gave, with the value that it shows."""

    source: Any


class Part(NamedTuple):
    """A piece of output: the author's own text, or the result of a `{{ … }}`, which may need escaping."""

    text: str
    is_value: bool


@dataclass(frozen=True)
class Template:
    """A compiled template. Get one from `compile_template`."""

    # The variables and functions that it uses.
    names: frozenset[str]
    _run: Callable[[Mapping[str, Any], int], list[Part]]

    def check_names(self, known: Collection[str]) -> None:
        """Raises TemplateError if the template uses a name that it won't be given."""
        for name in sorted(self.names.difference(known)):
            close = get_close_matches(name, known, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(sorted(known))}."
            raise TemplateError(f"The template uses `{name}`, which is not defined. {advice}")

    def render(self, variables: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
        """Returns the text, with `escape` applied to each value but not to the author's own text."""
        return "".join(escape(part.text) if part.is_value else part.text for part in self.parts(variables))

    def parts(self, variables: Mapping[str, Any], budget: int = _BUDGET) -> list[Part]:
        """Returns the output in pieces, or raises TemplateError.

        Variables are text, numbers, lists, mappings, dataclasses and functions. Their text is never read as a template.
        """
        return self._run(variables, budget)


@lru_cache(maxsize=1024)
def compile_template(source: str) -> Template:
    """Returns the compiled template, or raises TemplateError."""
    if len(source) > MAX_SOURCE_CHARACTERS or source.count("{{") + source.count("{%") > MAX_TAGS:
        raise TemplateError(f"A template has {MAX_SOURCE_CHARACTERS:,} characters and {MAX_TAGS} tags at most.")
    from browserwatch.model.template_sandbox import compile_in_sandbox

    return compile_in_sandbox(source)
