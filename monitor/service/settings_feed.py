"""Follow the whole settings topic, outside the group, so that the join is right however either topic is keyed."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from monitor.adapters.kafka.cluster import Cluster, Topic
from monitor.adapters.kafka.reader import OutOfPlace, Reader
from monitor.adapters.kafka.records import Records, Wanted
from monitor.errors import UnavailableError
from monitor.records.batches import Raw
from monitor.records.settings import SettingsDecoder

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 20


class SettingsFeed:
    """Keeps its place through reconnections. A topic that appears, grows or is re-created is picked up."""

    def __init__(self, name: str, decoder: SettingsDecoder, take: Callable[[Raw], Awaitable[None]]) -> None:
        self.name = name
        self._take = take
        self._wanted = Wanted(decoder.needs_keys, decoder.needs_headers)
        self._topic: Topic | None = None
        self._next: dict[int, int] = {}
        self._reader: Reader | None = None
        self._connection = AsyncExitStack()

    @property
    def missing(self) -> bool:
        return bool(self.name) and self._topic is None

    async def catch_up(self, cluster: Cluster, behind: SettingsFeed | None = None) -> None:
        """Take every change that the topic holds now. `behind` names a feed that must take each one first."""
        topic = await cluster.topic(self.name) if self.name else None
        if topic is None:
            return
        ends = dict(enumerate(await cluster.ends(topic)))
        if topic != self._topic:
            await self.disconnect()
            self._next = self._next if self._topic and self._topic.id == topic.id else {}
            self._topic = topic
        while any(self._next.get(number, 0) < end for number, end in ends.items()):
            try:
                await self._read(self._reader or await self._connect(cluster, topic, ends), ends, behind)
            except OutOfPlace:
                await self.disconnect()

    async def disconnect(self) -> None:
        self._reader = None
        await self._connection.aclose()

    async def _connect(self, cluster: Cluster, topic: Topic, ends: dict[int, int]) -> Reader:
        beginnings = await cluster.beginnings(topic)
        self._next = {
            number: max(first, min(self._next.get(number, 0), ends[number])) for number, first in enumerate(beginnings)
        }
        self._reader = await self._connection.enter_async_context(Reader.open(cluster.broker, topic, self._wanted))
        self._reader.seek(self._next)
        return self._reader

    async def _read(self, reader: Reader, ends: dict[int, int], behind: SettingsFeed | None) -> None:
        if reader.reached(ends):
            return
        batch = [piece async for piece in reader.read(_PATIENCE_SECONDS, until=ends)]
        if not batch:
            raise UnavailableError(f"Kafka gives no records from {self.name}")
        reached = {number: fetched.next for number, fetched in batch}
        while behind and any(behind._next.get(number, 0) < offset for number, offset in reached.items()):
            await asyncio.sleep(_POLL_SECONDS)
        if records := Records.join([part for _, fetched in batch for part in fetched.parts()]):
            await self._take(records.raw)
        self._next |= reached
