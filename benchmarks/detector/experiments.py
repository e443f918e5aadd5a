"""The measurements. Each takes a number of runs and a seed, and yields rows of a table."""

from __future__ import annotations

import gc
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf
from statistics import median

import numpy as np

from benchmarks.detector import peers, product, scenarios
from benchmarks.detector.scenarios import CORE, HEALTHY, PLANTINGS, Fault, Scenario
from benchmarks.detector.traffic import Traffic, simulate
from benchmarks.detector.workers import Deployment
from monitor.adherence.signals import SIGNALS
from monitor.detection import Counts, Detector, Settings
from monitor.detection.counts import HOUR

Row = dict[str, str | float]
Experiment = Callable[[int, int], Iterator[Row]]


def healthy(runs: int, seed: int) -> Iterator[Row]:
    """Healthy days on which a regression was reported."""
    for name, scenario in CORE.items():
        results, alarms = [], dict.fromkeys(peers.PEERS, 0)
        for traffic in _days(name, scenario, runs, seed):
            results.append(product.run(traffic))
            arms = peers.Arms(traffic)
            for peer, judge in peers.PEERS.items():
                alarms[peer] += bool(judge(arms).any())
        yield {"scenario": name, **_alerted(results), **alarms}


def accounts(runs: int, seed: int) -> Iterator[Row]:
    """New accounts that violate often, all in a healthy canary."""
    for name, scenario in scenarios.ACCOUNTS.items():
        yield {"accounts": name, **_alerted([product.run(traffic) for traffic in _days(name, scenario, runs, seed)])}


def drift(runs: int, seed: int) -> Iterator[Row]:
    """A healthy cutover while the world drifts by 15%."""
    for name, scenario in scenarios.DRIFTING.items():
        yield {"traffic": name, **_alerted([product.run(traffic) for traffic in _days(name, scenario, runs, seed)])}


