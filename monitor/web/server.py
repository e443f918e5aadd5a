"""Put the routes together and serve them."""

from __future__ import annotations

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest

from monitor.adapters.store.database import Database
from monitor.errors import InputError, UnavailableError
from monitor.web import gates, pages
from monitor.web.access import Listener, require_token
from monitor.web.context import DATABASE

log = logging.getLogger(__name__)

ROUTES: list[web.AbstractRouteDef] = [*gates.ROUTES, *pages.ROUTES]


def probes(not_ready: Callable[[], str], registry: CollectorRegistry) -> list[web.RouteDef]:
    """`not_ready` gives the reason, or nothing when the process is ready."""

    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(_: web.Request) -> web.Response:
        reason = not_ready()
        return web.Response(text=f"{reason or 'ready'}\n", status=503 if reason else 200)

    async def metrics(_: web.Request) -> web.Response:
        return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/healthz", healthz), web.get("/readyz", readyz), web.get("/metrics", metrics)]


@asynccontextmanager
async def serving(database: Database, listener: Listener, extra: Iterable[web.AbstractRouteDef]) -> AsyncIterator[str]:
    """Serve the store's routes and the `extra` ones until the block ends. Yields the server's URL."""
    app = web.Application(middlewares=[*([require_token(listener.token)] if listener.token else []), _errors])
    app[DATABASE] = database
    app.add_routes([*ROUTES, *extra])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, listener.host, listener.port).start()
        except OSError as error:
            if listener.chosen:
                raise InputError(f"cannot listen on {listener.host}:{listener.port}: {error.strerror}") from None
            log.warning("port %d is taken, so another is used; choose one with --listen", listener.port)
            await web.TCPSite(runner, listener.host, 0).start()
        host = f"[{listener.host}]" if ":" in listener.host else listener.host
        yield f"http://{host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def serve_until_signal(database: Database, listener: Listener, announce: Callable[[str], None]) -> None:
    async def serve() -> None:
        stopped = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        async with serving(database, listener, probes(lambda: "", REGISTRY)) as url:
            announce(url)
            await stopped.wait()

    asyncio.run(serve())


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InputError as error:
        return web.json_response({"error": str(error)}, status=400)
    except UnavailableError as error:
        log.warning("cannot answer a request: %s", error)
        return web.json_response({"error": "the store does not answer"}, status=503)
