"""Users' language hints, from their settings and habits. They disclose a user's languages, so they are opt-in."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import orjson
from aiohttp import web

from monitor.adapters.files import read_chunks
from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.cluster import Cluster
from monitor.adapters.kafka.writer import Writer
from monitor.adapters.store import report
from monitor.adapters.store.database import Database
from monitor.adapters.store.secret import stored_secret
from monitor.adherence.rule import DEFAULT
from monitor.adherence.tags import counted_as
from monitor.config import Config
from monitor.counting.counter import Counter
from monitor.counting.habits import likely_language
from monitor.offline.hints import prompt
from monitor.records.batches import Raw, Tags
from monitor.service.replay import load_settings
from monitor.service.settings_feed import SettingsFeed
from monitor.service.setup import Setup

HABIT_SECONDS = 600  # between readings; a habit can only begin at midnight
_PUBLISH_SECONDS = 60  # for which the publisher keeps its connections before it checks that it still leads
_FOLLOW_SECONDS = 1


@dataclass(frozen=True)
class HintOptions:
    serve: bool = False
    topic: str | None = None
    style: str = "P3"
    think: bool = False
    template: str | None = None


class Hints:
    def __init__(self, database: Database, counter: Counter, options: HintOptions) -> None:
        self.counter, self.options = counter, options
        self.habits: dict[int, Tags] = {}  # by pseudonym
        self._database = database
        self._encoded = lru_cache(maxsize=65_536)(self._encode)

    def read_habits(self, user_id: str | None = None) -> None:
        """Read everyone's from the store, or one user's."""
        only = None if user_id is None else int(self.counter.users.pseudonyms([user_id])[0])
        habits: dict[int, Tags] = {}
        for habit in report.habits_by_user(self._database, only):
            if language := likely_language(habit["code_points"]):
                habits[habit["user"]] = (*habits.get(habit["user"], ()), language)
        self.habits = habits

    def of(self, user_ids: Sequence[str]) -> list[bytes | None]:
        """Each user's hint as JSON, or None for a user without usable settings."""
        return list(map(self._encoded, self.languages(user_ids)))

    def languages(self, user_ids: Sequence[str]) -> list[Tags]:
        """Each user's settings and then their habits. Habits alone are not enough."""
        pseudonyms = self.counter.users.pseudonyms(user_ids)
        settings = self.counter.languages_of(pseudonyms, time.time_ns() // 1_000_000)
        chosen = (tuple(filter(None, map(counted_as, tags))) for tags in settings)
        return [
            tags and tags + self.habits.get(user, ()) for user, tags in zip(pseudonyms.tolist(), chosen, strict=True)
        ]

    def _encode(self, tags: Tags) -> bytes | None:
        if not tags:
            return None
        languages = tuple(dict.fromkeys(tags))
        text = prompt(languages, self.options.style, think=self.options.think, template=self.options.template)
        return orjson.dumps({"languages": languages, "prompt": text})


def languages_of_user(user_id: str, settings: str, database: Database, config: Config, secret: str | None) -> Tags:
    """One user's languages, from a file of settings and the store's habits."""
    pipeline = Setup.read(config, DEFAULT, (), None, secret).pipeline
    counter = Counter(pipeline, secret or stored_secret(database))
    load_settings(settings, counter, read_chunks(settings, counter.settings.required, limits=pipeline.limits))
    hints = Hints(database, counter, HintOptions())
    hints.read_habits(user_id)
    return hints.languages([user_id])[0]


def hint_route(find: Callable[[], Hints | None]) -> web.RouteDef:
    """`find` gives None while the settings load."""

    async def hint(request: web.Request) -> web.Response:
        if (hints := find()) is None:
            return web.json_response({"error": "the settings are still loading"}, status=503)
        [body] = hints.of([request.match_info["user"]])
        if body is None:
            return web.json_response({"error": "this user has no language settings"}, status=404)
        return web.Response(body=body, content_type="application/json", headers={"Cache-Control": "no-store"})

    return web.get("/api/hints/{user:.+}", hint)


class Publisher:
    """Keeps a compacted topic of hints, keyed by user id.

    Workers hold no user ids, so it reads the settings topic for them: once, and again whenever habits change.
    """

    def __init__(self, broker: Broker, topic: str, hints: Hints, settings: SettingsFeed) -> None:
        self._broker, self._topic, self._hints, self._settings = broker, topic, hints, settings
        self._published = np.zeros(hints.counter.users.capacity + 1, np.int64)  # a hash of each user's last hint
        self._start_over()

    def _start_over(self) -> None:
        self._habits = self._hints.habits
        self._feed = SettingsFeed(self._settings.name, self._hints.counter.settings, self._publish)

    async def follow(self) -> None:
        """Publish changes for a while."""
        if self._hints.habits != self._habits:
            self._start_over()
        async with Cluster.connect(self._broker) as cluster, Writer.open(self._broker) as self._writer:
            await self._writer.create(self._topic, compacted=True)
            deadline = time.monotonic() + _PUBLISH_SECONDS
            try:
                while time.monotonic() < deadline:
                    await self._feed.catch_up(cluster, behind=self._settings)
                    await asyncio.sleep(_FOLLOW_SECONDS)
            finally:
                await self._feed.disconnect()

    async def _publish(self, raw: Raw) -> None:
        users = self._hints.counter.users
        ids = list(dict.fromkeys(self._hints.counter.settings.decode(raw).user_id))
        hints, rows = self._hints.of(ids), users.find(users.pseudonyms(ids))
        hashes = np.fromiter(map(hash, hints), np.int64, len(hints))
        changed = np.flatnonzero(hashes != self._published[rows])
        await self._writer.send(self._topic, ((ids[at], hints[at]) for at in changed.tolist()))
        self._published[rows] = hashes
