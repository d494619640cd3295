"""The `noise` command, which suggests rules that silence what moves by itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from browserwatch.cli import common
from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption, NameArgument
from browserwatch.model.errors import Failure, UserError

if TYPE_CHECKING:
    from browserwatch.authoring.noise.rules import Noise, Suggestion
    from browserwatch.config.settings import Config
    from browserwatch.model.monitor import Monitor
    from browserwatch.storage.database import Database


def noise(
    name: NameArgument,
    apply: Annotated[bool, typer.Option("--apply", help="Write the rules into the file.")] = False,
    renderings: Annotated[int, typer.Option(metavar="N", min=3, max=20, help="How many to compare.")] = 4,
    over: Annotated[str, typer.Option(metavar="DURATION", help="Spread them over this long, for slow noise.")] = "3s",
    config: ConfigOption = DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Find what moves by itself, and the rules that silence it.

    It renders the page a few times and prints `exclude` and `ignore` for the clocks, counters, adverts and tokens in
    the monitor's values. It never proposes hiding a tracked value.

    Example: browserwatch noise appointments --apply
    """
    from browserwatch.authoring.noise.rules import additions
    from browserwatch.config.writing import extend_lists
    from browserwatch.model.durations import parse_duration
    from browserwatch.model.text import counted

    try:
        pause = parse_duration(over) / (renderings - 1)
    except ValueError as error:
        raise UserError(f"--over: {error}") from None
    loaded = common.load_expanded(config, data)
    monitor = common.select_page(name, loaded)
    name = monitor.parent or monitor.name  # rules go into the definition
    database = common.open_database(loaded, config, data, create=False)
    found = common.run(_find_noise(loaded, database, monitor, renderings, pause))
    if isinstance(found, Failure):
        common.err.print(f"{name} can't be read ({found.reason}): {found.message}")
        raise typer.Exit(1)

    _print_rules(found.suggestions)
    for note in found.left:
        common.err.print(note)
    rules = counted(len(found.suggestions), "rule")
    if found.suggestions and apply:
        extend_lists(config, name, additions(found.suggestions))
        common.err.print(f"Added {rules} to {name} in {config}. Its next check starts a new baseline.")
    elif found.suggestions:
        common.err.print(
            f"To add {'this' if len(found.suggestions) == 1 else 'these'} to {name}, run again with --apply."
        )
    elif not found.left:
        common.err.print(f"Nothing in {name} moved in {renderings} renderings. For slower noise, try --over 10m.")


async def _find_noise(
    config: Config, database: Database, monitor: Monitor, renderings: int, pause: float
) -> Noise | Failure:
    from browserwatch.authoring.noise.detect import find_noise
    from browserwatch.authoring.page_loader import open_page_loader

    async with open_page_loader(config, database, monitor) as loader:
        return await find_noise(loader, monitor, renderings, pause)


def _print_rules(suggestions: list[Suggestion]) -> None:
    """Prints the rules as YAML to paste under the monitor."""
    from browserwatch.config.emitting import inline

    for key in dict.fromkeys(one.key for one in suggestions):
        print(f"{key}:")
        for one in (one for one in suggestions if one.key == key):
            print(f"  # {one.why}\n  - {inline(one.rule)}")
