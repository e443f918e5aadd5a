"""The stretch of event time that a page shows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from monitor.adapters.store.database import Database
from monitor.adapters.store.recency import HOUR, data_end, is_stale
from monitor.adapters.store.report import Window
from monitor.errors import InputError

DAY = 24 * HOUR
SPANS = {"1h": HOUR, "6h": 6 * HOUR, "24h": DAY, "7d": 7 * DAY, "30d": 30 * DAY}
DEFAULT_SPAN = "24h"


@dataclass(frozen=True)
class Period:
    window: Window
    end: int | None  # of the data; None if there is none
    now: int

    @property
    def stale(self) -> bool:
        return is_stale(self.end, self.now)


def choose_period(database: Database, query: Mapping[str, str], now: int, release: str = "") -> Period:
    """The span `last` before `until`, or else before the end of the data, however old that is."""
    last = query.get("last", DEFAULT_SPAN)
    if last not in SPANS:
        raise InputError(f"last must be one of {', '.join(SPANS)}, not {last!r}")
    span, end = SPANS[last], data_end(database, now, release)
    if "until" in query:
        until = _epoch(query["until"])
        return Period(Window.of(database, until - span, until), end, now)
    if end is None:
        return Period(Window.of(database, None, None), end, now)
    since = max(end - span, 0)
    return Period(Window(since - since % HOUR if span > DAY else since, end), end, now)  # old minutes expire first


def _epoch(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"until must be a time such as 2027-01-31T09:00Z, not {text!r}") from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
