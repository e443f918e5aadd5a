"""The pages, and the same figures as JSON under /api/."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus

import orjson
from aiohttp import web

from monitor.adapters.store.database import Database
from monitor.adapters.store.migrations import VERSION, stored_version
from monitor.adapters.store.overview import Overview, overview
from monitor.adapters.store.review import Review, Subject, review
from monitor.alerting.episodes import rfc3339
from monitor.errors import InputError, UnavailableError
from monitor.web.context import ask
from monitor.web.links import PageLinks
from monitor.web.period import Period, choose_period
from monitor.web.rendering import POLICY, render

log = logging.getLogger(__name__)
Query = Mapping[str, str]

_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Figures:
    template: str
    period: Period
    data: Overview | Review


@dataclass(frozen=True)
class Problem:
    status: HTTPStatus
    message: str


Reader = Callable[[Database, Query], Figures | Problem]


def read_overview(database: Database, query: Query) -> Figures:
    period = choose_period(database, query, int(time.time()))
    return Figures("overview.html", period, overview(database, period.window))


def read_release(database: Database, query: Query) -> Figures | Problem:
    if not (release := query.get("release")):
        raise InputError("name a release, as in release?release=NAME&language=TAG")
    period = choose_period(database, query, int(time.time()), release)
    if period.end is None:
        return Problem(HTTPStatus.NOT_FOUND, f"the store has no events of a release named {release!r}")
    subject = Subject(release, query.get("language", ""), query.get("rule", ""))
    return Figures("release.html", period, review(database, period.window, subject, period.end))


def as_page(found: Figures | Problem, query: Query) -> web.Response:
    if isinstance(found, Problem):
        page, status = render("problem.html", problem=found, links=PageLinks({})), found.status
    else:
        page = render(found.template, period=found.period, data=found.data, links=PageLinks(query))
        status = HTTPStatus.OK
    return web.Response(text=page, status=status, content_type="text/html", headers=_HEADERS)


def as_json(found: Figures | Problem, _: Query) -> web.Response:
    if isinstance(found, Problem):
        return web.json_response({"error": found.message}, status=found.status, headers=_HEADERS)
    period = found.period
    times = {"since": period.window.since, "until": period.window.until, "data_end": period.end}
    body = {name: None if at is None else rfc3339(at) for name, at in times.items()} | {"stale": period.stale}
    return web.Response(body=orjson.dumps(body | vars(found.data)), content_type="application/json", headers=_HEADERS)


def _read(database: Database, reader: Reader, query: Query) -> Figures | Problem:
    try:
        if stored_version(database) < VERSION:
            return Problem(HTTPStatus.SERVICE_UNAVAILABLE, "the store has no schema yet; the monitor is setting it up")
        return reader(database, query)
    except InputError as error:
        return Problem(HTTPStatus.BAD_REQUEST, str(error))
    except UnavailableError as error:
        log.warning("cannot show a page: %s", error)
        return Problem(HTTPStatus.SERVICE_UNAVAILABLE, "the store does not answer")


def _route(path: str, reader: Reader, form: Callable[[Figures | Problem, Query], web.Response]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.Response:
        return await ask(request, lambda database: form(_read(database, reader, request.query), request.query))

    return web.get(path, handle)


ROUTES = [
    _route("/", read_overview, as_page),
    _route("/release", read_release, as_page),
    _route("/api/overview", read_overview, as_json),
    _route("/api/release", read_release, as_json),
]
