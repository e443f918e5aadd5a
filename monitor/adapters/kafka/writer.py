"""Write to the low-volume topics that the monitor owns."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Cluster
from monitor.adapters.kafka.failures import kafka_errors
from monitor.adapters.kafka.internals.closing import close

_SEND_SECONDS = 30


class Writer:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._producer = AIOKafkaProducer(**cluster.broker.options, enable_idempotence=True)

    @classmethod
    @asynccontextmanager
    async def open(cls, broker: Broker) -> AsyncIterator[Writer]:
        async with Cluster.connect(broker) as cluster:
            writer = cls(cluster)
            try:
                with kafka_errors():
                    await writer._producer.start()
                yield writer
            finally:
                await close(writer._producer)

    async def create(self, topic: str, *, partitions: int = 1, compacted: bool = False) -> None:
        """Create a topic, with up to three replicas, unless it exists."""
        if await self._cluster.topic(topic):
            return
        request = NewTopic(topic, partitions, 1, topic_configs={"cleanup.policy": "compact"} if compacted else {})
        admin = AIOKafkaAdminClient(**self._cluster.broker.options)
        with kafka_errors():
            try:
                await admin.start()
                request.replication_factor = min(len((await admin.describe_cluster())["brokers"]), 3)
                [(_, error, *_)] = (await admin.create_topics([request])).topic_errors
            finally:
                await admin.close()
            if error not in (0, errors.TopicAlreadyExistsError.errno):
                raise errors.for_code(error)(topic)

    async def send(self, topic: str, records: Iterable[tuple[str, bytes | None]]) -> None:
        """Send keys and values, and return once Kafka has confirmed them all."""
        with kafka_errors():
            async with asyncio.timeout(_SEND_SECONDS):
                sent = [await self._producer.send(topic, value, key.encode()) for key, value in records]
                await asyncio.gather(*sent)
