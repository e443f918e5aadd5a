"""The replicas of one Alertmanager. They share what they have notified, so one that accepts an alert is enough."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Sequence

from monitor.adapters.receivers.endpoint import Endpoint
from monitor.alerting.dispatch import Audience
from monitor.alerting.episodes import rfc3339
from monitor.alerting.message import Message
from monitor.errors import UnavailableError

log = logging.getLogger(__name__)

_HOLD_SECONDS = 3600  # an alert fires this long without being sent again, so a monitor's restart does not resolve it
_ALERTS = "/api/v2/alerts"


class Alertmanager:
    name = "alertmanager"
    audience: Audience = "alertmanager"
    pages_only = False
    required = True

    def __init__(self, urls: Sequence[str]) -> None:
        self._replicas = [Endpoint.parse(url.removesuffix(_ALERTS), "--alertmanager") for url in urls]
        self._failures: list[str] = []

    async def send(self, messages: Sequence[Message]) -> None:
        now = int(time.time())
        failures = await self._ask_all(_ALERTS, [_alert(message, now) for message in messages])
        if len(failures) == len(self._replicas):
            raise UnavailableError("; ".join(failures))
        if failures and failures != self._failures:
            log.warning("not every Alertmanager replica has the alerts: %s", "; ".join(failures))
        self._failures = failures

    async def check(self) -> str:
        if failures := await self._ask_all("/api/v2/status", None):
            raise UnavailableError("; ".join(failures))
        return f"answers at {', '.join(map(str, self._replicas))}"

    async def _ask_all(self, path: str, body: object) -> list[str]:
        async def failure(replica: Endpoint) -> str:
            try:
                await replica.below(path).request(body)
            except UnavailableError as error:
                return str(error)
            return ""

        return list(filter(None, await asyncio.gather(*map(failure, self._replicas))))


def _alert(message: Message, now: int) -> dict[str, object]:
    """Labels are an alert's identity, so all that can change is in the annotations."""
    episode = message.episode
    labels = {
        "alertname": "Lavr" + episode.kind.title().replace("_", ""),
        "kind": episode.kind,
        "severity": episode.severity,
        "release": episode.release,
        "language": episode.language,
    }
    annotations = {
        "summary": message.title,
        "description": message.description,
        "dashboard_url": message.dashboard,
        "runbook_url": message.runbook,
    }
    return {
        "labels": {name: value for name, value in labels.items() if value},
        "annotations": {name: value for name, value in annotations.items() if value},
        "startsAt": rfc3339(min(episode.fired_at, (message.ended or now) - 1)),  # event time may run ahead
        "endsAt": rfc3339(message.ended or now + _HOLD_SECONDS),
    } | ({"generatorURL": message.dashboard} if message.dashboard else {})
