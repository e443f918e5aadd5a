"""`lavr offenders`: from an alert to the records behind it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from monitor.cli import options
from monitor.cli.base import command, json_option
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.kafka.broker import Broker
    from monitor.adapters.store.location import Location
    from monitor.adapters.store.offenders import Selection
    from monitor.service.setup import Setup


@options.group(
    "chosen",
    click.option("--alert", metavar="ID", help="The violations behind this alert."),
    click.option("--release", help="Only this release's."),
    click.option("--language", metavar="TAG", help="Only those counted under this language."),
    click.option("--script", help="Only those in this script, such as Arabic."),
    options.since_option,
    options.until_option,
)
def selection_options(
    alert: str | None,
    release: str | None,
    language: str | None,
    script: str | None,
    since: int | None,
    until: int | None,
) -> Selection:
    from monitor.adapters.store.offenders import Selection
    from monitor.adherence.tags import counted_as

    return Selection(alert, release, language and (counted_as(language) or language), script, since, until)


@command("offenders")
@selection_options
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="The newest so many.")
@options.kafka_options
@options.store_options
@options.setup_options
@json_option
def main(
    config: Config, chosen: Selection, limit: int, broker: Broker, store: Location, setup: Setup, as_json: bool
) -> None:
    """Fetch violating records from Kafka. This prints transcripts and user ids."""
    import asyncio

    from monitor.adapters.store.offenders import latest_violations
    from monitor.cli.output import print_json, print_table
    from monitor.service import logs
    from monitor.service.offenders import with_records

    logs.configure("text", "error")
    with store.reading() as database:
        violations = latest_violations(database, chosen, limit)
    rows = asyncio.run(with_records(violations, broker, setup.pipeline))
    if as_json:
        print_json(rows)
    elif not rows:
        print("No stored violation matches.")
    else:
        columns = ["time", "release", "language", "cause", "characters", "partition", "offset", "user_id"]
        cells = ([*map(row.get, columns), row["text"] or row["record"] or f"({row['gone']})"] for row in rows)
        print_table([*columns, "text"], cells, right=["partition", "offset"])
