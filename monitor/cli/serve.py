"""`lavr serve`: the page and the API over a store, without reading Kafka."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from monitor.cli.base import command
from monitor.cli.options import listen_options, store_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.store.database import Database
    from monitor.adapters.store.location import Location
    from monitor.web.access import Listener


@command("serve")
@store_options
@listen_options
def main(config: Config, store: Location, listener: Listener) -> None:
    """Serve the page for a store, such as one that `replay` filled."""
    with store.reading() as database:
        serve(database, listener)


def serve(database: Database, listener: Listener) -> None:
    from monitor.web.server import serve_until_signal

    serve_until_signal(database, listener, lambda url: click.echo(f"The page is at {url} (Ctrl-C stops it)", err=True))
