"""The Faust app round a worker: its lifecycle and signals.

Faust's own consumer stays off. It is too slow for the events, and it cannot stop while the broker is down.
"""

from __future__ import annotations

import asyncio
import tempfile
from contextlib import suppress

import faust
import mode
import uvloop
from faust.app.base import BootStrategy

from monitor.adapters.store.database import Database
from monitor.service.worker import Plan, Worker

_STOP_SECONDS = 10


class _WithoutKafka(BootStrategy):
    enable_kafka = False


class _App(faust.App):
    BootStrategy = _WithoutKafka


class _Service(mode.Service):
    """On a signal, gives the worker a while to store what it has counted."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.work = asyncio.create_task(worker.run())

    async def on_stop(self) -> None:
        if self._worker.wind_down():
            await asyncio.wait([self.work], timeout=_STOP_SECONDS)
        self.work.cancel()


def run(plan: Plan, database: Database) -> None:
    """Run until a signal, or until caught up if the plan says so. Raises whatever else stopped the worker."""
    with tempfile.TemporaryDirectory(prefix="lavr-") as scratch:
        uvloop.run(_run(Worker(plan, database), scratch))


async def _run(worker: Worker, scratch: str) -> None:
    loop, service = asyncio.get_running_loop(), _Service(worker)
    app = _App("lavr-monitor", datadir=scratch, web_enabled=False, loop=loop)
    process = faust.Worker(app, service, loop=loop, quiet=True, override_logging=False, redirect_stdouts=False)
    process.spinner = None
    running = asyncio.create_task(process.start())
    await asyncio.wait([running, service.work], return_when=asyncio.FIRST_COMPLETED)
    signalled = process.should_stop
    await process.stop()
    running.cancel()
    with suppress(asyncio.CancelledError):
        await running
    try:
        await service.work
    except asyncio.CancelledError as error:
        if not signalled:
            raise RuntimeError("the worker was cancelled, but not by a signal") from error
