"""`lavr doctor`: check a setup before relying on it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from monitor.cli import options
from monitor.cli.base import command, json_option
from monitor.cli.receivers import alerting_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.kafka.broker import Broker
    from monitor.adapters.store.location import Location
    from monitor.service.oncall import Alerting
    from monitor.service.setup import Setup


@command("doctor")
@options.kafka_options
@options.events_topic_option
@options.settings_topic_option
@options.store_options
@options.setup_options
@alerting_options
@click.option("--sample", type=click.IntRange(1, 100_000), default=2000, show_default=True, help="Events to examine.")
@click.option("--test-alert", is_flag=True, help="Send a page of kind `test` to every receiver.")
@json_option
def main(
    config: Config,
    broker: Broker,
    events_topic: str,
    settings_topic: str,
    store: Location,
    setup: Setup,
    alerting: Callable[[Broker], Alerting],
    sample: int,
    test_alert: bool,
    as_json: bool,
) -> None:
    """Check the broker, topics, records, store and receivers. Exit 1 if something must be fixed."""
    import asyncio

    from monitor.cli.output import print_json, print_table
    from monitor.service import logs
    from monitor.service.doctor import Doctor

    logs.configure("text", "error")
    doctor = Doctor(broker, events_topic, settings_topic, store, setup.pipeline, alerting(broker))
    findings = asyncio.run(doctor.examine(sample, test_alert))
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        lines = (
            [check, status, sentence] if not nth else ["", "", sentence]
            for check, status, detail in findings
            for nth, sentence in enumerate(detail.split(". "))
        )
        print_table(["check", "status", "detail"], lines)
    sys.exit(any(finding.status == "fail" for finding in findings))
