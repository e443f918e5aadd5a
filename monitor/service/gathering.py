"""The fetches of one batch, decoded as they arrive."""

from __future__ import annotations

import time

import numpy as np
from numpy.typing import NDArray

from monitor.adapters.kafka.records import Fetched, Records
from monitor.counting.counter import Counter
from monitor.counting.intake import Batch, Intake
from monitor.counting.places import Places


class Gathering:
    """It changes nothing else, so one that is broken off can be dropped."""

    def __init__(self, counter: Counter, counted: dict[int, int]) -> None:
        """A partition's records are old before its offset in `counted`, and new from there."""
        self.old, self.new = Share(counter.intake()), Share(counter.intake())
        self.reached: dict[int, int] = {}  # the next offset of each partition that was fetched
        self._counted = counted

    def add(self, partition: int, fetched: Fetched) -> None:
        self.reached[partition], counted = fetched.next, self._counted[partition]
        for records in fetched.parts():
            if fetched.start < counted:
                self.old.add(partition, records.within(fetched.start, counted))
            self.new.add(partition, records.within(counted, fetched.next))


class Share:
    """Some of a batch's records."""

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._spans: list[tuple[int, NDArray[np.int64]]] = []

    def add(self, partition: int, records: Records) -> None:
        if records:
            self._intake.add(records.raw)
            self._spans.append((partition, records.offsets))

    def finish(self) -> tuple[Batch, Places] | None:
        return (self._intake.finish(time.time_ns() // 1_000_000), Places.of(self._spans)) if self._spans else None
