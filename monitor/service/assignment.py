"""A worker's partitions: where it stands in each, and what it has counted but not yet stored."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from monitor.adapters.kafka.internals.fetches import Fetched
from monitor.adapters.kafka.records import Records
from monitor.adapters.store.log import Commit, Range
from monitor.counting.counter import Counter, Run
from monitor.counting.event_ids import RecentIds, window_start
from monitor.counting.tally import Tally
from monitor.errors import InputError
from monitor.records.batches import Events

log = logging.getLogger(__name__)

_IDLE_SECONDS = 10
_COMPLAINT_SECONDS = 60
_RECENT = 25  # records whose median time is the partition's, so that a stray timestamp does not move it


@dataclass
class Cursor:
    """Records before `stored` are in the store, those before `counted` are tallied, and `fetch` is read next.

    `fetch` starts behind the others, to refill the window of event ids.
    """

    stream: str
    partition: int
    stored: int
    counted: int
    fetch: int
    end: int
    recent_ids: RecentIds
    lost: int = 0
    event_time: int = 0  # of the latest records, in epoch seconds
    active_at: float = 0.0  # when they were read

    @classmethod
    def resume(cls, stream: str, partition: int, stored: int | None, held: range, window: int) -> Cursor:
        """Go on from the stored offset, else from the earliest of the offsets `held` by Kafka."""
        stored = held.start if stored is None else stored
        if stored > held.stop:
            raise InputError(
                f"partition {partition} of {stream} ends at offset {held.stop}, but is counted up to {stored}: "
                "Kafka has lost records that it had confirmed. See 'A truncated partition' in docs/operations.md"
            )
        counted = max(stored, held.start)
        fetch = max(window_start(counted, window), held.start)
        return cls(stream, partition, stored, counted, fetch, held.stop, RecentIds(window), lost=counted - stored)

    def pending(self, now: float) -> Range:
        lag = max(self.end - self.counted, 0)
        idle = not lag and now - self.active_at > _IDLE_SECONDS
        return Range(self.stream, self.partition, self.stored, self.counted, self.lost, lag, self.event_time, idle)


class Assignment:
    def __init__(self, stream: str, counter: Counter) -> None:
        self.cursors: dict[int, Cursor] = {}
        self._stream, self._counter = stream, counter
        self._tallies: list[Tally] = []
        self._complain_at = 0.0

    @property
    def moved(self) -> bool:
        """Whether any offset has been passed since the last commit."""
        return any(cursor.counted != cursor.stored for cursor in self.cursors.values())

    @property
    def rows(self) -> int:
        return sum(tally.rows for tally in self._tallies)

    def resume(self, held: Mapping[int, range], positions: Mapping[tuple[str, int], int]) -> dict[int, int]:
        """Take up the partitions in `held`, and return where to fetch each from. A cursor that is right is kept."""
        assert not self._tallies
        kept, self.cursors = self.cursors, {}
        for number, offsets in held.items():
            stored, cursor = positions.get((self._stream, number)), kept.get(number)
            if cursor is None or cursor.stored != stored or not offsets.start <= cursor.fetch <= offsets.stop:
                cursor = Cursor.resume(self._stream, number, stored, offsets, self._counter.limits.event_id_window)
            self.cursors[number] = cursor
        return {number: cursor.fetch for number, cursor in self.cursors.items()}

    def count(self, batch: list[tuple[int, Fetched]]) -> Events | None:
        """Tally the records of a batch that are new, and return them as decoded."""
        old, new = [], []
        for number, fetched in batch:
            cursor = self.cursors[number]
            if fetched.start < cursor.counted:
                old.append((number, fetched.records.within(fetched.start, cursor.counted)))
            new.append((number, fetched.records.within(cursor.counted, fetched.next)))
            cursor.fetch, cursor.counted = fetched.next, max(cursor.counted, fetched.next)
        if decoded := self._decode(old):
            self._counter.repeats(*decoded)
        if not (decoded := self._decode(new)):
            return None
        events, runs = decoded
        self._tallies.append(self._counter.count(events, self._stream, runs))
        self._note_event_time(events, runs)
        self._complain(events.problems, runs)
        return events

    def take_commit(self) -> Commit:
        """All that has been counted. Follow with `confirm` if it gets stored, and with `forget` if not."""
        tallies, self._tallies = self._tallies, []
        return Commit([cursor.pending(time.monotonic()) for cursor in self.cursors.values()], tallies)

    def confirm(self) -> None:
        for cursor in self.cursors.values():
            cursor.stored, cursor.lost = cursor.counted, 0

    def forget(self) -> None:
        self.cursors = {}

    def _decode(self, parts: list[tuple[int, Records]]) -> tuple[Events, list[Run]] | None:
        """A partition's fetches make one run, since each run is merged into its window of event ids."""
        held: dict[int, list[Records]] = {}
        for number, records in parts:
            if records:
                held.setdefault(number, []).append(records)
        if not held:
            return None
        runs = [
            Run(number, np.concatenate([records.offsets for records in fetches]), self.cursors[number].recent_ids)
            for number, fetches in held.items()
        ]
        raw = Records.join([records for fetches in held.values() for records in fetches]).raw
        return self._counter.decode(raw, time.time_ns() // 1_000_000), runs

    def _note_event_time(self, events: Events, runs: list[Run]) -> None:
        stop = 0
        for run in runs:
            stop += run.offsets.size
            recent = np.sort(events.ts[stop - min(run.offsets.size, _RECENT) : stop])
            cursor = self.cursors[run.partition]
            cursor.event_time, cursor.active_at = int(recent[(recent.size - 1) // 2]) // 1000, time.monotonic()

    def _complain(self, problems: Mapping[int, str], runs: list[Run]) -> None:
        if problems and time.monotonic() > self._complain_at:
            self._complain_at = time.monotonic() + _COMPLAINT_SECONDS
            first = min(problems)
            partition, offset = [(run.partition, offset) for run in runs for offset in run.offsets.tolist()][first]
            message = "%d records rejected, the first at partition %d, offset %d: %s"
            log.warning(message, len(problems), partition, offset, problems[first])
