"""A detector for each version of the rule, so that rates under different versions are never compared."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import orjson

from monitor.alerting.episodes import Episode
from monitor.detection.counts import Counts
from monitor.detection.detector import Detector
from monitor.detection.settings import Settings
from monitor.detection.standings import Standing

History = Callable[[str, int], Mapping[int, Sequence[Counts]]]  # from a rule and an hour
_QUIET_MINUTES = 15  # with traffic under other rules alone: its alerts lapse
_FORGOTTEN_MINUTES = 1440


class Panel:
    def __init__(self, settings: Settings, state: str = "") -> None:
        saved = orjson.loads(state or "{}")
        self._settings = settings
        self._detectors = {rule: Detector.load(settings, orjson.dumps(dump)) for rule, (_, dump) in saved.items()}
        self._quiet: dict[str, int] = {rule: quiet for rule, (quiet, _) in saved.items()}

    def step(self, minute: int, rows: Mapping[str, Sequence[Counts]], history: History) -> None:
        for rule, counts in rows.items():
            if rule not in self._detectors:
                self._detectors[rule] = Detector(self._settings)
            self._detectors[rule].step(minute, counts, partial(history, rule))
        self._quiet = {rule: 0 if rule in rows else self._quiet[rule] + 1 for rule in self._detectors}

    def dump(self) -> str:
        kept = {rule: detector for rule, detector in self._detectors.items() if self._quiet[rule] < _FORGOTTEN_MINUTES}
        return orjson.dumps({rule: [self._quiet[rule], orjson.Fragment(kept[rule].dump())] for rule in kept}).decode()

    def episodes(self) -> Iterator[Episode]:
        for rule, detector in self._detectors.items():
            for alert in detector.alerts():
                if alert.resolved_at is not None or self._quiet[rule] < _QUIET_MINUTES:
                    yield Episode.of(alert, rule)

    def standings(self) -> dict[tuple[str, str, str | None], Standing]:
        """By rule, release and language."""
        return {
            (rule, standing.release, standing.language): standing
            for rule, detector in self._detectors.items()
            for standing in detector.standings()
        }
