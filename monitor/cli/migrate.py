"""`lavr migrate`: bring a store's schema up to date."""

from __future__ import annotations

from typing import TYPE_CHECKING

from monitor.cli.base import command, json_option
from monitor.cli.options import store_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.store.location import Location


@command("migrate")
@store_options
@json_option
def main(config: Config, store: Location, as_json: bool) -> None:
    """Create the tables, or upgrade them. `run` and `replay` do this by themselves."""
    from monitor.adapters.store.migrations import VERSION, migrate
    from monitor.cli.output import print_json

    with store.writing() as database:
        migrate(database)
    if as_json:
        print_json({"version": VERSION})
    else:
        print(f"The store is at schema version {VERSION}.")
