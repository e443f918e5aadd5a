"""Turn records into what counting needs, a part at a time, while their strings are still in the processor's cache."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.texts import Texts
from monitor.counting.event_ids import hash_ids
from monitor.counting.names import Coded, Coder
from monitor.counting.tally import DAY_SECONDS
from monitor.counting.users import Users
from monitor.records.batches import NO_TIME, Fault, Raw, Tags, chained
from monitor.records.events import EventDecoder


@dataclass(frozen=True)
class _Part:
    """The columns that are kept for each part, and joined at the end."""

    fault: NDArray[np.uint8]
    ts: NDArray[np.int64]
    pseudonyms: NDArray[np.uint64]
    event_ids: NDArray[np.int64]  # 0 where there is none
    texts: Texts
    languages: list[Tags | None] | None
    hint: list[Tags | None] | None
    detected_language: list[str | None] | None


@dataclass(frozen=True)
class Batch(_Part):
    """Events as `Events` describes them, but with their ids hashed, and each with a time."""

    problems: dict[int, str]
    release: Coded
    labels: dict[str, Coded]


class Intake:
    """Gathers one batch."""

    def __init__(self, decoder: EventDecoder, users: Users, future_days: int) -> None:
        self._decoder, self._users, self._future_days = decoder, users, future_days
        self._waiting: list[Raw] = []
        self._fullness = 0.0
        self._parts: list[_Part] = []
        self._count = 0  # of the records in those parts
        self._problems: dict[int, str] = {}
        self._releases = Coder()
        self._labels: dict[str, Coder] = {}

    def add(self, raw: Raw) -> None:
        self._waiting.append(raw)
        self._fullness += raw.fullness()
        if self._fullness >= 1:
            self._decode_waiting()

    def finish(self, now_ms: int) -> Batch:
        """All that was added, which must be at least one record."""
        if self._waiting:
            self._decode_waiting()
        parts = self._parts
        fault, ts = np.concatenate([part.fault for part in parts]), np.concatenate([part.ts for part in parts])
        ts = self._settle_times(ts, fault, now_ms)
        return Batch(
            fault=fault,
            problems=self._problems,
            ts=ts,
            pseudonyms=np.concatenate([part.pseudonyms for part in parts]),
            event_ids=np.concatenate([part.event_ids for part in parts]) * (fault == Fault.NONE),
            release=self._releases.column(),
            texts=Texts.join([part.texts for part in parts]),
            languages=self._optional([part.languages for part in parts]),
            hint=self._optional([part.hint for part in parts]),
            detected_language=self._optional([part.detected_language for part in parts]),
            labels={key: coder.column() for key, coder in self._labels.items()},
        )

    def _decode_waiting(self) -> None:
        for _, raw in Raw.join(self._waiting).parts(self._fullness):
            self._take(raw)
        self._waiting, self._fullness = [], 0.0

    def _take(self, raw: Raw) -> None:
        events = self._decoder.decode(raw)
        self._problems |= {self._count + row: problem for row, problem in events.problems.items()}
        self._count += events.ts.size
        self._releases.add(events.release)
        for key, values in events.labels.items():
            self._labels.setdefault(key, Coder()).add(values)
        ids = np.zeros(events.ts.size, np.int64) if events.event_id is None else hash_ids(events.event_id)
        pseudonyms, texts = self._users.pseudonyms(events.user_id), Texts.of(events.text)
        optional = events.languages, events.hint, events.detected_language
        self._parts.append(_Part(events.fault, events.ts, pseudonyms, ids, texts, *optional))

    def _optional(self, columns: Sequence[list[Any] | None]) -> list[Any] | None:
        if not any(columns):
            return None
        return chained(column or [None] * part.ts.size for column, part in zip(columns, self._parts, strict=True))

    def _settle_times(self, ts: NDArray[np.int64], fault: NDArray[np.uint8], now_ms: int) -> NDArray[np.int64]:
        """Reject absurd times. An event without one gets the present, and a faulty record that of a neighbour."""
        absurd = (ts > now_ms + self._future_days * DAY_SECONDS * 1000) | (ts < NO_TIME)
        rejected = np.flatnonzero(absurd & (fault == Fault.NONE))
        fault[rejected] = Fault.BAD_TIMESTAMP
        problem = f"ts is before 1970, or more than {self._future_days} days ahead"
        self._problems |= dict.fromkeys(rejected.tolist(), problem)
        timeless = absurd | (ts == NO_TIME)
        if not timeless.any():
            return ts
        before = np.maximum.accumulate(np.where(timeless, timeless.argmin(), np.arange(ts.size)))
        return np.where(timeless & ((fault == Fault.NONE) | timeless.all()), now_ms, ts[before])
