"""The rollout verdict over HTTP. Argo Rollouts reads the body, and Flagger only the status."""

from __future__ import annotations

from http import HTTPStatus

import orjson
from aiohttp import web

from monitor.adapters.store.progress import verdict
from monitor.detection.gate import Gate
from monitor.errors import InputError
from monitor.web.context import ask

_STALE_MINUTES = "15"
_NO_RELEASE = 'name the release as ?release=NAME, or in a JSON body as "release" or "metadata": {"release"}'


async def _argo(request: web.Request) -> web.Response:
    """200 for every verdict: to Argo another status is an error, not a failure."""
    return _answer(await _verdict(request), success=True)


async def _flagger_confirm(request: web.Request) -> web.Response:
    found = await _verdict(request)
    return _answer(found, success=found.verdict == "pass")


async def _flagger_rollback(request: web.Request) -> web.Response:
    """To Flagger, success on this hook is the order to roll back."""
    found = await _verdict(request)
    return _answer(found, success=found.verdict == "fail")


def _answer(found: Gate, *, success: bool) -> web.Response:
    status = HTTPStatus.OK if success else HTTPStatus.PRECONDITION_FAILED
    return web.json_response(found._asdict(), status=status, headers={"Cache-Control": "no-store"})


async def _verdict(request: web.Request) -> Gate:
    given = await _body(request) | dict(request.query)
    release, minutes = given.get("release"), str(given.get("stale_after", _STALE_MINUTES))
    if not isinstance(release, str) or not release:
        raise InputError(_NO_RELEASE)
    if not (minutes.isdecimal() and len(minutes) < 10 and int(minutes)):
        raise InputError("stale_after must be a number of minutes, at least 1")
    return await ask(request, verdict, release, int(minutes))


async def _body(request: web.Request) -> dict[str, object]:
    try:
        body = orjson.loads(await request.read() or b"{}")
    except orjson.JSONDecodeError:
        body = None
    if not isinstance(body, dict):
        raise InputError("the body must be a JSON object")
    metadata = body.get("metadata")
    return body | (metadata if isinstance(metadata, dict) else {})


ROUTES = [
    web.get("/api/gate", _argo),
    web.post("/api/gate", _argo),
    web.post("/api/gate/flagger/confirm", _flagger_confirm),
    web.post("/api/gate/flagger/rollback", _flagger_rollback),
]
