"""`browserwatch notify-test`."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption, load_config, out
from browserwatch.model.errors import UserError

if TYPE_CHECKING:
    from browserwatch.config.settings import Config


def notify_test(
    receiver: Annotated[
        str | None, typer.Argument(metavar="[RECEIVER]", help="A name under `receivers`.", show_default="all")
    ] = None,
    config: ConfigOption = DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Send a sample alert, and show what the server answers.

    It goes at once, to a digest too, and nothing is stored. The exit status is 1 if anyone doesn't get it.

    Example: browserwatch notify-test team
    """
    import asyncio

    from browserwatch.config.explain import nearest

    loaded = load_config(config)
    names = list(loaded.settings.receivers)
    if not names:
        raise UserError(f"{config} has no receivers. Add one, like `receivers: {{team: {{webhook: {{url: …}}}}}}`.")
    if receiver is not None and receiver not in names:
        raise UserError(f"There is no receiver {receiver!r}. {nearest(receiver, names)}")

    async def try_all() -> list[bool]:
        return await asyncio.gather(*(_send_sample(name, loaded) for name in names if receiver in (None, name)))

    if not all(asyncio.run(try_all())):
        raise typer.Exit(1)


async def _send_sample(name: str, config: Config) -> bool:
    from browserwatch.notify.message import SendError
    from browserwatch.notify.sample import sample
    from browserwatch.notify.sending import send

    target = config.target(name)

    def report(outcome: str, colour: str, detail: object) -> None:
        out.print(Text.assemble(f"{name} ({target.receiver.kind}): ", (outcome, colour), f" {detail}"), soft_wrap=True)

    try:
        receipt = await send(sample(time.time(), config.settings.timezone), target)
    except SendError as error:
        report("failed.", "red", error)
        return False
    if receipt.error or receipt.warning:
        report("partly sent.", "yellow", receipt.error or receipt.warning)
    else:
        report("sent.", "green", f"Answer: {receipt.response}")
    return not receipt.error