def delays(runs: int, seed: int) -> Iterator[Row]:
    """Median minutes from a doubled rate to the alert."""
    for name in ("diurnal", "ramp", "step", "cutover"):
        count = runs if name == "diurnal" else max(runs // 4, 2)
        for planting, script in PLANTINGS.items():
            yield {"fault": f"{name}, {planting}", **race(name, CORE[name], Fault(2, script), count, seed)}
    yield {"fault": "every user speaks once", **race("once", scenarios.SPEAK_ONCE, Fault(2), max(runs // 4, 2), seed)}


def ten_languages(runs: int, seed: int) -> Iterator[Row]:
    """Median minutes from a doubled rate to the alert. The peer runs in each language, on a tenth of its budget."""
    yield {"fault": "in all ten", **race("ten", scenarios.TEN_LANGUAGES, Fault(2), runs, seed)}
    one = Fault(2, PLANTINGS["rare script"], languages=1)
    yield {"fault": "in one of ten, rare script", **race("one", scenarios.TEN_LANGUAGES, one, runs, seed)}


def fifty_languages(runs: int, seed: int) -> Iterator[Row]:
    """Healthy days with 50 languages and all signals, and the gate's verdicts."""
    scenario = scenarios.FIFTY_LANGUAGES
    results = [product.run(traffic, gated=True) for traffic in _days("fifty", scenario, runs, seed)]
    warnings = sum(len({(a.release, a.language) for a in result.fired("warn")}) for result in results)
    yield {**_alerted(results, signals=True), "languages warned": warnings, **_gated(results)}


def margin(runs: int, seed: int) -> Iterator[Row]:
    """The gate's verdicts within a day in one language, by the canary's true rate ratio."""
    for ratio in (1, 1.25, 2, 3):
        days = _days(f"margin {ratio}", CORE["diurnal"], runs, seed, Fault(ratio))
        yield {"ratio": ratio, "runs": runs, **_gated([product.run(traffic, gated=True) for traffic in days])}


def workers(runs: int, seed: int) -> Iterator[Row]:
    """Healthy days on a topic that is not keyed by user, and with a restart every six hours or so."""
    every = 6 * HOUR + 7  # so that restarts do not fall at the same time each day
    for name, base, deployment in (
        ("3 workers", CORE["bot"], Deployment(3)),
        ("3 workers, second votes kept", CORE["bot"], Deployment(3, withdraws=False)),
        ("3 workers, restarts", CORE["bot"], Deployment(3, every)),
        ("restarts", CORE["bot"], Deployment(1, every)),
        ("restarts, cutover", CORE["cutover"], Deployment(1, every)),
    ):
        days = _days(name, replace(base, signals=True), runs, seed)
        yield {"deployment": name, **_alerted([product.run(traffic, deployment) for traffic in days], signals=True)}


def speed(runs: int, seed: int) -> Iterator[Row]:
    """CPU seconds to load, take 60 minutes of 50 languages and 5 releases, and dump."""
    rng = np.random.default_rng(seed)
    for size in (20, 200, 2000):
        detector, minutes = Detector(Settings()), [_minute(size, rng) for _ in range(2 * HOUR)]
        for minute in range(HOUR):
            detector.step(minute, minutes[minute], lambda _: {})
        saved, times = detector.dump(), []
        earlier = {-24 * day: _minute(size * HOUR, rng) for day in range(1, 15)}
        gc.freeze()  # the input is the benchmark's, and not the detector's to scan
        for _ in range(runs):
            started = time.process_time()
            detector = Detector.load(Settings(), saved)
            for minute in range(HOUR, 2 * HOUR):
                detector.step(minute, minutes[minute], lambda _, earlier=earlier: earlier)
            detector.dump()
            times.append(time.process_time() - started)
        yield {"utterances a row": size, "seconds": round(median(times), 3), "state, kB": len(saved) // 1000}


def _minute(size: int, rng: np.random.Generator) -> list[Counts]:
    rows = []
    for language in range(50):
        for release in range(5):
            votes = rng.poisson(size * 0.01 * np.array(scenarios.SCRIPT_SHARES)).tolist()
            scripts = {f"script {number}": count for number, count in enumerate(votes) if count}
            signals = [size] * len(SIGNALS), rng.poisson(size * 0.005, len(SIGNALS)).tolist()
            rows.append(Counts(f"l{language}", f"r{release}", size, sum(votes), size, sum(votes), scripts, *signals))
    return rows


def _days(name: str, scenario: Scenario, runs: int, seed: int, fault: Fault = HEALTHY) -> Iterator[Traffic]:
    return (simulate(scenario, [seed, zlib.crc32(name.encode()), run], fault) for run in range(runs))


def _alerted(results: list[product.Result], signals: bool = False) -> Row:
    row: Row = {"runs": len(results)}
    row |= {severity: sum(bool(result.fired(severity)) for result in results) for severity in ("warn", "page")}
    if signals:
        row["signal warn"] = sum(bool(result.fired("warn", signal=True)) for result in results)
    return row


def _gated(results: list[product.Result]) -> Row:
    waits = sorted(result.verdicts.get("pass", inf) for result in results)
    counts: Row = {verdict: sum(verdict in result.verdicts for result in results) for verdict in ("pass", "fail")}
    return counts | {"median to pass": median(waits), "nine in ten by": waits[len(waits) * 9 // 10]}


def race(name: str, scenario: Scenario, fault: Fault, runs: int, seed: int) -> Row:
    results, rival = [], []
    for traffic in _days(name, scenario, runs, seed, fault):
        results.append(product.run(traffic, until_page=scenario.languages == 1))
        arms = (peers.Arms(traffic, language) for language in range(scenario.languages))
        alerting = np.any([peers.user_sequence(one, peers.ALPHA / scenario.languages) for one in arms], axis=0)
        rival.append(peers.delay(alerting, scenario.onset))
    row: Row = {"runs": runs, "per-user sequence": median(rival)}
    row |= {severity: median(result.delay(severity) for result in results) for severity in ("warn", "page")}
    if scenario.languages > 1:
        pages = [result.fired("page") for result in results]
        row["one pooled page"] = sum([a.language for a in found] == [None] for found in pages)
        row["one language's page"] = sum(len(found) == 1 and found[0].language is not None for found in pages)
        row["more pages"] = sum(len(found) > 1 for found in pages)
    return row


# With the runs of a full and of a quick benchmark.
EXPERIMENTS: dict[str, tuple[Experiment, int, int]] = {
    "healthy": (healthy, 150, 4),
    "accounts": (accounts, 100, 4),
    "delays": (delays, 400, 3),
    "ten-languages": (ten_languages, 20, 2),
    "drift": (drift, 300, 2),
    "fifty-languages": (fifty_languages, 150, 1),
    "margin": (margin, 40, 2),
    "workers": (workers, 100, 1),
    "speed": (speed, 5, 1),
}
