"""Renders the Jinja templates that users write, within fixed limits on work and size.

Jinja's sandbox keeps a template away from Python's internals, but not from looping or allocating without end. So only
part of the language is allowed, and each expression's result is charged by its size to a budget. The budget counts
work rather than seconds, so a template gives the same result on a busy machine.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, partial
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from browserwatch.model.templates import OwnText, Part, Result, Template, TemplateError

MAX_OUTPUT_CHARACTERS = 200_000
# A character costs 1, and a step, such as an expression or an item of a list, costs `_STEP`.
_STEP = 100
_MAX_NUMBER = 10**30
_MAX_TOKENS = 5_000
# None of these can return much more than it was given. `join`, `replace` and `round` are limited below.
_FILTERS = (
    "abs capitalize count d default first float int last length list lower max min reverse sort string title trim "
    "truncate unique upper"
)
_ALLOWED_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)
_RUN = "the run"  # not an identifier, so no template can name it


def compile_in_sandbox(source: str) -> Template:
    """Returns the compiled template, or raises TemplateError."""
    environment = _environment()
    try:
        if sum(1 for _ in environment.lex(source)) > _MAX_TOKENS:
            raise TemplateError("The template's expressions are too long. Simplify them.")
        tree = environment.parse(source)
        _refuse_unsupported(tree)
        tree = _Metering().visit(tree).set_environment(environment)
        return Template(
            frozenset(meta.find_undeclared_variables(tree)), partial(_render, environment.from_string(tree))
        )
    except jinja2.TemplateSyntaxError as error:
        raise TemplateError(f"The template is not valid: {str(error.message)[:200].rstrip('.')}.") from None
    except TemplateError:
        raise
    except (RecursionError, SyntaxError, ValueError):
        raise TemplateError("The template is nested too deeply, or has too long a number. Simplify it.") from None


def _render(compiled: jinja2.Template, variables: Mapping[str, Any], budget: int) -> list[Part]:
    run = _Run(budget=budget)
    try:
        compiled.render({**variables, _RUN: run})
    except TemplateError:
        raise
    except (jinja2.TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise TemplateError(f"The template can't be filled in: {str(error)[:200].rstrip('.')}.") from None
    return run.parts


def _refuse_unsupported(tree: nodes.Template) -> None:
    for node in tree.find_all(nodes.Node):
        is_recursive = isinstance(node, nodes.For) and node.recursive
        if is_recursive or (isinstance(node, nodes.Stmt) and not isinstance(node, _ALLOWED_STATEMENTS)):
            raise TemplateError("A template may use `if`, `for` and `set NAME = …`, and no other statement.")
        if isinstance(node, nodes.Pow):
            raise TemplateError("A template can't use `**`. Multiply instead.")
        if isinstance(node, nodes.Filter) and node.name not in (known := [*_FILTERS.split(), *_LIMITED_FILTERS]):
            raise TemplateError(f"There is no filter `{node.name}`. Use one of: {', '.join(sorted(known))}.")


@dataclass
class _Run:
    """One rendering's output, and what is left of its budget."""

    budget: int
    parts: list[Part] = field(default_factory=list)
    characters: int = 0

    def spend(self, cost: int) -> None:
        self.budget -= cost
        if self.budget < 0:
            raise TemplateError("The template does too much work. Use fewer loops, or shorter values.")


def _charge(context: Context, value: Any) -> Any:
    """Charges a value's whole size to the budget, and returns it."""
    run, pending = context[_RUN], [value]
    while pending:
        item = pending.pop()
        run.spend(_STEP + (len(item) if isinstance(item, str) else 0))
        if isinstance(item, Mapping):
            pending += item.items()
        elif isinstance(item, list | tuple):
            pending += item
        elif isinstance(item, int) and abs(item) > _MAX_NUMBER:
            raise TemplateError("A number in the template is too large.")
    return value


def _write(context: Context, value: Any, is_value: bool) -> str:
    """Adds a piece to the run's output. Jinja's own output stays empty."""
    if callable(value) and not isinstance(value, jinja2.Undefined):
        raise TemplateError("The template shows a function. Call it, with brackets after its name.")
    run, text = context[_RUN], "" if value is None else str(value)
    run.spend(_STEP)
    run.characters += len(text)
    if run.characters > MAX_OUTPUT_CHARACTERS:
        raise TemplateError(f"The template gives over {MAX_OUTPUT_CHARACTERS:,} characters. Shorten it.")
    if is_value:
        text = Result(text)
        text.source = value
    run.parts.append(Part(text, is_value))
    return ""


