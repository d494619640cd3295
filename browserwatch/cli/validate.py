"""The `validate` command, which checks monitors.yaml."""

import os
from typing import Annotated

import typer

from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption


def validate(
    no_env: Annotated[
        bool, typer.Option("--no-env", help="Leave ${NAME} unfilled, as in CI without the secrets.")
    ] = False,
    config: ConfigOption = DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Check the file without opening any page.

    Exits with 2, naming each line and its fix, if something is wrong.

    Example: browserwatch validate --config staging.yaml --no-env
    """
    from browserwatch.config.load import load
    from browserwatch.model.text import counted

    loaded = load(config, None if no_env else os.environ)
    counts = f"{counted(len(loaded.monitors), 'monitor')}, {counted(len(loaded.settings.receivers), 'receiver')}"
    print(
        f"{config} is valid, apart from any lines with ${{NAME}}, which went unchecked."
        if no_env
        else f"{config} is valid: {counts}."
    )
