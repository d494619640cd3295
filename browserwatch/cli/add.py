"""The `add` command, which writes a working monitor for an address."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer

from browserwatch.cli import common, logs
from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption
from browserwatch.model import limits
from browserwatch.model.errors import Failure, UserError

if TYPE_CHECKING:
    from browserwatch.authoring.add.candidates import Candidate, SearchTerm
    from browserwatch.authoring.add.lists import ListSurvey
    from browserwatch.authoring.add.locate import SearchResult
    from browserwatch.authoring.add.propose import MonitorKeys, Proposal
    from browserwatch.config.settings import Config
    from browserwatch.model.secrets import Secrets
    from browserwatch.storage.database import Database

_MAX_LISTED = 30
_PAGES_TRIED_UNASKED = 10


def add(
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to watch.")],
    find: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the value to track shows now, such as 389 or 'In stock'.")
    ] = None,
    pick: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Which to track, if several nodes show it.")
    ] = None,
    whole_list: Annotated[
        bool, typer.Option("--list", help="Track the whole list that it is in an item of, on all its pages.")
    ] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The monitor's name.", show_default="from the URL")
    ] = None,
    type_: Annotated[
        Literal["text", "number"] | None, typer.Option("--type", help="How to read it.", show_default="as it looks")
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(help="The decimal mark, if the page leaves it open.")
    ] = None,
    login: Annotated[str | None, typer.Option(metavar="NAME", help="Sign in with this entry of `logins`.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the monitor and leave the file as it is.")] = False,
    config: ConfigOption = DEFAULT_CONFIG,
    data: DataOption = None,
) -> None:
    """Write a monitor for a page, and try it.

    With --find it tracks the node that shows that text. Without, it tracks the price and availability in the page's
    product data or, if there is none, all of its text.

    Example: browserwatch add https://shop.example/espresso --find 389
    """
    from browserwatch.authoring.add.candidates import SearchTerm
    from browserwatch.authoring.naming import name_for
    from browserwatch.config import writing

    if find is None and (pick or whole_list or type_ or decimal):
        raise UserError("--pick, --list, --type and --decimal go with --find. Add --find, or leave them out.")
    terms = [] if find is None else SearchTerm.guesses(find, type_, decimal)
    if terms and not terms[0].text:
        raise UserError("--find is empty. Give the value as the page shows it now, such as --find 389.")
    if type_ == "number" and not any(map(str.isdecimal, terms[0].text)):
        raise UserError("--type number needs digits in --find. Give the number that the page shows now.")

    written = writing.as_written(config)
    taken = common.load_config(config).monitors if written else {}
    if name in taken:
        raise UserError(f"{config} already has a monitor `{name}`. Choose another --name.")
    start: MonitorKeys = {"url": url} | ({"login": login} if login else {})
    if str((written.get("defaults") or {}).get("engine")).lower() == "http":
        start["engine"] = "browser"
    loaded = _config_with(written, name or "page", start)
    name = name or name_for(loaded.monitors["page"].url, taken)
    logs.mask_with(loaded.secrets)

    database = common.open_database(loaded, config, data, create=False)
    proposal = common.run(_propose(loaded, database, written, start, terms, pick, whole_list))
    if not dry_run:
        writing.append_monitors(config, {name: proposal.entry})
    _report(name, proposal, None if dry_run else config, loaded.secrets)


def _config_with(written: dict[str, Any], name: str, entry: MonitorKeys) -> Config:
    """Returns the configuration that the file would give with this entry as its only monitor."""
    from browserwatch.config import emitting
    from browserwatch.config.load import load_text
    from browserwatch.config.problems import ConfigError

    try:
        return load_text(emitting.inline(written | {"monitors": {name: entry}}))
    except ConfigError as error:
        raise UserError("\n".join(dict.fromkeys(problem.message for problem in error.problems))) from None


async def _propose(
    config: Config,
    database: Database,
    written: dict[str, Any],
    start: MonitorKeys,
    terms: list[SearchTerm],
    pick: int | None,
    whole_list: bool,
) -> Proposal:
    from browserwatch.authoring.add.propose import Proposer
    from browserwatch.authoring.page_loader import open_page_loader

    async with open_page_loader(config, database, next(iter(config.monitors.values()))) as loader:
        proposer = Proposer(loader, start, lambda entry: _config_with(written, "new", entry).monitors["new"])
        if isinstance(result := await proposer.search(terms), Failure):
            _fail(f"The page can't be read ({result.reason}): {result.message}")
        if whole_list:
            proposal = await proposer.for_list(_choose_list(result, terms[0], pick), limits.PAGES)
        elif terms:
            candidate = _choose(result, terms[0], pick)
            proposal = await proposer.for_candidate(result, candidate)
            if candidate.listing and not isinstance(proposal, Failure):
                offer = await proposer.for_list(candidate.listing, _PAGES_TRIED_UNASKED)
                proposal = proposal if isinstance(offer, Failure) else replace(proposal, whole_list=offer.entry)
        else:
            proposal = await proposer.for_page(result)
    if isinstance(proposal, Failure):
        _fail(f"A second rendering failed ({proposal.reason}): {proposal.message}")
    return proposal


def _choose_list(result: SearchResult, term: SearchTerm, pick: int | None) -> ListSurvey:
    """Returns the list that shows the term. It takes --pick only if several lists do."""
    lists = {one.listing.rows: one.listing for one in result.candidates if one.listing}
    if len(lists) == 1 and not pick:
        return lists.popitem()[1]
    listing = _choose(result, term, pick).listing if lists or not result.candidates else None
    if listing is None:
        _fail(f"{term.text!r} is not in an item of a list or table. Give the text of one, or leave out --list.")
    return listing


def _choose(result: SearchResult, term: SearchTerm, pick: int | None) -> Candidate:
    """Returns the only candidate, or the one that --pick names. Otherwise it lists them and stops."""
    from browserwatch.cli import display
    from browserwatch.model.text import counted, one_line

    found = result.candidates
    if not found:
        _fail(
            f"The page doesn't show {term.text!r}. Give the value as it stands there now. If it takes a click to "
            "see it, add the page without --find, write `steps`, and look with `browserwatch screenshot`."
            if result.is_page
            else f"The document has no number or JSON member {term.text!r}. Leave out --find to watch all its text."
        )
    if (pick or 1) <= len(found) and (pick or len(found) == 1):
        return found[(pick or 1) - 1]
    rows = (
        (str(number), display.brief(one.value), one_line(one.context, 60), one_line(one.locators[0].where))
        for number, one in enumerate(found[:_MAX_LISTED], 1)
    )
    display.print_table(("N", "VALUE", "CONTEXT", "FOUND BY"), rows)
    listed = f" (the first {_MAX_LISTED} are listed)" if len(found) > _MAX_LISTED else ""
    or_list = " For the whole list, add --list." if any(one.listing for one in found) else ""
    raise UserError(
        f"{term.text!r} is in {counted(len(found), 'place')}{listed}. "
        f"Choose with --pick N, or give more of the text.{or_list} Nothing was added."
    )


def _fail(message: str) -> NoReturn:
    common.err.print(f"{logs.masked(message)} Nothing was added.")
    raise typer.Exit(1)


def _report(name: str, proposal: Proposal, path: Path | None, secrets: Secrets) -> None:
    """Prints the monitor's YAML to standard output, any alternative as comments, and the rest to standard error."""
    from browserwatch.cli import display
    from browserwatch.config.writing import to_yaml

    def shown(entry: MonitorKeys) -> str:
        return to_yaml({name: entry | {"url": secrets.mask(entry["url"])}}).rstrip("\n")

    print(shown(proposal.entry))
    if proposal.without_browser:
        print("\n# The page gets this value from a JSON call. Reading that needs no browser, and costs far less:")
        print("\n".join(f"# {line}" for line in shown(proposal.without_browser).split("\n")[1:]))
    if proposal.whole_list:
        print("\n# This is in an item of a list. To track the whole list, add --list, or use this monitor:")
        print("\n".join(f"# {line}" for line in shown(proposal.whole_list).split("\n")[1:]))
    values = display.summary({key: secrets.mask_value(value) for key, value in proposal.values.items()}).plain
    common.err.print(
        f"Added {name} to {path}. It reads: {values}" if path else f"Nothing was added. It would read: {values}"
    )
    for note in proposal.notes:
        common.err.print(secrets.mask(note))
