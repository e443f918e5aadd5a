"""A chat, mail or paging service, through Apprise."""

from __future__ import annotations

import asyncio
import hashlib
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from monitor.alerting.dispatch import Audience
from monitor.alerting.message import Message
from monitor.errors import InputError, UnavailableError

_TYPES = {"page": "failure", "warn": "warning", "resolved": "success"}


class Notifier:
    audience: Audience = "people"
    required = True

    def __init__(self, url: str, *, pages_only: bool) -> None:
        import apprise

        logging.getLogger("apprise").disabled = True  # it masks only some parts of a URL
        self._apprise = apprise.Apprise()
        if not self._apprise.add(url) or len(self._apprise) != 1:
            raise InputError("each --notify must be one Apprise URL, such as slack://TOKEN/TOKEN/TOKEN; one is not")
        self._service = str(self._apprise[0].service_name)
        # The name is stored, so it comes from a hash too slow and too short to recover a password from.
        digest = hashlib.scrypt(url.encode(errors="replace"), salt=b"lavr", n=2**13, r=8, p=1, dklen=4).hex()
        self.name = f"notify {self._service} {digest}"
        self.pages_only = pages_only
        self._thread = ThreadPoolExecutor(1)  # its own, so that a service that hangs cannot starve the store's calls

    async def send(self, messages: Sequence[Message]) -> None:
        for message in messages:
            status = message.episode.severity if message.ended is None else "resolved"
            links = {"Dashboard": message.dashboard, "Runbook": message.runbook}
            body = "\n".join([message.description, *(f"{name}: {url}" for name, url in links.items() if url)])
            notify = partial(self._apprise.notify, body, f"[{status}] {message.title}", _TYPES[status], "text")
            if not await asyncio.get_running_loop().run_in_executor(self._thread, notify):
                raise UnavailableError(f"{self._service} did not accept the message")

    async def check(self) -> str:
        return "the URL is well formed; only --test-alert shows that it works"
