"""`lavr sql`: query the store, which is the only way to run SQL on an embedded one."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from monitor.cli.base import command, json_option
from monitor.cli.options import store_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location


@command("sql")
@click.argument("query")
@store_options
@json_option
def main(config: Config, query: str, store: Location, as_json: bool) -> None:
    """Run a read-only query on the views. `-` reads it from standard input."""
    import orjson

    from monitor.cli.output import print_json, print_table

    sql = (sys.stdin.read() if query == "-" else query).strip().removesuffix(";")
    with store.reading() as database:
        lines = database.read(sql, {}, "JSONCompactEachRowWithNames", guarded=True).splitlines()
    names, *rows = map(orjson.loads, lines or [b"[]"])
    if as_json:
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    else:
        print_table(names, rows)
