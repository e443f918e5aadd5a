"""One worker of `lavr run`: ingest, the web server, and the leader's duties, from start to stop."""

from __future__ import annotations

import asyncio
import gc
import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from monitor.adapters.store.database import Database
from monitor.adapters.store.log import Log
from monitor.counting.counter import Counter
from monitor.errors import UnavailableError
from monitor.records.batches import Raw
from monitor.service.duties import Duty, store_duties
from monitor.service.hints import HABIT_SECONDS, HintOptions, Hints, Publisher, hint_route
from monitor.service.ingest import Ingest, Source
from monitor.service.oncall import Alerting, OnCall
from monitor.service.replay import conclude
from monitor.service.settings_feed import SettingsFeed
from monitor.service.setup import Setup
from monitor.service.status import Status
from monitor.web.access import Listener
from monitor.web.server import probes, serving

log = logging.getLogger(__name__)
_YOUNG_OBJECTS = 200_000  # before the collector looks at them: a batch makes many, and frees them itself


@dataclass(frozen=True)
class Plan:
    """All that the command line decided."""

    source: Source
    setup: Setup
    listener: Listener
    mix: bool
    hints: HintOptions
    alerting: Alerting


class Worker:
    def __init__(self, plan: Plan, database: Database) -> None:
        self._plan, self._database = plan, database
        self._status = Status(patient=not plan.source.until_caught_up)
        self._ingest: Ingest | None = None
        self._hints: Hints | None = None

    def wind_down(self) -> bool:
        """Have `run` store what it has counted and return. False if it has counted nothing, and can be cancelled."""
        if self._ingest is None or self._status.not_ready():
            return False
        self._ingest.stop()
        return True

    def is_leader(self) -> bool:
        return self._ingest is not None and self._ingest.leads

    async def run(self) -> None:
        """With --until-caught-up, returning means that all is stored, evaluated and delivered."""
        if not self._plan.source.until_caught_up:
            await self._work()
            return
        with suppress(asyncio.CancelledError):
            if await self._work():
                return
        raise UnavailableError("stopped before all was stored, evaluated and delivered; run it again to go on")

    async def _work(self) -> bool:
        """Returns whether it caught up."""
        plan, database, status = self._plan, self._database, self._status
        status.leader.set_function(self.is_leader)
        routes = probes(status.not_ready, status.registry)
        if plan.hints.serve:
            routes.append(hint_route(lambda: None if "settings" in status.obstacles else self._hints))
        async with serving(database, plan.listener, routes) as url:
            log.info("serving %s", url)
            counter = await status.in_store(partial(plan.setup.counter, database, files=False, mix=plan.mix))
            settings = SettingsFeed(
                plan.source.settings_topic, counter.settings, partial(self._apply_settings, counter)
            )
            store = Log(database, counter.learn, counter.forget_votes)
            ingest = self._ingest = Ingest(plan.source, store, counter, settings, status)
            duties = store_duties(database, plan.setup, lambda: ingest.stream)
            duties += await self._hint_duties(counter, settings)
            oncall = OnCall(database, plan.source, plan.alerting, status, url)
            if not plan.source.until_caught_up:
                duties += oncall.duties(self.is_leader)
            gc.freeze()
            gc.set_threshold(_YOUNG_OBJECTS)

            tasks = [asyncio.create_task(duty.repeat(self.is_leader, status)) for duty in duties]
            try:
                await ingest.run()
            finally:
                for task in tasks:
                    task.cancel()
                await oncall.finish()
            if ingest.caught_up:
                await status.in_store(partial(conclude, database, plan.setup))
                await oncall.conclude()
            return ingest.caught_up

    async def _apply_settings(self, counter: Counter, raw: Raw) -> None:
        settings = counter.apply_settings(raw)
        self._status.settings.labels("applied").inc(len(settings.user_id))
        self._status.settings.labels("rejected").inc(len(settings.problems))
        if settings.problems:
            first = next(iter(settings.problems.values()))
            log.warning("%d settings records rejected, the first because %s", len(settings.problems), first)
        await asyncio.sleep(0)  # a long load must not starve the probes

    async def _hint_duties(self, counter: Counter, settings: SettingsFeed) -> list[Duty]:
        options = self._plan.hints
        if not options.serve and not options.topic:
            return []
        hints = Hints(self._database, counter, options)
        await self._status.in_store(hints.read_habits)
        self._hints = hints
        duties = [Duty("habits", HABIT_SECONDS, lambda: asyncio.to_thread(hints.read_habits), everywhere=True)]
        if options.topic:
            duties.append(Duty("hints", 1, Publisher(self._plan.source.broker, options.topic, hints, settings).follow))
        return duties
