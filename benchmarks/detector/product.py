"""One simulated run through the product's own voting, detector and gate."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np

from benchmarks.detector.scenarios import SCRIPT_SHARES
from benchmarks.detector.traffic import Ints, Traffic
from benchmarks.detector.workers import FIRST_DAY, ONE_WORKER, Deployment, vote
from monitor.adherence.signals import EMPTY, SIGNALS
from monitor.detection import Alert, Counts, Detector, Settings
from monitor.detection.counts import DAY, HOUR
from monitor.detection.gate import gate

STABLE, CANARY = RELEASES = ("stable", "canary")
_START = FIRST_DAY * DAY
_GATE_EVERY = 15  # minutes
_SCRIPTS = [f"script {number}" for number in range(len(SCRIPT_SHARES))]
_COLUMNS = 4 + 2 * len(SIGNALS) + len(_SCRIPTS)


@dataclass(frozen=True)
class Result:
    alerts: list[Alert]  # on either release, from the minute of the release
    verdicts: dict[str, int]  # minutes from the release to the gate's first of each
    onset: int  # epoch minute

    def fired(self, severity: str, signal: bool = False) -> list[Alert]:
        return [a for a in self.alerts if a.severity == severity and (a.kind != "regression") == signal]

    def delay(self, severity: str) -> float:
        """Minutes from the onset to the canary's first such alert after it."""
        delays = [a.fired_at - self.onset for a in self.fired(severity) if a.release == CANARY]
        return min((delay for delay in delays if delay >= 0), default=inf)


def run(traffic: Traffic, deployment: Deployment = ONE_WORKER, until_page: bool = False, gated: bool = False) -> Result:
    scenario, table = traffic.scenario, _table(traffic, deployment)
    hourly = np.add.reduceat(table, np.arange(0, scenario.end, HOUR))
    minute_rows, hour_rows = _reader(table), _reader(hourly)

    def history(hour: int) -> dict[int, list[Counts]]:
        earlier = range(hour - 24, _START // HOUR - 1, -24)[:14]
        return {then: hour_rows(then - _START // HOUR) for then in earlier}

    detector, verdicts = Detector(Settings()), dict[str, int]()
    for minute in range(scenario.end):
        detector.step(_START + minute, minute_rows(minute), history)
        age = minute + 1 - scenario.released
        if age > 0 and age % _GATE_EVERY == 0:
            if gated:
                verdicts.setdefault(gate(CANARY, detector.standings(), _START + minute).verdict, age)
            if until_page and any(alert.severity == "page" for alert in detector.alerts()):
                break
    alerts = [alert for alert in detector.alerts() if alert.fired_at >= _START + scenario.released]
    return Result(alerts, verdicts, _START + scenario.released + scenario.onset)


def _table(traffic: Traffic, deployment: Deployment) -> Ints:
    """Counts by minute, by language and release, and by column."""
    scenario = traffic.scenario
    eligible, signal_eligible = vote(traffic, deployment)
    votes, groups = eligible & traffic.violation, scenario.languages * len(RELEASES)
    cell = traffic.minute * groups + traffic.people.language[traffic.user] * len(RELEASES) + traffic.canary
    table = np.zeros((scenario.end * groups, _COLUMNS), np.int64)
    flags = [traffic.signals & EMPTY == 0, traffic.violation, eligible, votes]
    if scenario.signals:
        flags += [
            bits & 1 << bit > 0
            for bits in (signal_eligible, signal_eligible & traffic.signals)
            for bit in range(len(SIGNALS))
        ]
    for column, flag in enumerate(flags):
        table[:, column] = np.bincount(cell[flag], minlength=len(table))
    np.add.at(table, (cell[votes], traffic.script[votes] - len(_SCRIPTS)), 1)
    return table.reshape(scenario.end, groups, _COLUMNS)


def _reader(table: Ints) -> Callable[[int], list[Counts]]:
    names = [(f"language {group // len(RELEASES)}", RELEASES[group % len(RELEASES)]) for group in range(table.shape[1])]
    signals, scripts = 4 + len(SIGNALS), 4 + 2 * len(SIGNALS)

    def rows(period: int) -> list[Counts]:
        return [
            Counts(
                *name,
                *row[:4],
                {script: votes for script, votes in zip(_SCRIPTS, row[scripts:], strict=True) if votes}
                if row[3]
                else {},
                row[4:signals],
                row[signals:scripts],
            )
            for name, row in zip(names, table[period].tolist(), strict=True)
            if row[0] or row[4]
        ]

    return rows
