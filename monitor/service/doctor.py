"""Check a setup from end to end. Nothing is created, and no group is joined."""

from __future__ import annotations

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from monitor.adapters.kafka import samples
from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Cluster, Topic
from monitor.adapters.kafka.records import Records
from monitor.adapters.receivers import Receiver
from monitor.adapters.receivers.topic import AlertsTopic
from monitor.adapters.store.embedded import Reader
from monitor.adapters.store.location import Location
from monitor.adapters.store.migrations import VERSION, stored_version
from monitor.adapters.store.server import Server
from monitor.alerting import diagnosis
from monitor.alerting.diagnosis import Finding
from monitor.alerting.episodes import GOING_ON_SECONDS, Episode, rfc3339
from monitor.alerting.message import compose
from monitor.counting.counter import Counter, Pipeline
from monitor.counting.event_ids import RecentIds
from monitor.counting.places import Places
from monitor.errors import InputError, UnavailableError
from monitor.records.batches import Raw
from monitor.service.oncall import Alerting
from monitor.service.settings_feed import SettingsFeed

_TEST_SECONDS = 120  # for which the test alert fires in Alertmanager


@dataclass(frozen=True)
class Doctor:
    broker: Broker
    events_topic: str
    settings_topic: str
    store: Location
    pipeline: Pipeline
    alerting: Alerting

    async def examine(self, sample: int, test_alert: bool) -> list[Finding]:
        """A check that fails stops only those that depend on it."""
        findings = []
        parts = {"broker": self._kafka(sample), "store": self._store(), "receivers": self._people()}
        parts |= {receiver.name: self._receiver(receiver, test_alert) for receiver in self.alerting.receivers}
        for name, part in parts.items():
            try:
                async for finding in part:
                    findings.append(finding)
            except (InputError, UnavailableError, OSError) as error:
                findings.append(Finding(name, "fail", str(error)))
        return findings

    async def _kafka(self, sample: int) -> AsyncIterator[Finding]:
        async with Cluster.connect(self.broker) as cluster:
            yield Finding("broker", "ok", f"answers at {self.broker.servers}")
            counter = Counter(self.pipeline, secrets.token_hex())
            yield await self._settings(cluster, counter)
            if (topic := await cluster.topic(self.events_topic)) is None:
                yield Finding("events", "fail", f"there is no topic {self.events_topic!r}: check --events-topic")
                return
            for finding in await _events(cluster, topic, counter, sample):
                yield finding

    async def _settings(self, cluster: Cluster, counter: Counter) -> Finding:
        """The whole topic is read: a sample could not show what share of the events joins."""
        if not self.settings_topic:
            return Finding("settings", "ok", "no topic is used, so events must carry their languages")
        records = rejected = 0
        problem = ""

        async def take(raw: Raw) -> None:
            nonlocal records, rejected, problem
            problems = counter.apply_settings(raw).problems
            records, rejected = records + len(raw.values), rejected + len(problems)
            problem = problem or next(iter(problems.values()), "")

        feed = SettingsFeed(self.settings_topic, counter.settings, take)
        try:
            await feed.catch_up(cluster)
        finally:
            await feed.disconnect()
        if feed.missing:
            advice = "check --settings-topic, unless events carry their languages"
            return Finding("settings", "warn", f"there is no topic {self.settings_topic!r}: {advice}")
        return diagnosis.of_settings(records, rejected, problem)

    async def _store(self) -> AsyncIterator[Finding]:
        store = self.store
        if not store.url and not (store.directory / "clickhouse").is_dir():
            yield Finding("store", "ok", f"there is none at {store.directory} yet; `lavr run` makes it")
            return
        with closing(Server(store.url, store.password, store.ca) if store.url else Reader(store.directory)) as database:
            version = await asyncio.to_thread(stored_version, database)
        if version == VERSION:
            yield Finding("store", "ok", f"answers, with schema version {version}")
        else:
            advice = "`lavr migrate` or `lavr run` brings it up to date"
            yield Finding("store", "warn", f"answers, with schema version {version} of {VERSION}; {advice}")

    async def _people(self) -> AsyncIterator[Finding]:
        if not self.alerting.reaches_people:
            yield Finding("receivers", "warn", "no alert will reach a person: give --alertmanager or --notify")

    async def _receiver(self, receiver: Receiver, test_alert: bool) -> AsyncIterator[Finding]:
        try:
            state = await receiver.check()
            if test_alert and (not isinstance(receiver, AlertsTopic) or await receiver.exists()):
                now = int(time.time())
                test = Episode("test", "page", None, None, now, None, now, now, summary="A test from `lavr doctor`.")
                ends = now + _TEST_SECONDS if receiver.audience == "alertmanager" else None
                await receiver.send([replace(compose(test, None, self.alerting.links), ended=ends)])
                state = "accepted the test alert"
        except (InputError, UnavailableError) as error:
            yield Finding(receiver.name, "fail" if receiver.required else "warn", str(error))
        else:
            yield Finding(receiver.name, "ok", state)


async def _events(cluster: Cluster, topic: Topic, counter: Counter, sample: int) -> list[Finding]:
    parts = {number: part for number, part in (await samples.latest(cluster, topic, sample)).items() if part}
    if not parts:
        return [Finding("events", "warn", f"topic {topic.name} holds no records to sample")]
    places = Places.of((number, part.offsets) for number, part in parts.items())
    windows = {number: RecentIds(counter.limits.event_id_window) for number in parts}
    now = int(time.time())
    events = counter.decode(Records.join(list(parts.values())).raw, now * 1000)
    newest = int(np.quantile(events.ts, 0.99)) // 1000  # not the very newest, which may be a stray
    recent = abs(now - newest) <= GOING_ON_SECONDS
    detail = f"topic {topic.name} has {topic.partitions} partitions, and its latest events are of {rfc3339(newest)}"
    advice = "" if recent else "; only present events can page, so check the producers and their clocks"
    reasons = counter.count(events, topic.stream, places, windows).by_reason()
    return [
        Finding("events", "ok" if recent else "warn", detail + advice),
        *diagnosis.of_events(reasons, next(iter(events.problems.values()), "")),
    ]
