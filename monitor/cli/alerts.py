"""`lavr alerts`: the alert history."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from monitor.cli.base import command, json_option
from monitor.cli.options import since_option, store_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location


@command("alerts")
@store_options
@since_option
@click.option("--firing", is_flag=True, help="Only those that have not resolved.")
@json_option
def main(config: Config, store: Location, since: int | None, firing: bool, as_json: bool) -> None:
    """List alerts, with a row for each severity reached."""
    from monitor.adapters.store.alerts import episodes
    from monitor.cli.output import print_json
    from monitor.cli.tables import print_alerts

    with store.reading() as database:
        found = [episode for episode in episodes(database, since or 0) if not firing or episode.resolved_at is None]
    if as_json:
        print_json([episode.as_json() for episode in found])
    else:
        print_alerts(found)
