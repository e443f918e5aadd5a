"""A worker's partitions: where it stands in each, and what it has counted but not yet stored."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from monitor.adapters.store.log import Commit, Range
from monitor.counting.counter import Counter
from monitor.counting.event_ids import RecentIds, repeats, window_start
from monitor.counting.intake import Batch
from monitor.counting.places import Places
from monitor.counting.tally import Tally
from monitor.errors import InputError
from monitor.service.gathering import Gathering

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

    def gathering(self) -> Gathering:
        return Gathering(self._counter, {number: cursor.counted for number, cursor in self.cursors.items()})

    def count(self, gathered: Gathering) -> Batch | None:
        """Tally the records that are new, and return them as decoded."""
        for number, offset in gathered.reached.items():
            cursor = self.cursors[number]
            cursor.fetch, cursor.counted = offset, max(cursor.counted, offset)
        windows = {number: cursor.recent_ids for number, cursor in self.cursors.items()}
        if old := gathered.old.finish():
            repeats(old[0].event_ids, old[1], windows)
        if not (new := gathered.new.finish()):
            return None
        events, places = new
        self._tallies.append(self._counter.count(events, self._stream, places, windows))
        self._note_event_time(events, places)
        self._complain(events.problems, places)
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

    def _note_event_time(self, events: Batch, places: Places) -> None:
        for partition, at in places.by_partition.items():
            recent, cursor = np.sort(events.ts[at[-_RECENT:]]), self.cursors[partition]
            cursor.event_time, cursor.active_at = int(recent[(recent.size - 1) // 2]) // 1000, time.monotonic()

    def _complain(self, problems: Mapping[int, str], places: Places) -> None:
        if problems and time.monotonic() > self._complain_at:
            self._complain_at = time.monotonic() + _COMPLAINT_SECONDS
            first = min(problems)
            message = "%d records rejected, the first at partition %d, offset %d: %s"
            log.warning(message, len(problems), places.partitions[first], places.offsets[first], problems[first])
