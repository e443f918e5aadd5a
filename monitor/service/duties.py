"""The leader's work on the store: sealing the log and evaluating closed minutes."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from monitor.adapters.store import evidence, streams
from monitor.adapters.store.database import Database
from monitor.adapters.store.sealing import seal
from monitor.errors import UnavailableError
from monitor.service.evaluation import evaluate
from monitor.service.setup import Setup
from monitor.service.status import Status

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5  # for the stragglers of a minute
_REVISIT_SECONDS = 30  # look for late records even when no minute has closed


@dataclass(frozen=True)
class Duty:
    """Something that the leader does every few seconds. Two leaders may overlap, so it must be safe to do twice."""

    name: str
    seconds: float
    perform: Callable[[], Awaitable[None]]
    everywhere: bool = False  # on every worker, leader or not

    async def repeat(self, is_leader: Callable[[], bool], status: Status) -> None:
        """Never returns: a failure is logged and counted, and the duty is tried again."""
        failing = False
        while True:
            await asyncio.sleep(self.seconds)
            if not (self.everywhere or is_leader()):
                continue
            try:
                await self.perform()
            except Exception as error:
                status.failures.labels(self.name).inc()
                if not failing:
                    log.error("%s failed: %s", self.name, error, exc_info=not isinstance(error, UnavailableError))
                failing = True
            else:
                status.last_success.labels(self.name).set_to_current_time()
                failing = False


def store_duties(database: Database, setup: Setup, stream: Callable[[], str]) -> list[Duty]:
    last_minute, last_pass = 0, 0.0

    def evaluate_closed() -> None:
        nonlocal last_minute, last_pass
        closed = streams.closed_until(database, stream(), _GRACE_SECONDS)
        if closed and (closed // 60 != last_minute or time.monotonic() > last_pass + _REVISIT_SECONDS):
            # Old records can move `closed` back, but must not bring back old standings.
            evaluate(database, setup.detector, max(closed // 60, evidence.evaluated_until(database)))
            last_minute, last_pass = closed // 60, time.monotonic()

    return [
        Duty("sealing", 15, lambda: asyncio.to_thread(seal, database, setup.retention)),
        Duty("evaluation", 5, lambda: asyncio.to_thread(evaluate_closed)),
    ]
