"""The Faust app round a worker: its lifecycle, signals and leader election."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import Callable
from contextlib import suppress

import faust
import mode
import uvloop
from faust.app.base import BootStrategy

from monitor.adapters.kafka.broker import Broker
from monitor.adapters.kafka.reader import SESSION_SECONDS
from monitor.adapters.store.database import Database
from monitor.service.worker import Plan, Worker

_STOP_SECONDS = 10


def run(plan: Plan, database: Database) -> None:
    """Run until a signal, or until caught up if the plan says so. Raises whatever else stopped the worker."""
    uvloop.run(_run(plan, database))


async def _run(plan: Plan, database: Database) -> None:
    # Only workers that share a store for good need a leader. Any other is its own.
    elect = database.shared and not plan.source.until_caught_up
    with tempfile.TemporaryDirectory(prefix="lavr-") as scratch:
        app = _app(plan.source.broker, plan.source.group, scratch, elect)
        service = _Service(Worker(plan, database), app.is_leader if elect else lambda: True)
        process = faust.Worker(
            app, service, loop=asyncio.get_running_loop(), quiet=True, override_logging=False, redirect_stdouts=False
        )
        process.spinner = None
        running = asyncio.create_task(process.start())
        await service.begun.wait()
        await asyncio.wait([running, service.work], return_when=asyncio.FIRST_COMPLETED)
        await process.stop()
        running.cancel()
        with suppress(asyncio.CancelledError):
            await service.work
        with suppress(asyncio.CancelledError):
            await running
        if process.crash_reason:
            raise process.crash_reason


def _app(broker: Broker, group: str, scratch: str, elect: bool) -> faust.App:
    class Boot(BootStrategy):
        enable_kafka = elect

    class App(faust.App):
        BootStrategy = Boot

    return App(
        f"{group}-leader",
        broker=[f"kafka://{address}" for address in broker.addresses],
        broker_credentials=_credentials(broker),
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=15,
        broker_request_timeout=20,
        datadir=scratch,
        web_enabled=False,
        loop=asyncio.get_running_loop(),
    )


def _credentials(broker: Broker) -> faust.SASLCredentials | faust.SSLCredentials | None:
    if broker.username:
        login = {"username": broker.username, "password": broker.password, "mechanism": broker.mechanism}
        return faust.SASLCredentials(**login, ssl_context=broker.ssl_context)
    return faust.SSLCredentials(broker.ssl_context) if broker.ssl_context else None


class _Service(mode.Service):
    def __init__(self, worker: Worker, is_leader: Callable[[], bool]) -> None:
        super().__init__()
        self.begun = asyncio.Event()
        self._worker, self._is_leader = worker, is_leader

    async def on_start(self) -> None:
        self.work = asyncio.create_task(self._worker.run(self._is_leader))
        self.begun.set()

    async def on_stop(self) -> None:
        if self._worker.wind_down():
            await asyncio.wait([self.work], timeout=_STOP_SECONDS)
        self.work.cancel()
