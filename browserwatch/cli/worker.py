"""The `worker` command, which runs checks from PostgreSQL's queue."""

import logging
from pathlib import Path

from browserwatch import __version__
from browserwatch.cli import common
from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption
from browserwatch.cli.daemon import LogFormat, LogFormatOption, run_until_stopped, watch_config
from browserwatch.model.errors import UserError

log = logging.getLogger(__name__)


def worker(
    log_format: LogFormatOption = LogFormat.text, config: ConfigOption = DEFAULT_CONFIG, data: DataOption = None
) -> None:
    """Do the checks that `run` schedules, with PostgreSQL.

    Start any number, on any machines, each with the same file and variables as `run`. The file is reloaded when it
    changes, and on SIGHUP.

    Example: browserwatch worker --config /etc/browserwatch/monitors.yaml
    """
    run_until_stopped(_work(config, data), log_format)


async def _work(path: Path, data: Path | None) -> None:
    from browserwatch.engines.reader import Reader
    from browserwatch.model.text import counted

    file = watch_config(path)
    database = common.open_database(file.config, path, data)
    if not database.is_shared:
        raise UserError(f"A worker needs `database: postgresql://…` in {path}. With SQLite, `run` does the checks.")
    async with database, Reader(file.config.settings.browser) as reader:
        from browserwatch.scheduling.worker import Worker

        pages = counted(reader.pages_at_once, "page")
        log.info("browserwatch %s takes checks from %s, %s at once.", __version__, database.name, pages)
        await Worker(file, database, reader).run()
