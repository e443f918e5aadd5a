"""Where alerts go. A receiver's address may hold a secret, so no name, log line or error repeats it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from monitor.alerting.dispatch import Audience
from monitor.alerting.message import Message


class Receiver(Protocol):
    name: str  # what its deliveries are stored under
    audience: Audience
    pages_only: bool
    required: bool  # False if nobody asked for it, so that its failure stops nothing

    async def send(self, messages: Sequence[Message]) -> None:
        """Return once they are accepted. Raises UnavailableError or InputError."""

    async def check(self) -> str:
        """Say what can be told of it without sending or creating anything. Raises like `send`."""
