"""Watch the monitor's own sight, and store alerts on it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence

from monitor.adapters.kafka import samples
from monitor.adapters.kafka.cluster import Cluster
from monitor.adapters.store import alerts, sight
from monitor.adapters.store.database import Database
from monitor.adapters.store.progress import progress
from monitor.alerting import coverage, health
from monitor.alerting.episodes import Episode
from monitor.alerting.health import Condition, Health
from monitor.alerting.trends import Trends
from monitor.errors import InputError, UnavailableError
from monitor.service.ingest import Source

LOOK_SECONDS = 15
_BROKER_SECONDS = 10
_GAP_SECONDS = 120  # after this long without a look, as follower or without the store, trends begin anew
_REMEMBERED_SECONDS = 2 * 86_400


class Lookout:
    def __init__(self, database: Database, source: Source, settings: Health) -> None:
        self._database, self._source, self._health = database, source, settings
        self._trends = Trends(int(time.time()))
        self._saw_at = 0

    @property
    def sees(self) -> bool:
        """Whether the last look was just now, and found events being read, scored and evaluated."""
        return time.time() < self._saw_at + 3 * LOOK_SECONDS

    async def look(self) -> None:
        """Asks Kafka itself, so that it does not depend on the ingest loop that it watches."""
        source, stream, held, problem = self._source, "", [], ""
        try:
            async with asyncio.timeout(_BROKER_SECONDS), Cluster.connect(source.broker) as cluster:
                if (topic := await cluster.topic(source.events_topic)) is None:
                    raise UnavailableError(f"Kafka has no topic {source.events_topic}")
                stream, held = topic.stream, await samples.held(cluster, topic)
        except (UnavailableError, InputError, TimeoutError) as error:
            problem = str(error) or "Kafka does not answer"
        self._saw_at = await asyncio.to_thread(self._judge, stream, held, problem)

    def note_losses(self) -> None:
        """All that applies to a worker that exits when it has caught up."""
        now = int(time.time())
        episodes = [episode for episode in self._episodes(now) if episode.kind == health.LOST]
        conditions = list(health.lost(*sight.losses(self._database, now), episodes, now))
        alerts.save_episodes(self._database, health.follow(_firing(episodes), conditions, now, now))

    def _judge(self, stream: str, held: Sequence[range], problem: str) -> int:
        """Returns the time if the monitor can see, else 0."""
        database, settings, now = self._database, self._health, int(time.time())
        episodes = self._episodes(now)
        if now > self._trends.looked + _GAP_SECONDS:
            self._trends = Trends(now)
        trends, firing = self._trends, _firing(episodes)
        trends.looked = now
        paging = {episode.kind for episode in firing if episode.severity == "page"}
        if problem:
            sight_of = list(health.unreachable(trends.reached, problem, settings, now))
        else:
            sight_of = self._of_topic(stream, held, firing, now)
        state = progress(database)
        stuck_since = trends.stuck_since(state, now)
        if not problem:  # without the broker no minute closes, which is no second fault
            sight_of += health.stalled(stuck_since, health.STALLED in paging, settings, now)
        for condition in coverage.unseen(sight.periods(database, now), firing, settings, now):
            known = any((one.kind, one.severity) == (condition.kind, condition.severity) for one in firing)
            if known or not state.backlog:  # in a backlog the latest counts are not the present
                sight_of.append(condition)
        conditions = [
            *sight_of,
            *health.lost(*sight.losses(database, now), episodes, now),
            *health.bounded(sight.limits_reached(database, now), now),
        ]
        # A worker that has only begun to look, or cannot reach Kafka, has not seen any condition go.
        cleared = now - settings.clear_minutes * 60
        watched = trends.began <= cleared and not problem
        alerts.save_episodes(database, health.follow(firing, conditions, cleared if watched else 0, now))
        blind = any(one.severity == "page" or one.kind in (health.LAG, health.STOPPED) for one in sight_of)
        return 0 if problem or blind or paging - {health.LOST} else now

    def _of_topic(self, stream: str, held: Sequence[range], firing: Sequence[Episode], now: int) -> list[Condition]:
        trends, settings = self._trends, self._health
        pages = {episode.kind: episode for episode in firing if episode.severity == "page"}
        backlog = trends.backlog(stream, held, sight.positions(self._database, stream), now)
        conditions = list(health.lagging(backlog, health.LAG in pages, settings, now))
        if not backlog and now - trends.arrived >= settings.stopped_minutes * 60:
            silence = sight.silence(self._database, now)
            unbroken = bool(silence and health.STOPPED in pages and pages[health.STOPPED].since == silence.since)
            conditions += health.stopped(trends.arrived, silence, unbroken, settings, now)
        elif trends.arrived == trends.began and not backlog:  # nothing has come since this worker began to look
            stopped = [episode for episode in firing if episode.kind == health.STOPPED]
            conditions += [Condition(one.kind, one.severity, one.since, one.summary) for one in stopped]
        return conditions

    def _episodes(self, now: int) -> list[Episode]:
        return [one for one in alerts.episodes(self._database, now - _REMEMBERED_SECONDS) if one.release is None]


def _firing(episodes: Sequence[Episode]) -> list[Episode]:
    return [episode for episode in episodes if episode.resolved_at is None]
