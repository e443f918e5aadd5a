"""Logs on standard error: lines for a person, JSON for a collector."""

from __future__ import annotations

import logging
import sys
from datetime import UTC, datetime

import orjson


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return orjson.dumps(entry, option=orjson.OPT_UTC_Z).decode()


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname.lower():7} {record.message}"
        return "".join(char if char.isprintable() else repr(char)[1:-1] for char in line)


def configure(form: str, level: str) -> None:
    """`form` is json, text, or auto: text on a terminal. The libraries' own chatter needs the debug level."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Text() if form == "text" or (form == "auto" and sys.stderr.isatty()) else _Json())
    libraries = logging.INFO if level == "debug" else logging.CRITICAL
    logging.basicConfig(handlers=[handler], level=libraries, force=True)
    logging.getLogger("monitor").setLevel(level.upper())
    logging.getLogger("monitor.service.app").setLevel(libraries)  # Faust narrates its services under this name
    logging.captureWarnings(True)
