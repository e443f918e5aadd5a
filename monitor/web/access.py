"""Where the server listens, and who may use it."""

from __future__ import annotations

import base64
import hmac
import ipaddress
from dataclasses import dataclass, field

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from monitor.errors import InputError

OPEN_PATHS = ("/healthz", "/readyz", "/metrics")


@dataclass(frozen=True)
class Listener:
    host: str
    port: int
    token: str | None = field(repr=False)
    chosen: bool = True  # by the user; a default port that is taken gives way to a free one

    @classmethod
    def parse(cls, address: str, token: str | None, no_token: bool, chosen: bool) -> Listener:
        host, colon, port = address.rpartition(":")
        if not colon or not port.isdecimal() or int(port) > 65535:
            raise InputError(f"--listen must look like HOST:PORT, not {address!r}")
        host = host.strip("[]") or "127.0.0.1"
        if not (token or no_token or _is_loopback(host)):
            raise InputError(f"listening on {host} needs --token (or LAVR_TOKEN); --no-token leaves the API open")
        return cls(host, int(port), token, chosen)


def require_token(token: str) -> Middleware:
    """Takes the token as a bearer token, or as the password of basic authentication, which a browser asks for."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        offered = _offered(request.headers.get(hdrs.AUTHORIZATION, "")).encode(errors="replace")
        if request.path not in OPEN_PATHS and not hmac.compare_digest(offered, token.encode()):
            challenge = {hdrs.WWW_AUTHENTICATE: 'Basic realm="lavr-monitor", charset="UTF-8"'}
            raise web.HTTPUnauthorized(headers=challenge, text="Send the token as a bearer token or as the password.\n")
        return await handler(request)

    return guard


def _offered(authorization: str) -> str:
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip()
    try:
        return base64.b64decode(credentials).decode().partition(":")[2] if scheme.lower() == "basic" else ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
