"""A Kafka topic of alerts as JSON, keyed by the alert's id."""

from __future__ import annotations

from collections.abc import Sequence

import orjson

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Cluster
from monitor.adapters.kafka.writer import Writer
from monitor.alerting.dispatch import Audience
from monitor.alerting.message import Message


class AlertsTopic:
    audience: Audience = "programs"
    pages_only = False

    def __init__(self, broker: Broker, topic: str, *, required: bool) -> None:
        self.name, self.required = f"topic {topic}", required
        self._broker, self._topic = broker, topic

    async def send(self, messages: Sequence[Message]) -> None:
        async with Writer.open(self._broker) as writer:
            await writer.create(self._topic)
            await writer.send(self._topic, [(one.episode.id, orjson.dumps(one.as_json())) for one in messages])

    async def check(self) -> str:
        return "exists" if await self.exists() else "will be created for the first alert"

    async def exists(self) -> bool:
        async with Cluster.connect(self._broker) as cluster:
            return await cluster.topic(self._topic) is not None
