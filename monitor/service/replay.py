"""Count files, through the pipeline that counts Kafka."""

from __future__ import annotations

import collections
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.adapters.files import Chunk
from monitor.adapters.store import streams
from monitor.adapters.store.database import Database
from monitor.adapters.store.log import Commit, Log, Range
from monitor.adapters.store.sealing import Retention, seal
from monitor.counting.counter import Counter
from monitor.counting.event_ids import RecentIds, repeats
from monitor.counting.fingerprints import Fingerprints
from monitor.counting.intake import Batch
from monitor.counting.outcomes import OUTCOME_BY_REASON, OUTCOMES
from monitor.counting.places import Places
from monitor.counting.tally import Tally
from monitor.errors import InputError
from monitor.records.batches import Fault, Raw
from monitor.service.evaluation import evaluate
from monitor.service.setup import Setup

_COMMIT_RECORDS = 200_000
_PROBLEMS_SHOWN = 10
_KEY = b"lavr fingerprint"  # fixed, so that a change of secret does not make files count again


@dataclass
class Summary:
    """What one reading of a file did."""

    name: str
    reasons: collections.Counter[str] = field(default_factory=collections.Counter)
    counted_before: int = 0
    bad: int = 0
    problems: list[str] = field(default_factory=list)  # the first few

    def note(self, chunk: Chunk, problems: dict[int, str], skipped: int = 0) -> None:
        self.bad += len(problems)
        for at in sorted(problems)[: _PROBLEMS_SHOWN - len(self.problems)]:
            self.problems.append(f"line {chunk.lines[skipped + at]}: {problems[at]}")

    def add(self, other: Summary) -> None:
        self.reasons += other.reasons
        self.counted_before += other.counted_before

    def by_reason(self) -> list[dict[str, Any]]:
        counts = self.reasons.most_common()
        return [
            {"outcome": OUTCOME_BY_REASON[reason], "reason": reason, "records": n} for reason, n in counts if reason
        ]

    def records(self) -> dict[str, int]:
        return {
            outcome: sum(n for reason, n in self.reasons.items() if OUTCOME_BY_REASON[reason] == outcome)
            for outcome in OUTCOMES
        }


def conclude(database: Database, setup: Setup, advance: Callable[[int], None] = lambda _: None) -> None:
    """Close and evaluate the last minutes."""
    seal(database, setup.retention, everything=True)
    evaluate(database, setup.detector, advance=advance)


def load_settings(
    name: str, counter: Counter, chunks: Iterable[Chunk], advance: Callable[[int], None] = lambda _: None
) -> Summary:
    summary = Summary(name)
    for chunk in chunks:
        settings = counter.apply_settings(Raw(chunk.values))
        summary.reasons[""] += len(settings.user_id)
        summary.note(chunk, settings.problems)
        advance(len(chunk.values))
    if summary.bad and not summary.reasons[""]:
        raise InputError(f"{name} holds no usable settings; {summary.problems[0]}")
    return summary


class Replay:
    """Counts one file. The records that it shares, from its first on, with a file counted earlier are passed over."""

    def __init__(
        self, name: str, database: Database, counter: Counter, retention: Retention, *, has_settings: bool = True
    ) -> None:
        self._has_settings = has_settings
        self._database, self._counter, self._retention = database, counter, retention
        self._log = Log(database, counter.learn, counter.forget_votes)
        self._summary = Summary(name)
        self._fingerprints = Fingerprints(_KEY)
        self._windows = {0: RecentIds(counter.limits.event_id_window)}
        self._family = self._stream = ""  # of the first record, and of the first new one
        self._tallies: list[Tally] = []
        self._new: list[NDArray[np.uint64]] = []

    def run(self, chunks: Iterable[Chunk], advance: Callable[[int], None]) -> Summary:
        self._log.catch_up()
        try:
            for chunk in chunks:
                if chunk.values:
                    self._take(chunk)
                if sum(map(len, self._new)) >= _COMMIT_RECORDS:
                    self._commit()
                    seal(self._database, self._retention)
                advance(len(chunk.values))
        except InputError:
            self._commit()  # the file broke off; what came before it counts
            raise
        self._commit()
        return self._summary

    def _take(self, chunk: Chunk) -> None:
        start = self._fingerprints.count
        fingerprints = self._fingerprints.extend(chunk.values)
        old = 0 if self._stream else self._counted_before(fingerprints, start)
        offsets, now_ms = np.arange(start, self._fingerprints.count), time.time_ns() // 1_000_000
        if old:
            self._summary.counted_before += old
            events = self._counter.decode(Raw(chunk.values[:old]), now_ms)
            repeats(events.event_ids, Places.of([(0, offsets[:old])]), self._windows)
        if old < offsets.size:
            self._stream = self._stream or f"{self._family}{fingerprints[old]:016x}"
            events = self._counter.decode(Raw(chunk.values[old:]), now_ms)
            if not self._summary.reasons and not self._tallies:
                self._require_usable(events, chunk.lines[old], continued=start + old > 0)
            places = Places.of([(0, offsets[old:])])
            self._tallies.append(self._counter.count(events, self._stream, places, self._windows))
            self._new.append(fingerprints[old:])
            self._summary.note(chunk, events.problems, old)

    def _require_usable(self, events: Batch, line: int, continued: bool) -> None:
        """A file counts only once, so one whose start shows a mistake in the command is refused before it does."""
        name = self._summary.name
        if len(events.problems) == events.ts.size and not continued:
            raise InputError(f"{name} does not start with usable events; line {line}: {events.problems[0]}")
        if not self._has_settings and events.languages is None and (events.fault == Fault.NONE).any():
            raise InputError(f"the events in {name} carry no languages, and there are no settings: pass --settings")

    def _counted_before(self, fingerprints: NDArray[np.uint64], start: int) -> int:
        self._family = self._family or f"{streams.FILE}{fingerprints[0]:016x}:"
        stored = streams.counted_fingerprints(self._database, self._family, start, start + fingerprints.size)
        return int(np.isin(fingerprints, stored).sum())

    def _commit(self) -> None:
        if not self._new:
            return
        new, tallies, stop = np.concatenate(self._new), self._tallies, self._fingerprints.count
        self._new, self._tallies = [], []
        if not self._log.append(Commit([Range(self._stream, 0, stop - new.size, stop, fingerprints=new)], tallies)):
            raise InputError("another process is replaying the same records into this store; let it finish")
        for tally in tallies:
            self._summary.reasons += tally.by_reason()
