"""The `demo` command, which runs the service against a built-in shop."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserwatch.cli import common
from browserwatch.cli.common import ConfigOption, DataOption
from browserwatch.cli.run import serve
from browserwatch.model.errors import UserError

if TYPE_CHECKING:
    from browserwatch.actions import Actions
    from browserwatch.model.state import CheckRecord


def demo(
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", help="Where to serve the pages.", show_default="127.0.0.1:9753, or a free port"
        ),
    ] = None,
    duration: Annotated[str | None, typer.Option("--for", metavar="DURATION", help="Stop after this long.")] = None,
    config: ConfigOption = common.DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Watch a small built-in shop whose prices move.

    It prints a link that signs you in to its pages, and needs no network or settings.
    It works in a temporary folder, whatever --config and --data say.

    Example: browserwatch demo --for 1m
    """
    from tempfile import TemporaryDirectory

    from browserwatch.model.durations import parse_duration

    try:
        seconds = parse_duration(duration) if duration else None
    except ValueError as error:
        raise UserError(f"--for: {error}") from None
    with TemporaryDirectory(prefix="browserwatch-demo-") as folder:
        common.run(_demo(Path(folder), listen or _free_address(), seconds), until_stopped=True)


def _free_address() -> str:
    from browserwatch.config.settings import ServerSettings
    from browserwatch.web.server import bind

    try:
        bind(usual := ServerSettings().listen).close()
    except UserError:
        return "127.0.0.1:0"
    return usual


async def _demo(folder: Path, listen: str, seconds: float | None) -> None:
    import asyncio
    from contextlib import suppress

    from browserwatch.accounts.auth import new_secret
    from browserwatch.config.settings import Config, Settings
    from browserwatch.demo.shop import monitors_for, open_shop
    from browserwatch.service.doctor import check_browser

    # The service would go on without a browser, failing every check.
    for finding in await check_browser(Config(Settings(), {})):
        if finding.level == "problem":
            raise UserError(finding.message)
    async with open_shop() as shop:
        config = folder / "monitors.yaml"
        config.write_text(monitors_for(shop), encoding="utf-8")

        async def started(actions: Actions, url: str) -> None:
            actions.service.on_checked.append(_print)
            admin = await actions.accounts.add("admin", new_secret(), admin=True)
            print(f"Open this:     {url}/enter/{await actions.accounts.create_sign_in_link(admin)}")
            print(f"The shop:      {shop}\nIts monitors:  {config}\nTheir metrics: {url}/metrics")
            print(f"Changes appear below as they are confirmed. {'' if seconds else 'Ctrl-C stops it.'}\n", flush=True)

        with suppress(TimeoutError):
            await asyncio.wait_for(serve(config, folder / "data", listen, started), seconds)


def _print(record: CheckRecord) -> None:
    import time

    from rich.text import Text

    from browserwatch.cli import display
    from browserwatch.notify.wording import describe

    verdict = record.verdict
    lines = [Text(line) for line in describe(record.notice)] if record.notice else []
    if verdict.status == "first" or (verdict.status == "changed" and not lines):
        values = display.in_units(verdict.reading.values, verdict.state)
        lines.insert(0, Text(f"{record.monitor}: ") + display.summary(values, verdict.changed))
    for line in lines:
        common.out.print(
            time.strftime("%H:%M:%S"),
            display.status(verdict.status) + " " * (9 - len(verdict.status)),
            line,
            soft_wrap=True,
        )
