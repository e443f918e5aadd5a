"""What only several looks can show: how long records have waited, and how long the detector has stood still."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence

from monitor.alerting.health import Backlog
from monitor.alerting.progress import Progress

_LOOKS = 4000  # kept of one backlog: about a day's


class Trends:
    """Goes by offsets and the wall clock, so that neither thin traffic nor odd timestamps look like lag."""

    def __init__(self, now: int) -> None:
        self.began = self.looked = now
        self.reached = now  # when Kafka last answered
        self.arrived = now  # when the topic last grew
        self._stream = ""
        self._ends: Sequence[int] = ()
        self._unreached: deque[tuple[int, Sequence[int], int]] = deque()  # a look's time, ends and waiting records
        self._evaluated, self._advanced = 0, now

    def backlog(self, stream: str, held: Sequence[range], counted: Mapping[int, int], now: int) -> Backlog | None:
        """Take in the offsets that each partition holds, and those that are counted."""
        ends = [offsets.stop for offsets in held]
        if stream != self._stream:
            self._stream, self._ends = stream, ends
            self._unreached.clear()
        if ends != self._ends:
            self._ends, self.arrived = ends, now
        self.reached = now

        def waiting(stops: Sequence[int]) -> int:
            return sum(max(stop - max(counted.get(n, 0), held[n].start), 0) for n, stop in enumerate(stops))

        if len(self._unreached) < _LOOKS:
            self._unreached.append((now, ends, waiting(ends)))
        while self._unreached and not waiting(self._unreached[0][1]):
            self._unreached.popleft()
        if not self._unreached:
            return None
        since, _, records_then = self._unreached[0]
        return Backlog(since, waiting(ends), growing=waiting(ends) >= records_then)

    def stuck_since(self, progress: Progress, now: int) -> int | None:
        """When the detector last moved on, if stored minutes are waiting for it."""
        if progress.evaluated != self._evaluated or not progress.waiting:
            self._evaluated, self._advanced = progress.evaluated, now
            return None
        return self._advanced
