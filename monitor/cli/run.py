"""`lavr run`: the long-lived monitor."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from monitor.cli import options
from monitor.cli.base import command
from monitor.cli.manifests import style_option, template_option, think_option
from monitor.cli.receivers import alerting_options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.kafka.broker import Broker
    from monitor.adapters.store.location import Location
    from monitor.service.hints import HintOptions
    from monitor.service.oncall import Alerting
    from monitor.service.setup import Setup
    from monitor.web.access import Listener


@options.group(
    "hints",
    click.option("--serve-hints", is_flag=True, help="Answer /api/hints/USER, which discloses a user's languages."),
    click.option("--hints-topic", metavar="TOPIC", help="Publish users' hints to this compacted topic."),
    style_option(),
    think_option,
    template_option,
)
def hint_options(
    serve_hints: bool, hints_topic: str | None, style: str, think: bool, template: str | None
) -> HintOptions:
    from monitor.offline.hints import prompt
    from monitor.service.hints import HintOptions

    prompt(["en"], style, think=think, template=template)  # a bad template fails now, not at the first request
    return HintOptions(serve_hints, hints_topic, style, think, template)


@command("run")
@options.kafka_options
@options.events_topic_option
@options.settings_topic_option
@click.option("--group", default="lavr-monitor", show_default=True, help="Workers in one group share the partitions.")
@click.option("--until-caught-up", is_flag=True, help="Exit once all is stored, evaluated and delivered.")
@options.store_options
@options.mix_option
@options.setup_options
@options.listen_options
@alerting_options
@hint_options
@click.option(
    "--log-format",
    type=click.Choice(["auto", "text", "json"]),
    default="auto",
    help="auto: JSON, or text on a terminal.",
)
@click.option("--log-level", type=click.Choice(["debug", "info", "warning", "error"]), default="info")
def main(
    config: Config,
    broker: Broker,
    events_topic: str,
    settings_topic: str,
    group: str,
    until_caught_up: bool,
    store: Location,
    mix: bool,
    setup: Setup,
    listener: Listener,
    alerting: Callable[[Broker], Alerting],
    hints: HintOptions,
    log_format: str,
    log_level: str,
) -> None:
    """Count a Kafka topic into ClickHouse, and alert on regressions."""
    from monitor.service import app, logs
    from monitor.service.ingest import Source
    from monitor.service.worker import Plan

    logs.configure(log_format, log_level)
    source = Source(broker, events_topic, settings_topic, group, until_caught_up)
    with store.writing() as database:
        app.run(Plan(source, setup, listener, mix, hints, alerting(broker)), database)
