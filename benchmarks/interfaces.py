"""Time the commands and a detector pass, on small and large input: python -m benchmarks.interfaces [--data DIR]"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import orjson

from benchmarks import month
from benchmarks.throughput.traffic import SHAPES, Population
from monitor.adapters.store import evidence
from monitor.adapters.store.database import Database
from monitor.adapters.store.location import Location
from monitor.cli.output import print_table
from monitor.detection import Settings
from monitor.service.evaluation import evaluate
from tests.support.product import LAVR

USERS = 100_000
REPLAYS = (3_000, 300_000, 3_000_000)
CHECKS = (10, 300_000)
TEMPLATES = 300_000
WARM_HOURS = 3
# A child inherits its parent's peak memory, so a small process starts each command and reports on it.
MEASURE = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - began, usage.ru_maxrss / 1000)
"""

Figures = tuple[str, str, str]  # what, seconds, megabytes


def timed(name: str, *args: object, runs: int = 5) -> Figures:
    """The median time by the clock, from start to exit."""
    command = [sys.executable, "-S", "-c", MEASURE, os.fspath(LAVR), *map(str, args)]
    results = [subprocess.check_output(command).split() for _ in range(runs)]
    codes, seconds, megabytes = (list(map(float, column)) for column in zip(*results, strict=True))
    if not set(codes) <= {0, 3}:
        sys.exit(f"{name} exited {codes}")
    return name, f"{statistics.median(seconds):.2f}", f"{max(megabytes):.0f}"


def files(directory: Path) -> Iterator[Figures]:
    yield timed("--help", "--help")
    yield timed("check TEXT", "check", "--languages", "de,en", "Danke schön")
    population, settings, events = Population(USERS, seed=2), directory / "settings", directory / "events"
    settings.write_bytes(b"\n".join(map(orjson.dumps, population.settings(0))))
    traffic = population.traffic(SHAPES["plain"], TEMPLATES, int(time.time() * 1000))
    for size in CHECKS:
        rows = zip(traffic.records[:size], traffic.truth, strict=False)
        lines = (orjson.dumps({"languages": truth[0], "text": orjson.loads(row[1])["text"]}) for row, truth in rows)
        events.write_bytes(b"\n".join(lines))
        yield timed(f"check --input, {size:,} rows", "check", "--input", events, "--json", runs=3)
    for size in REPLAYS:
        with events.open("wb") as file:
            for number in range(size):
                file.write(
                    b'{"event_id":"%d-%b\n' % (number, traffic.records[number % TEMPLATES][1].split(b':"', 1)[1])
                )
        store = "--data", directory / f"store-{size}"
        yield timed(f"replay, {size:,} events", "replay", events, "--settings", settings, *store, runs=1)
    yield from reads("3,000 events", directory / f"store-{REPLAYS[0]}", "2027.02")


def reads(size: str, store: Path, release: str) -> Iterator[Figures]:
    for command in (["report"], ["report", "--since", "1d"], ["alerts"], ["gate", release]):
        yield timed(f"{' '.join(command).removesuffix(release)}, {size}", *command, "--data", store, runs=3)


def detector_passes(database: Database) -> Iterator[Figures]:
    """A pass runs every minute since the last whole hour, so the first of an hour is the quickest."""
    hour = database.value("SELECT intDiv(toUInt32(max(time)), 3600) FROM hour_counts") - 1
    earlier = evidence.heard(database, 0, hour - WARM_HOURS)
    evidence.save_checkpoints(database, (evidence.Checkpoint(*entry, "{}") for entry in earlier.items()))
    evaluate(database, Settings(), hour * 60)
    for minute in (1, 30, 59):
        seconds = []
        for _ in range(5):
            began = time.perf_counter()
            evaluate(database, Settings(), hour * 60 + minute)
            seconds.append(time.perf_counter() - began)
        yield f"detector pass, a month stored, at minute {minute}", f"{statistics.median(seconds):.2f}", "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="keep the month's store here, or use the one left there")
    with tempfile.TemporaryDirectory(prefix="lavr-bench-") as scratch:
        store = parser.parse_args().data or Path(scratch, "month")
        figures = list(files(Path(scratch)))
        with Location(store).writing() as database:
            if not database.value("SELECT count() FROM commits"):
                month.build(database, int(time.time()) // 60)
            figures += detector_passes(database)
            figures += reads("a month stored, beside its holder", store, month.RELEASES[1])
    print_table(["what", "seconds", "MB"], figures, ("seconds", "MB"))


if __name__ == "__main__":
    main()
