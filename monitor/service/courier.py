"""Keep one receiver in step with the stored alerts."""

from __future__ import annotations

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from monitor.adapters.receivers import Receiver
from monitor.adapters.store import alerts, deliveries
from monitor.adapters.store.database import Database
from monitor.adapters.store.progress import progress
from monitor.alerting import dispatch
from monitor.alerting.dispatch import Change, Delivery
from monitor.alerting.episodes import Episode
from monitor.alerting.message import Message
from monitor.errors import InputError, UnavailableError

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 15
_SEND_SECONDS = dispatch.CLAIM_SECONDS - 15
_LONGEST_BACKOFF_SECONDS = 30
_BACKLOG_PATIENCE_SECONDS = 180  # a monitor that never quite catches up must still page


class Courier:
    """All that it needs is in the store. It keeps a copy, to go on telling Alertmanager while the store is down."""

    def __init__(self, database: Database, receiver: Receiver, write: Callable[[Episode], Message]) -> None:
        """`write` puts an alert in words, and may block."""
        self.receiver = receiver
        self.failing_since: float | None = None
        self._database, self._write = database, write
        self._worker = 1 + secrets.randbits(62)
        self._episodes: list[Episode] = []
        self._told: dict[str, Delivery] = {}
        self._standing: list[Message] = []
        self._unrecorded: Delivery | None = None
        self._held_since: float | None = None
        self._repeat_at = self._retry_at = self._backoff = 0.0
        self._failure = ""
        self._round: asyncio.Task[None] | None = None

    @property
    def settled(self) -> bool:
        return dispatch.settled(self._episodes, self._told)

    async def deliver(self, *, leading: bool, concluded: bool = False) -> None:
        """One round. A worker that is not `leading` only refreshes its copy. `concluded` rules out a backlog."""
        if leading or self.receiver.audience == "alertmanager":
            self._round = asyncio.create_task(self._deliver(leading, concluded))
            await asyncio.shield(self._round)  # to stop between sending and recording would be to send twice

    async def finish(self, seconds: float) -> None:
        """Let the round in progress end."""
        if self._round:
            await asyncio.wait([self._round], timeout=seconds)
            if not self._round.cancel() and not self._round.cancelled():
                self._round.exception()

    async def _deliver(self, leading: bool, concluded: bool) -> None:
        try:
            await asyncio.to_thread(self._read)
            if leading:
                await asyncio.to_thread(self._note_news, concluded)
                for change in dispatch.changes(self._episodes, self._told, self.receiver.audience, _now()):
                    await self._make(change)
            await asyncio.to_thread(self._copy_standing)
        except (UnavailableError, InputError):
            await self._repeat(leading)
            raise
        await self._repeat(leading)

    def _read(self) -> None:
        if self._unrecorded:
            self._record(self._unrecorded)
        recently = _now() - dispatch.ECHO_SECONDS
        # Deliveries first: another leader may add one, and no alert may be older than what is known of it.
        told = deliveries.current(self._database, self.receiver.name, recently)
        episodes = alerts.episodes(self._database, min([recently, *(one.fired_at for one in told.values())]))
        self._told = told
        self._episodes = [one for one in episodes if one.severity == "page" or not self.receiver.pages_only]

    def _note_news(self, concluded: bool) -> None:
        """Once an alert is owed, the receiver gets it however long it is down."""
        news = dispatch.news(self._episodes, self._told, _now())
        if not concluded and self._waits_for_backlog(any(one.release is not None for one in news)):
            news = [one for one in news if one.release is None]
        for episode in news:
            self._record(Delivery(episode.id, "owed", _now(), episode.fired_at))

    def _waits_for_backlog(self, any_news: bool) -> bool:
        if any_news and progress(self._database).backlog:
            self._held_since = self._held_since or time.monotonic()
            return time.monotonic() < self._held_since + _BACKLOG_PATIENCE_SECONDS
        if self._held_since is None:
            return False
        self._held_since = None
        return True  # one round more: the alerts in hand were read before the backlog ended

    async def _make(self, change: Change) -> None:
        delivery = self._told[change.episode.id]
        if delivery.claimed_by_another(self._worker, _now()):
            return
        if not change.silent:
            self._respect_backoff()
            message = await asyncio.to_thread(self._write, change.episode)
            # 1. Claim it, so that of two leaders only one sends. Alertmanager ignores repeats, and needs no claim.
            if self.receiver.audience != "alertmanager":
                claim = delivery.then(delivery.state, _now(), self._worker)
                if (delivery := await asyncio.to_thread(self._record, claim)) != claim:
                    return
            # 2. Send. After a failure it is still owed, and any worker may try.
            try:
                await self._send([replace(message, ended=_now() if change.state == "resolved" else None)])
            except UnavailableError:
                if delivery.holder:
                    await asyncio.to_thread(self._record, delivery.then(delivery.state, _now()))
                raise
            log.info("told %s: %s, %s", self.receiver.name, message.title, change.state)
            self._standing = [one for one in self._standing if one.episode.labels != change.episode.labels]
        # 3. Record. A crash before this has the message sent again when the claim runs out.
        self._unrecorded = delivery.then(change.state, _now())
        await asyncio.to_thread(self._record, self._unrecorded)

    def _record(self, delivery: Delivery) -> Delivery:
        stored = self._told[delivery.alert] = deliveries.record(self._database, self.receiver.name, delivery)
        self._unrecorded = None
        return stored

    def _copy_standing(self) -> None:
        if self.receiver.audience == "alertmanager":
            standing = dispatch.standing(self._episodes, self._told, _now())
            self._standing = [replace(self._write(episode), ended=ended) for episode, ended in standing]

    async def _repeat(self, leading: bool) -> None:
        if leading and self._standing and time.monotonic() >= self._repeat_at:
            self._respect_backoff()
            await self._send(self._standing)
            self._repeat_at = time.monotonic() + _REPEAT_SECONDS

    def _respect_backoff(self) -> None:
        if time.monotonic() < self._retry_at:
            raise UnavailableError(self._failure)

    async def _send(self, messages: Sequence[Message]) -> None:
        try:
            await asyncio.wait_for(self.receiver.send(messages), _SEND_SECONDS)
        except (UnavailableError, InputError, TimeoutError) as error:
            self._backoff = min(2 * self._backoff or 1, _LONGEST_BACKOFF_SECONDS)
            self._retry_at = time.monotonic() + self._backoff
            self.failing_since = self.failing_since or time.monotonic()
            self._failure = f"{self.receiver.name}: {str(error) or 'no answer in time'}"
            raise UnavailableError(self._failure) from None
        self._backoff, self.failing_since = 0, None


def _now() -> int:
    return int(time.time())
