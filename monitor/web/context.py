"""What handlers share."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from aiohttp import web

from monitor.adapters.store.database import Database

P = ParamSpec("P")
T = TypeVar("T")

DATABASE = web.AppKey("database", Database)


async def ask(
    request: web.Request, query: Callable[Concatenate[Database, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """Call a function of the store, off the event loop."""
    return await asyncio.to_thread(query, request.app[DATABASE], *args, **kwargs)