def _own(context: Context, text: str) -> OwnText:
    return OwnText(text)


def _each(context: Context, items: Any) -> Iterator[Any]:
    for item in items:
        context[_RUN].spend(_STEP)
        yield item


def _join(context: Context, items: Any, separator: Any = "") -> str:
    texts = [str(item) for item in _each(context, items)]
    context[_RUN].spend(len(texts) * len(str(separator)))
    return str(separator).join(texts)


def _replace(context: Context, text: Any, old: Any, new: Any) -> str:
    context[_RUN].spend(str(text).count(str(old)) * len(str(new)))
    return str(text).replace(str(old), str(new))


def _round(context: Context, number: float, digits: int = 0) -> float:
    return round(number, max(-30, min(30, digits))) if digits else round(number)


_LIMITED_FILTERS: dict[str, Callable[..., Any]] = {"join": _join, "replace": _replace, "round": _round}


def _filtered(node: nodes.Node, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, name, list(arguments), [], None, None, lineno=node.lineno)


class _Metering(NodeTransformer):
    """Rewrites a template so that every expression and every turn of a loop is charged, and output is collected."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, nodes.Output):
            node.nodes = [
                _filtered(self.visit(one), "_write", nodes.Const(not isinstance(one, nodes.TemplateData)))
                for one in node.nodes
            ]
            return node
        if isinstance(node, nodes.Const) and isinstance(node.value, str):
            return _filtered(_filtered(node, "_own"), "_charge")
        self.generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _filtered(node.iter, "_each")
        elif isinstance(node, nodes.Getattr | nodes.Getitem | nodes.Call):
            # Taking one entry of a large value costs only that entry.
            assert isinstance(node.node, nodes.Filter)
            assert node.node.node
            node.node = node.node.node
        is_read = isinstance(node, nodes.Expr) and getattr(node, "ctx", "load") == "load"
        return _filtered(node, "_charge") if is_read and not isinstance(node, nodes.Slice | nodes.NSRef) else node


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "%"))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if not (isinstance(left, int | float) and isinstance(right, int | float)):
            raise TemplateError(f"`{operator}` works only on numbers in a template. Add `| int` to text.")
        return super().call_binop(context, operator, left, right)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Prefers a mapping's entry to its method, so that a value may be named `items`."""
        return obj[attribute] if isinstance(obj, Mapping) and attribute in obj else super().getattr(obj, attribute)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Allows data, but no method that could build something large, such as `ljust` or `format`."""
        if isinstance(obj, Mapping):
            return attr in ("items", "keys", "values")
        is_field = is_dataclass(obj) and any(one.name == attr for one in fields(obj))
        return (is_field or isinstance(obj, LoopContext)) and not attr.startswith("_")

    def wrap_str_format(self, value: Any) -> None:
        """Leaves `format` to `is_safe_attribute`, which refuses it."""

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        result = super().call(__context, __obj, *args, **kwargs)
        # A mapping's views become lists, which `_charge` can measure.
        return list(result) if isinstance(result, Collection) and not isinstance(result, str | Mapping) else result


def _listing(apply: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a built-in filter so that a lazy result becomes a list, which `_charge` can measure."""

    @jinja2.pass_context
    def listed(context: Context, value: Any, *arguments: Any, **options: Any) -> Any:
        if options.keys() & {"attribute", "chars"} or sum(len(one) for one in arguments if isinstance(one, str)) > 1000:
            raise TemplateError("A filter takes short, plain arguments here, and no `attribute`.")
        first = (context.environment,) if hasattr(apply, "jinja_pass_arg") else ()
        result = apply(*first, value, *arguments, **options)
        return list(result) if isinstance(result, Iterator) else result

    return listed


@cache
def _environment() -> _Environment:
    # `{#` is ordinary text in CSS and scripts, so comments get a start that no one types.
    environment = _Environment(
        undefined=jinja2.StrictUndefined, optimized=False, keep_trailing_newline=True, comment_start_string="{#\0"
    )
    environment.globals.clear()
    own: dict[str, Any] = _LIMITED_FILTERS | {"_charge": _charge, "_write": _write, "_each": _each, "_own": _own}
    built_in = {name: _listing(environment.filters[name]) for name in _FILTERS.split()}
    environment.filters = built_in | {name: jinja2.pass_context(one) for name, one in own.items()}
    return environment
