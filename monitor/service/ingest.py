"""The ingest loop: resume, fetch, count, store, confirm."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Cluster, Topic
from monitor.adapters.kafka.reader import Group, OutOfPlace, Reader
from monitor.adapters.kafka.records import Wanted
from monitor.adapters.store.log import Log
from monitor.counting.counter import Counter
from monitor.counting.intake import Batch
from monitor.errors import InputError, UnavailableError
from monitor.records.batches import Fault
from monitor.service.assignment import Assignment
from monitor.service.settings_feed import SettingsFeed
from monitor.service.status import Status

log = logging.getLogger(__name__)

_GATHER_SECONDS = 0.5
_COMMIT_SECONDS = 1.5
_HEARTBEAT_SECONDS = 10  # an empty commit says that the partitions are idle, not abandoned
_LARGE_COMMIT = 100_000  # rows
_INTRUDER_SECONDS = 30


@dataclass(frozen=True)
class Source:
    broker: Broker
    events_topic: str
    settings_topic: str
    group: str
    until_caught_up: bool


@dataclass(frozen=True)
class _Session:
    """What lasts for one connection to one topic. Whatever it has not stored when it ends is read again."""

    cluster: Cluster
    topic: Topic
    reader: Reader
    assignment: Assignment


class _TopicGone(Exception):
    """The topic is no longer the one that was being read."""


class Ingest:
    def __init__(self, source: Source, store: Log, counter: Counter, settings: SettingsFeed, status: Status) -> None:
        self.stream = ""
        self.caught_up = False
        self.leads = not store.shared  # the group's leader is whoever was last given partition 0
        self._source, self._store, self._counter = source, store, counter
        self._settings, self._status = settings, status
        self._targets: dict[int, int] | None = None  # with --until-caught-up: the ends at the start
        self._stopping = self._joinable = False
        self._committed_at = self._alone_until = 0.0

    def stop(self) -> None:
        """Have `run` store what it has counted and return."""
        self._stopping = True

    async def run(self) -> None:
        while not self._stopping:
            try:
                await self._status.retrying("broker", self._connect)
            except _TopicGone:
                log.warning(
                    "topic %s was deleted; its successor will be read from the start", self._source.events_topic
                )

    async def _connect(self) -> None:
        source = self._source
        async with Cluster.connect(source.broker) as cluster:
            topic = await cluster.topic(source.events_topic)
            if topic is None:
                raise (UnavailableError if self.stream else InputError)(f"Kafka has no topic {source.events_topic!r}")
            self._status.succeeded("broker")
            if source.until_caught_up and topic.stream != self.stream:
                self._targets = dict(enumerate(await cluster.ends(topic)))
            self.stream = topic.stream
            try:
                await self._settings.catch_up(cluster)
                self._status.obstacles.pop("settings", None)
                wanted = Wanted(self._counter.events.needs_keys, self._counter.events.needs_headers)
                async with Reader.open(source.broker, topic, wanted, Group(source.group, self._assigned)) as reader:
                    await self._consume(_Session(cluster, topic, reader, Assignment(topic.stream, self._counter)))
            finally:
                await self._settings.disconnect()

    def _assigned(self, partitions: set[int]) -> None:
        self.leads = 0 in partitions or not self._store.shared

    async def _consume(self, session: _Session) -> None:
        while not self._stopping:
            with suppress(OutOfPlace):
                await self._resume(session)
                while not self._stopping:
                    await self._count_batch(session)
                    if self._commit_is_due(session):
                        await self._commit(session)
            if session.assignment.moved:
                with suppress(OutOfPlace):
                    await self._commit(session)

    async def _resume(self, session: _Session) -> None:
        """Seek each assigned partition to where the store says."""
        assigned = await session.reader.assignment(_GATHER_SECONDS)
        topic = await self._topic_now(session)
        if assigned is None:
            raise OutOfPlace
        await self._require_sole_reader(assigned, topic)
        await self._status.in_store(self._store.catch_up)
        held = list(map(range, await session.cluster.beginnings(topic), await session.cluster.ends(topic)))
        mine = {number: offsets for number, offsets in enumerate(held) if number in assigned}
        session.reader.seek(session.assignment.resume(mine, self._store.positions))
        self._status.partitions.set(len(mine))
        self._status.obstacles.pop("group", None)
        log.info("reading %d of the %d partitions of %s", len(mine), topic.partitions, topic.name)

    async def _count_batch(self, session: _Session) -> None:
        gathered = session.assignment.gathering()
        async for number, fetched in session.reader.read(_GATHER_SECONDS, until=self._targets):
            gathered.add(number, fetched)
        await self._settings.catch_up(session.cluster)
        self._require_languages(session.assignment.count(gathered))

    def _commit_is_due(self, session: _Session) -> bool:
        if self._targets is not None and session.reader.reached(self._targets):
            return True
        interval = _COMMIT_SECONDS if session.assignment.moved else _HEARTBEAT_SECONDS
        return time.monotonic() - self._committed_at >= interval or session.assignment.rows >= _LARGE_COMMIT

    async def _commit(self, session: _Session) -> None:
        assignment = session.assignment
        # 1. The records belong to this stream only if the topic is still the same one.
        await self._topic_now(session)
        for number, cursor in assignment.cursors.items():
            cursor.end = max(cursor.end, session.reader.end(number) or 0)
        # 2. Counts and offsets are stored together. While the store is down this waits, and nothing more is fetched.
        commit = assignment.take_commit()
        stored = await self._status.in_store(lambda: self._store.append(commit))
        self._committed_at = time.monotonic()
        # 3. If another worker has counted some of these records, all is dropped and read again from where it ended.
        if not stored:
            self._status.conflicts.inc()
            assignment.forget()
            raise OutOfPlace
        # 4. The rest only tells others. A crash here loses nothing.
        assignment.confirm()
        self._status.stored(commit)
        self._status.users.set(self._counter.users.count)
        await session.reader.publish_progress({stored.partition: stored.next for stored in commit.ranges})
        if self._targets is not None:
            ends = self._targets.items()
            self.caught_up = all(self._store.positions.get((self.stream, number), 0) >= end for number, end in ends)
            self._stopping |= self.caught_up

    async def _require_sole_reader(self, assigned: set[int], topic: Topic) -> None:
        """An embedded store must see every partition. A newcomer stops at once; the first worker waits for that."""
        if self._store.shared or len(assigned) >= topic.partitions:
            self._alone_until = math.inf
            return
        self._alone_until = min(self._alone_until, time.monotonic() + _INTRUDER_SECONDS)
        if time.monotonic() > self._alone_until:
            raise InputError(
                f"another consumer shares group {self._source.group!r}, but an embedded store serves one worker: "
                "use --clickhouse to scale out, or another --group"
            )
        await asyncio.sleep(_GATHER_SECONDS)
        raise OutOfPlace

    def _require_languages(self, events: Batch | None) -> None:
        """A mistyped settings topic would use up the stream with nothing scored, so the first events decide."""
        if self._joinable or events is None or (events.fault != Fault.NONE).all():
            return
        known = any(stream == self.stream and offset for (stream, _), offset in self._store.positions.items())
        if self._settings.missing and events.languages is None and not known:
            raise InputError(
                f"Kafka has no topic {self._settings.name!r}, and the events carry no languages: "
                "name the topic with --settings-topic, or pass --settings-topic '' to go on without one"
            )
        self._joinable = True

    async def _topic_now(self, session: _Session) -> Topic:
        topic = await session.cluster.topic(session.topic.name)
        if topic is None or topic.id != session.topic.id:
            raise _TopicGone
        return topic
