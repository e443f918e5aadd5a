"""Alerts, and the incident that they come from: one fault of one release, from its warning until it resolves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from monitor.detection.counts import KINDS, Comparison
from monitor.detection.recovery import Recovery

Severity = Literal["warn", "page"]


@dataclass(frozen=True)
class Alert:
    """One severity that an incident reached. Times are epoch minutes."""

    kind: str  # "regression", or a signal's name
    language: str | None  # None when it spans languages
    release: str
    severity: Severity
    fired_at: int
    resolved_at: int | None
    since: int  # the estimated onset
    last_evidence: int  # the last minute that supported it
    baseline: str  # the release itself when the comparison is "own_history"
    comparison: Comparison
    evidence: float  # the most that it has reached
    script: str  # the leading one, or ""


class Incident(Struct):
    channel: int
    language: str | None
    warned_at: int
    since: int
    baseline: str
    comparison: Comparison
    recovery: Recovery
    evidence: float
    script: str = ""
    paged_at: int | None = None
    proven: bool = False  # it deserves a page, though another incident's page may stand for it

    def covers(self, language: str) -> bool:
        return self.language is None or self.language == language

    def alerts(self, release: str, resolved_at: int | None = None) -> list[Alert]:
        reached: dict[Severity, int | None] = {"warn": self.warned_at, "page": self.paged_at}
        return [
            Alert(
                kind=KINDS[self.channel],
                language=self.language,
                release=release,
                severity=severity,
                fired_at=fired_at,
                resolved_at=resolved_at,
                since=self.since,
                last_evidence=max(self.recovery.last_evidence, fired_at),
                baseline=self.baseline,
                comparison=self.comparison,
                evidence=self.evidence,
                script=self.script,
            )
            for severity, fired_at in reached.items()
            if fired_at is not None
        ]
