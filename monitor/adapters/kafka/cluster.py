"""Questions about topics. They go over connections of their own, so they never queue behind a fetch."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from aiokafka import AIOKafkaClient, AIOKafkaConsumer, TopicPartition, errors

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.failures import kafka_errors
from monitor.adapters.kafka.internals.closing import close
from monitor.adapters.kafka.internals.metadata import DescribeTopic
from monitor.errors import InputError, UnavailableError


@dataclass(frozen=True)
class Topic:
    name: str
    id: str
    partitions: int

    @property
    def stream(self) -> str:
        """What offsets are stored under. A re-created topic is another stream."""
        return f"{self.name}@{self.id}"

    def partition(self, number: int) -> TopicPartition:
        return TopicPartition(self.name, number)


class Cluster:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self._client = AIOKafkaClient(**broker.options)
        self._offsets = AIOKafkaConsumer(**broker.options, isolation_level="read_committed")

    @classmethod
    @asynccontextmanager
    async def connect(cls, broker: Broker) -> AsyncIterator[Cluster]:
        cluster = cls(broker)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(cluster._client.close)
            stack.push_async_callback(close, cluster._offsets)
            with kafka_errors():
                try:
                    await cluster._client.bootstrap()
                except errors.KafkaConnectionError:
                    advice = "check the address, and the TLS and SASL options"
                    raise UnavailableError(f"cannot connect to Kafka at {broker.servers}; {advice}") from None
                await cluster._offsets.start()
            yield cluster

    async def topic(self, name: str) -> Topic | None:
        """A topic as it is now, or None if there is none. Asking never creates it."""
        with kafka_errors():
            try:
                response = await self._client.send(self._client.get_random_node(), DescribeTopic(name))
            except NotImplementedError:
                raise InputError("Kafka 2.8 or later is needed, for its topic ids") from None
            [(error, _, high, low, _, partitions, *_)] = response.topics
            if error == errors.UnknownTopicOrPartitionError.errno:
                return None
            if error:
                raise errors.for_code(error)(name)
        return Topic(name, f"{high % 2**64:016x}{low % 2**64:016x}", len(partitions))

    async def beginnings(self, topic: Topic) -> list[int]:
        """For each partition, the earliest offset still held."""
        partitions = list(map(topic.partition, range(topic.partitions)))
        with kafka_errors():
            return list(map((await self._offsets.beginning_offsets(partitions)).__getitem__, partitions))

    async def ends(self, topic: Topic) -> list[int]:
        """For each partition, the offset after all that can be read: an open transaction holds it back."""
        partitions = list(map(topic.partition, range(topic.partitions)))
        with kafka_errors():
            return list(map((await self._offsets.end_offsets(partitions)).__getitem__, partitions))
