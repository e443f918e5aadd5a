"""One HTTP address, whose path, query and login stay out of every message."""

from __future__ import annotations

from dataclasses import dataclass, field
from http import HTTPStatus

import aiohttp
from yarl import URL

from monitor.errors import InputError, UnavailableError

_TIMEOUT = aiohttp.ClientTimeout(total=8)


@dataclass(frozen=True)
class Endpoint:
    url: URL = field(repr=False)

    @classmethod
    def parse(cls, address: str, option: str) -> Endpoint:
        try:
            url = URL(address)
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError(f"{option} must look like http[s]://HOST[:PORT][/PATH]")
        return cls(url)

    def __str__(self) -> str:
        return str(self.url.origin())

    def below(self, path: str) -> Endpoint:
        return Endpoint(self.url.with_path(self.url.path.rstrip("/") + path).with_query(self.url.query))

    async def request(self, json: object = None) -> None:
        """POST `json`, or GET without it. Only 2xx will do: a redirect may lead to a login page."""
        method = "GET" if json is None else "POST"
        try:
            async with (
                aiohttp.ClientSession(timeout=_TIMEOUT, trust_env=self.url.scheme == "https") as session,
                session.request(method, self.url, json=json, allow_redirects=False) as response,
            ):
                status = response.status
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise UnavailableError(f"{self} does not answer ({type(error).__name__})") from None
        if not HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
            raise UnavailableError(f"{self} answered with status {status}")
