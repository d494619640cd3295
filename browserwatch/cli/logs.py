"""Writes log lines to standard error, as text or JSON, with secrets masked."""

from __future__ import annotations

import json
import logging
import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from browserwatch.model.secrets import Secrets


class _Handler(logging.Handler):
    secrets: Secrets | None = None
    as_json = False
    with_time = True

    def emit(self, record: logging.LogRecord) -> None:
        message = masked(self.format(record))
        time, level = datetime.fromtimestamp(record.created, UTC), record.levelname.lower()
        if self.as_json:
            fields = {"time": time.isoformat(timespec="milliseconds"), "level": level, "message": message}
            line = json.dumps(
                fields | {key: getattr(record, key) for key in ("monitor", "receiver") if hasattr(record, key)}
            )
        else:
            line = f"{time:%Y-%m-%dT%H:%M:%SZ} {level:7} {message}" if self.with_time else f"{level}: {message}"
        # Looked up each time, as a progress bar swaps it in order to keep lines above itself.
        with suppress(OSError):  # a log on a full disk must not stop the checks
            print(line, file=sys.stderr, flush=True)


_handler = _Handler()


def start(level: int = logging.WARNING, as_json: bool = False) -> None:
    _handler.as_json, _handler.with_time = as_json, level < logging.WARNING
    logging.basicConfig(level=logging.WARNING, handlers=[_handler], format="%(message)s", force=True)
    logging.getLogger("browserwatch").setLevel(level)


def mask_with(secrets: Secrets) -> None:
    _handler.secrets = secrets


def masked(text: str) -> str:
    return _handler.secrets.mask(text) if _handler.secrets else text
