"""`lavr demo`: made-up traffic with a planted regression."""

from __future__ import annotations

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import options
from monitor.cli.base import command, json_option
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.web.access import Listener


@command("demo")
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="Keep the store in this directory.")
@click.option("--serve/--no-serve", default=None, help="Stay and serve the page. [on a terminal, or with --listen]")
@options.listen_options
@click.option("--feed-kafka", metavar="HOST:PORT", help="Instead, produce the traffic to a test broker until stopped.")
@options.events_topic_option
@options.settings_topic_option
@json_option
def main(
    config: Config,
    data: Path | None,
    serve: bool | None,
    listener: Listener,
    feed_kafka: str | None,
    events_topic: str,
    settings_topic: str,
    as_json: bool,
) -> None:
    """Watch a canary start to write Hindi in Urdu script. Needs no broker and no server."""
    import asyncio
    import tempfile

    from monitor.adapters.kafka.broker import Broker
    from monitor.adapters.store.alerts import episodes
    from monitor.adapters.store.location import Location
    from monitor.cli import serve as page
    from monitor.cli.output import print_json, progress
    from monitor.cli.tables import print_alerts, print_report
    from monitor.demo.traffic import CANARY, HISTORY_MINUTES, Traffic
    from monitor.service.demo import feed, fill
    from monitor.service.reporting import build_report

    traffic = Traffic(int(time.time()) // 60)
    if feed_kafka:
        asyncio.run(feed(Broker(feed_kafka), events_topic, settings_topic, traffic))
        return
    with tempfile.TemporaryDirectory(prefix="lavr-") as scratch, Location(data or Path(scratch)).writing() as database:
        with progress("records") as advance:
            fill(database, traffic, advance)
        report, alerts = build_report(database, None, None), episodes(database)
        if as_json:
            print_json(report | {"alerts": [alert.as_json() for alert in alerts]})
        else:
            print(f"{HISTORY_MINUTES // 60} hours of made-up traffic. {CANARY} writes some Hindi in Urdu script.\n")
            print_report(report)
            print("\nAlerts")
            print_alerts(alerts)
        sys.stdout.flush()
        if serve or (serve is None and (listener.chosen or (sys.stdin.isatty() and sys.stdout.isatty()))):
            page.serve(database, listener)
        elif not as_json:
            print("\n`lavr demo --serve` shows this as a web page.")
