"""`lavr replay`: the monitor over files. It is also the backtest."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from monitor.cli import options
from monitor.cli.base import command, json_option
from monitor.config import Config
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location
    from monitor.service.replay import Summary
    from monitor.service.setup import Setup

_INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)


@command("replay")
@click.argument("events", nargs=-1, required=True, type=_INPUT)
@click.option("--settings", type=_INPUT, help="Users' languages. Not needed if the events carry them.")
@options.store_options
@options.mix_option
@options.setup_options
@json_option
def main(
    config: Config,
    events: tuple[str, ...],
    settings: str | None,
    store: Location,
    mix: bool,
    setup: Setup,
    as_json: bool,
) -> None:
    """Count files of events, and say what would have fired and when. Notifies nobody.

    Files are JSON Lines, CSV, TSV or Parquet, gzipped or not; `-` is standard input.
    """
    from monitor.adapters.files import read_chunks
    from monitor.adapters.store.alerts import episodes, standings
    from monitor.adapters.store.evidence import forget_conclusions
    from monitor.cli.output import print_json, printable, progress
    from monitor.cli.tables import describe_records, print_alerts, warn_of_unscored
    from monitor.service.replay import Replay, Summary, conclude, load_settings

    if [*events, settings].count("-") > 1:
        raise InputError("standard input can be read only once")
    limits, total = setup.pipeline.limits, Summary("")
    with store.writing() as database:
        counter = setup.counter(database, files=True, mix=mix)
        if settings:
            with progress("settings") as advance:
                chunks = read_chunks(settings, counter.settings.required, limits=limits)
                _complain(load_settings(settings, counter, chunks, advance))
        for path in events:
            with progress("events") as advance:
                chunks = read_chunks(path, counter.events.required, limits=limits)
                replay = Replay(path, database, counter, setup.retention, has_settings=bool(settings))
                summary = replay.run(chunks, advance)
            _complain(summary)
            if not summary.reasons and not summary.counted_before:
                click.echo(f"lavr: {click.format_filename(path)} holds no records", err=True)
            total.add(summary)
        if total.counted_before and not total.reasons and not mix:
            forget_conclusions(database)  # the same backtest again, perhaps with other detector settings
        with progress("minutes evaluated") as advance:
            conclude(database, setup, advance)
        alerts = episodes(database)
        if (pin := setup.detector.baseline) and not standings(database, pin):
            click.echo(printable(f"lavr: warning: the pinned baseline {pin!r} has no scored events"), err=True)

    warn_of_unscored(total.reasons[""], total.by_reason())
    if as_json:
        history = [alert.as_json() for alert in alerts]
        print_json({"records": total.records(), "counted_before": total.counted_before, "alerts": history})
        return
    print(f"Records: {describe_records(total.records(), total.by_reason())}.")
    if total.counted_before:
        print(f"Another {total.counted_before:,} keep their earlier verdicts. To judge them anew, use a new store.")
    print()
    if alerts or total.reasons[""] or total.counted_before:
        print_alerts(alerts)
    else:
        print("Nothing was scored, so nothing could fire.")


def _complain(summary: Summary) -> None:
    from monitor.cli.output import printable

    more = summary.bad - len(summary.problems)
    for problem in [*summary.problems, *([f"{more:,} more records were rejected"] if more else [])]:
        click.echo(printable(f"lavr: {summary.name}, {problem}"), err=True)
