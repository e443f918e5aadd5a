"""How far the monitor has got, and so whether what it has concluded is about the present."""

from __future__ import annotations

from dataclasses import dataclass

_BEHIND_SECONDS = 180
_SILENT_SECONDS = 300  # a worker reports every 10 seconds, with or without records


@dataclass(frozen=True)
class Progress:
    """Times are epoch seconds."""

    now: int
    live: bool  # the latest records came from a topic, not from a file
    reported: int  # when the partition that has been silent longest last reported
    reading: int | None  # the earliest event time being read in a partition with records waiting
    evaluated: int  # the last minute that the detector has seen
    waiting: int  # the last stored minute that is due for the detector and that it has not seen, or 0

    @property
    def backlog(self) -> str:
        """What is yet to be worked through, or nothing."""
        if self.reading is not None and self.reading < self.now - _BEHIND_SECONDS:
            return "the monitor is working through a backlog"
        if self.waiting > self.evaluated + _BEHIND_SECONDS:
            return "the latest minutes have not been evaluated"
        return ""

    def doubt(self, stale_seconds: int) -> str:
        """Why a release that looks sound may no longer be, or nothing."""
        silence = self.now - self.reported
        if silence > (_SILENT_SECONDS if self.live else stale_seconds):
            return f"no monitor has reported on some or all of the events for {silence // 60} minutes"
        return self.backlog
