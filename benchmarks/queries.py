"""Time every query of the pages and of Grafana on a month of data: python -m benchmarks.queries [--data DIR]

CPU time is that of all the engine's threads together, so it bounds the wait on an idle machine of any size.
Each figure is the median of several runs. The exit code is 1 if a query takes longer than the budget by the clock.
"""

from __future__ import annotations

import argparse
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import month
from monitor.adapters.store.database import Database, Parameters
from monitor.adapters.store.location import Location
from monitor.adapters.store.recency import data_end
from monitor.cli.output import print_table
from monitor.web import pages
from monitor.web.period import SPANS
from tests.dashboards.grafana import QUERIES, expand

BUDGET_MS = 300
_STEPS = {"24h": 900, "30d": 21_600}  # as Grafana would choose them
_CHOICES = [(month.RELEASES[0], ""), (month.RELEASES[1], "en")]  # the most traffic, without a baseline and with one

Job = tuple[str, Callable[[], object]]


class Recorder(Database):
    """Passes queries on, and keeps them."""

    def __init__(self, database: Database) -> None:
        self.name, self.shared = database.name, database.shared
        self.queries: list[tuple[str, Parameters, str]] = []
        self._database = database

    def read(self, sql: str, parameters: Parameters, form: str, *, guarded: bool = False) -> bytes:
        self.queries.append((sql, parameters, form))
        return self._database.read(sql, parameters, form, guarded=guarded)


def show_page(database: Database, query: dict[str, str]) -> object:
    return pages.as_page((pages.read_release if "release" in query else pages.read_overview)(database, query), query)


def page_addresses(span: str) -> Iterator[tuple[str, dict[str, str]]]:
    yield "overview", {"last": span}
    for release, language in _CHOICES:
        yield f"release in {language or 'all'}", {"last": span, "release": release, "language": language}


def page_queries(database: Database, span: str) -> Iterator[Job]:
    for name, query in page_addresses(span):
        recorder = Recorder(database)
        show_page(recorder, query)
        for asked in recorder.queries:
            view = re.findall(r"FROM (\w+)", asked[0])[0]
            yield f"page, {name}: {view}", partial(database.read, *asked)


def panel_queries(database: Database, span: str, end: int) -> Iterator[Job]:
    seen = set()
    for name, template in QUERIES.items():
        for release, language in _CHOICES:
            chosen = {"rule": month.RULE, "release": release, "language": language or "(all)"}
            sql = expand(template, end - SPANS[span], end, _STEPS[span], **chosen)
            if sql not in seen:
                seen.add(sql)
                yield f"{name} in {language or 'all'}", partial(database.rows, sql)


def milliseconds(job: Callable[[], object], runs: int) -> tuple[int, int]:
    """By the clock, and of CPU."""
    taken = []
    for _ in range(runs):
        clock, cpu = time.perf_counter(), time.process_time()
        job()
        taken.append((time.perf_counter() - clock, time.process_time() - cpu))
    clock, cpu = map(statistics.median, zip(*taken, strict=True))
    return round(1000 * clock), round(1000 * cpu)


def measure(database: Database, runs: int) -> bool:
    """Print the tables, and say whether every query kept to the budget."""
    end = data_end(database, int(time.time())) or 0
    queries, whole = [], []
    for span in _STEPS:
        jobs = [*page_queries(database, span), *panel_queries(database, span, end)]
        queries += [(name, span, *milliseconds(job, runs)) for name, job in jobs]
        for name, query in page_addresses(span):
            whole.append((name, span, *milliseconds(partial(show_page, database, query), runs)))
    figures = ("clock ms", "CPU ms")
    print_table(["query", "window", *figures], sorted(queries, key=lambda row: -row[3]), figures)
    print()
    print_table(["whole page", "window", *figures], whole, figures)
    slow = sum(row[2] > BUDGET_MS for row in queries)
    print(f"\n{slow} of {len(queries)} queries took over {BUDGET_MS} ms by the clock")
    return not slow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="keep the store here, or use the one that an earlier run left")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Location(options.data or Path(scratch)).writing() as database:
        if not database.value("SELECT count() FROM commits"):
            print("Building the store", file=sys.stderr)
            month.build(database, int(time.time()) // 60)
        sys.exit(0 if measure(database, options.runs) else 1)


if __name__ == "__main__":
    main()
