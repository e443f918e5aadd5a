"""The duties that reach people: alerts on the monitor's sight, delivery to each receiver, and the heartbeat."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from monitor.adapters.receivers import Receiver
from monitor.adapters.receivers.endpoint import Endpoint
from monitor.adapters.store.database import Database
from monitor.adapters.store.figures import figures
from monitor.alerting.episodes import Episode
from monitor.alerting.figures import Figures
from monitor.alerting.health import Health
from monitor.alerting.message import Links, Message, compose
from monitor.errors import UnavailableError
from monitor.service.courier import Courier
from monitor.service.duties import Duty
from monitor.service.ingest import Source
from monitor.service.lookout import LOOK_SECONDS, Lookout
from monitor.service.status import Status

log = logging.getLogger(__name__)

_DELIVERY_SECONDS = 3
_HEARTBEAT_SECONDS = 20
_FINISH_SECONDS = 5
_FRESH_FIGURES_SECONDS = 300
_ALERTS_IN_MIND = 2048


@dataclass(frozen=True)
class Alerting:
    """Whom to tell, and how."""

    receivers: Sequence[Receiver] = ()
    heartbeat: Endpoint | None = None
    links: Links = field(default_factory=Links)
    health: Health = field(default_factory=Health)

    @property
    def reaches_people(self) -> bool:
        return any(receiver.audience != "programs" for receiver in self.receivers)


class OnCall:
    def __init__(self, database: Database, source: Source, alerting: Alerting, status: Status, url: str) -> None:
        """`url` is where this worker serves the page, for links when no public URL is given."""
        self._alerting, self._status = alerting, status
        self._lookout = Lookout(database, source, alerting.health)
        write = _writer(database, replace(alerting.links, public_url=alerting.links.public_url or url))
        self._couriers = [Courier(database, receiver, write) for receiver in alerting.receivers]

    def duties(self, is_leader: Callable[[], bool]) -> list[Duty]:
        """For a worker that keeps running."""
        if not self._alerting.reaches_people:
            log.warning("no alert will reach a person: give --alertmanager or --notify")

        def leading() -> bool:
            """Kafka elects the leader, so without it every worker acts. The store keeps them from repeating."""
            return is_leader() or "broker" in self._status.obstacles

        async def look() -> None:
            if leading():
                await self._lookout.look()

        async def deliver(courier: Courier) -> None:
            await courier.deliver(leading=leading())

        duties = [Duty("lookout", LOOK_SECONDS, look, everywhere=True)]
        for courier in self._couriers:
            name = f"delivery to {courier.receiver.name}"
            duties.append(Duty(name, _DELIVERY_SECONDS, partial(deliver, courier), everywhere=True))
        if self._alerting.heartbeat:
            duties.append(Duty("heartbeat", _HEARTBEAT_SECONDS, partial(self._beat, self._alerting.heartbeat)))
        return duties

    async def finish(self) -> None:
        """After the duties are cancelled: let what is being sent be recorded."""
        await asyncio.gather(*(courier.finish(_FINISH_SECONDS) for courier in self._couriers))

    async def conclude(self) -> None:
        """Deliver all that is due, or raise UnavailableError."""
        await self._status.in_store(self._lookout.note_losses)
        if failures := list(filter(None, await asyncio.gather(*map(self._drain, self._couriers)))):
            raise UnavailableError(
                f"all is stored, but alerts are undelivered until the next run: {'; '.join(failures)}"
            )

    async def _drain(self, courier: Courier) -> str:
        deadline = time.monotonic() + self._alerting.health.delivery_minutes * 60
        while True:
            try:
                await courier.deliver(leading=True, concluded=True)
            except UnavailableError as error:
                if not courier.receiver.required:
                    log.warning("alerts are undelivered: %s", error)
                    return ""
                if time.monotonic() > deadline:
                    return str(error)
            else:
                if courier.settled:
                    return ""
            await asyncio.sleep(1)

    async def _beat(self, heartbeat: Endpoint) -> None:
        if reason := self._status.not_ready() or ("" if self._lookout.sees else "the monitor cannot see or evaluate"):
            raise UnavailableError(f"withheld: {reason}")
        too_long_ago = time.monotonic() - self._alerting.health.delivery_minutes * 60
        for courier in self._couriers:
            if courier.receiver.required and courier.failing_since and courier.failing_since < too_long_ago:
                raise UnavailableError(f"withheld: alerts cannot reach {courier.receiver.name}")
        await heartbeat.request()


def _writer(database: Database, links: Links) -> Callable[[Episode], Message]:
    """Puts alerts in words. The receivers share the figures, which are read again every few minutes."""

    @lru_cache(_ALERTS_IN_MIND)
    def slot(alert: str, resolved_at: int | None, period: float) -> list[Figures | None]:
        return []

    def write(episode: Episode) -> Message:
        known = slot(episode.id, episode.resolved_at, time.monotonic() // _FRESH_FIGURES_SECONDS)
        if not known:
            try:
                known.append(figures(database, episode))
            except UnavailableError as error:
                log.warning("an alert goes without its figures: %s", error)
                known.append(None)
        return compose(episode, known[0], links)

    return write
