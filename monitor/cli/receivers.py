"""The options that say where alerts go, for `run` and `doctor`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from monitor.cli import options
from monitor.config import Config

if TYPE_CHECKING:
    from monitor.adapters.kafka.broker import Broker
    from monitor.service.oncall import Alerting


@options.group(
    "alerting",
    click.option("--alertmanager", metavar="URL", multiple=True, help="Each replica: repeat it, or use commas."),
    click.option("--notify", metavar="APPRISE_URL", multiple=True, help="Gets warnings and pages. Repeatable."),
    click.option("--notify-pages", metavar="APPRISE_URL", multiple=True, help="Gets pages only. Repeatable."),
    click.option(
        "--alerts-topic", default="lavr.alerts", show_default=True, help="Made for the first alert; '' for none."
    ),
    click.option("--heartbeat-url", metavar="URL", help="Fetched while the monitor can see, for a dead man's switch."),
    click.option("--public-url", metavar="URL", help="Where people reach the page, for links in alerts."),
    click.option("--runbook-url", metavar="URL", help="Where people read docs/runbook.md, for links in alerts."),
)
def alerting_options(
    config: Config,
    alertmanager: tuple[str, ...],
    notify: tuple[str, ...],
    notify_pages: tuple[str, ...],
    alerts_topic: str,
    heartbeat_url: str | None,
    public_url: str | None,
    runbook_url: str | None,
) -> Callable[[Broker], Alerting]:
    """Call the result with the broker, which the alerts topic needs."""
    from monitor.adapters.receivers import Receiver
    from monitor.adapters.receivers.alertmanager import Alertmanager
    from monitor.adapters.receivers.endpoint import Endpoint
    from monitor.adapters.receivers.notifier import Notifier
    from monitor.adapters.receivers.topic import AlertsTopic
    from monitor.alerting.health import Health
    from monitor.alerting.message import Links
    from monitor.service.oncall import Alerting

    replicas = [url.strip() for urls in alertmanager for url in urls.split(",") if url.strip()]
    receivers: list[Receiver] = [Alertmanager(replicas)] if replicas else []
    pages_only = dict.fromkeys(notify_pages, True) | dict.fromkeys(notify, False)
    receivers += [Notifier(url, pages_only=only) for url, only in pages_only.items() if url]
    heartbeat = Endpoint.parse(heartbeat_url, "--heartbeat-url") if heartbeat_url else None
    for option, url in {"--public-url": public_url, "--runbook-url": runbook_url}.items():
        if url and Endpoint.parse(url, option).url.password:
            raise click.UsageError(f"{option} goes into every alert, so it must hold no password")
    links, health = Links(public_url or "", runbook_url or ""), config.table("health", Health)
    chosen = click.get_current_context().get_parameter_source("alerts_topic") is not ParameterSource.DEFAULT

    def with_topic(broker: Broker) -> Alerting:
        topics = [AlertsTopic(broker, alerts_topic, required=chosen)] if alerts_topic else []
        return Alerting([*receivers, *topics], heartbeat, links, health)

    return with_topic
