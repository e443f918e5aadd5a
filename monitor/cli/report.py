"""`lavr report`: LAVR and its relative change, by language and release."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.base import command, json_option
from monitor.cli.options import since_option, store_options, until_option
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location

_CSV_COLUMNS = ("language", "release", "utterances", "violations", "lavr", "baseline", "relative_change")


@command("report")
@store_options
@since_option
@until_option
@click.option("--by", metavar="NAMES", multiple=True, help="Split by length, hint or a configured label.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows as CSV.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a self-contained page to a file.")
def main(
    config: Config,
    store: Location,
    since: int | None,
    until: int | None,
    by: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    html: Path | None,
) -> None:
    """Show LAVR for each language and release, against its baseline."""
    from monitor.cli.csv_output import print_csv
    from monitor.cli.output import print_json
    from monitor.cli.tables import print_report, warn_of_unscored
    from monitor.service.reporting import build_report

    if as_json + as_csv + bool(html) > 1:
        raise click.UsageError("give only one of --json, --csv and --html")
    if html:
        _write_page(store, since, until, html)
        return
    names = dict.fromkeys(name.strip() for value in by for name in value.split(","))
    dimensions = [name for name in names if name not in ("", "language", "release")]
    with store.reading() as database:
        report = build_report(database, since, until, dimensions)
    warn_of_unscored(report["records"]["scored"], report["reasons"])
    if as_json:
        print_json(report)
    elif as_csv:
        columns = list(dict.fromkeys([*_CSV_COLUMNS[:2], *dimensions, *_CSV_COLUMNS, *next(iter(report["rows"]), ())]))
        print_csv(columns, ([row[name] for name in columns] for row in report["rows"]))
    else:
        print_report(report, dimensions)


def _write_page(store: Location, since: int | None, until: int | None, file: Path) -> None:
    from monitor.web.document import report_document

    with store.reading() as database:
        page = report_document(database, since, until, int(time.time()))
    file.write_text(page, encoding="utf-8")
    click.echo(f"Wrote {file}", err=True)
