"""`run`: the service."""

from __future__ import annotations

import logging
import re
import signal
from collections.abc import Awaitable, Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserwatch import __version__
from browserwatch.cli import common, logs
from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption

if TYPE_CHECKING:
    from browserwatch.service.desk import Desk

log = logging.getLogger(__name__)


class LogFormat(StrEnum):
    text = "text"
    json = "json"


def run(
    listen: Annotated[
        str | None,
        typer.Option(
            envvar="BROWSERWATCH_LISTEN",
            metavar="HOST:PORT",
            help="Where to serve the pages, the API and /metrics.",
            show_default="server.listen, or 127.0.0.1:9753",
        ),
    ] = None,
    log_format: Annotated[
        LogFormat, typer.Option(envvar="BROWSERWATCH_LOG_FORMAT", help="How to write the log.")
    ] = LogFormat.text,
    config: ConfigOption = DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Check on schedule, send alerts, and serve pages and metrics.

    Until there is an administrator, it logs a link that creates one. The file is reloaded when it changes, and on
    SIGHUP. SIGTERM or Ctrl-C stops it.

    Example: browserwatch run --listen 0.0.0.0:9753
    """
    logs.start(logging.INFO, as_json=log_format is LogFormat.json)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until the service can heed it
    common.run(serve(config, data, listen, _announce), until_stopped=True)


async def _announce(desk: Desk, url: str) -> None:
    from browserwatch.core.text import counted
    from browserwatch.history.database import DatabaseError

    config = desk.service.config
    log.info("browserwatch %s watches %s and serves %s", __version__, counted(len(config.monitors), "monitor"), url)
    site = config.settings.server.public_url or re.sub(r"//(0\.0\.0\.0|\[::\]):", "//localhost:", url)
    try:
        if secret := await desk.accounts.setup_secret():
            log.info("To create the administrator, open this link within a day: %s/setup/%s", site.rstrip("/"), secret)
    except DatabaseError as error:
        log.error("There is no link to create the administrator. %s", error)


async def serve(
    config_path: Path, data: Path | None, listen: str | None, started: Callable[[Desk, str], Awaitable[None]]
) -> None:
    """Until cancelled."""
    import asyncio

    from browserwatch.reading.reader import Reader
    from browserwatch.service.desk import Desk
    from browserwatch.service.reload import FileWatch
    from browserwatch.service.running import Service
    from browserwatch.web.app import create_app
    from browserwatch.web.server import bind, serving, url_of

    watch = FileWatch(config_path)
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, watch.ask)
    config = common.load_config(config_path)
    with bind(listen or config.settings.server.listen) as listener:
        async with (
            common.open_database(config, config_path, data) as database,
            Reader(config.settings.browser) as reader,
        ):
            service = Service(watch, config, database, reader)
            service.on_reloaded.append(lambda reloaded: logs.mask_with(reloaded.secrets))
            del config  # the service replaces it on a reload, and it may be large
            await service.open()
            desk = Desk(service)
            async with serving(create_app(desk), listener):
                await started(desk, url_of(listener))
                await service.run()
