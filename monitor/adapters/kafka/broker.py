"""How to reach Kafka and log in."""

from __future__ import annotations

import ssl
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from monitor.errors import InputError


@dataclass(frozen=True)
class Broker:
    servers: str  # HOST:PORT, or several with commas between
    tls: bool = False
    ca: Path | None = None
    certificate: Path | None = None  # the client's certificate and key, in one PEM file
    mechanism: str = "SCRAM-SHA-512"
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    session_seconds: int = 10  # of silence, after which the group goes on without a worker

    def __post_init__(self) -> None:
        if bool(self.username) != bool(self.password):
            raise InputError("Kafka needs both --kafka-username and --kafka-password, or neither")
        for address in self.addresses:
            host, _, port = address.rpartition(":")
            if not host or not port.isdecimal() or "/" in host or "@" in host:
                raise InputError("--kafka must look like HOST:PORT, or several with commas between")

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.servers.split(",")]

    @cached_property
    def ssl_context(self) -> ssl.SSLContext | None:
        if not (self.tls or self.ca or self.certificate):
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.certificate:
                context.load_cert_chain(self.certificate)
        except ssl.SSLError as error:
            raise InputError(f"--kafka-ca or --kafka-certificate is not usable PEM: {error}") from None
        return context

    @property
    def options(self) -> dict[str, Any]:
        """For any of aiokafka's clients."""
        transport = "SSL" if self.ssl_context else "PLAINTEXT"
        return {
            "bootstrap_servers": self.addresses,
            "client_id": "lavr-monitor",
            "request_timeout_ms": 20_000,
            "security_protocol": f"SASL_{transport}" if self.username else transport,
            "ssl_context": self.ssl_context,
            "sasl_mechanism": self.mechanism,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }
