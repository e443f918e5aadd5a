"""`lavr gate`: the rollout verdict."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from monitor.cli.base import command, json_option
from monitor.cli.options import store_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location

_EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@command("gate")
@click.argument("release")
@store_options
@click.option(
    "--stale-after",
    metavar="MINUTES",
    type=click.IntRange(min=1),
    default=15,
    show_default=True,
    help="A release without events for this long cannot pass.",
)
@json_option
def main(config: Config, release: str, store: Location, stale_after: int, as_json: bool) -> None:
    """Say whether RELEASE may roll out: exit 0 pass, 1 fail, 3 inconclusive."""
    from monitor.adapters.store.progress import verdict
    from monitor.cli.output import print_json, printable

    with store.reading() as database:
        found = verdict(database, release, stale_after)
    if as_json:
        print_json(found._asdict())
    else:
        print(f"{found.verdict}: {printable(found.reason)}")
    sys.exit(_EXIT_CODES[found.verdict])
