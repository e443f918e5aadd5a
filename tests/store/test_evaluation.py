"""Stored counts through the detector: restarts, late records and stray timestamps."""

import time

import pytest

from monitor.adapters.store.alerts import episodes, standings
from monitor.adapters.store.log import Commit, Range
from monitor.adapters.store.streams import closed_until
from monitor.detection.settings import Settings
from monitor.service.evaluation import evaluate
from tests.support.streams import DAY, MINUTE, START, event, in_order, traffic

FIRST = START // MINUTE
OLD = traffic("old", range(240), 0.02)
NEW = traffic("new", range(100, 150), 0.3)


def story(database):
    return [(e.release, e.severity, e.fired_at, e.resolved_at) for e in episodes(database) if e.kind == "regression"]


def test_a_rollback_resolves_and_many_passes_tell_the_same_story_as_one(database, writer):
    writer().store(in_order(OLD, NEW))
    for minute in (30, 101, 105, 119, 121, 160, 170, 240):
        evaluate(database, Settings(), FIRST + minute)
    stepwise = story(database), standings(database, "new")
    for table in ("checkpoints", "alert_versions", "standing_versions"):
        database.execute(f"TRUNCATE TABLE {table}")
    evaluate(database, Settings())
    assert stepwise == (story(database), standings(database, "new"))
    assert [(release, severity, bool(resolved)) for release, severity, _, resolved in story(database)] == [
        ("new", "warn", True),
        ("new", "page", True),
    ]


@pytest.mark.parametrize("until", [FIRST + 240, None])
def test_records_that_come_hours_late_are_evaluated(database, writer, until):
    one = writer()
    one.store(OLD)
    evaluate(database, Settings(), until)
    assert not story(database)
    one.store(NEW)
    evaluate(database, Settings(), until)
    assert [severity for _, severity, *_ in story(database)] == ["warn", "page"]


def test_a_timestamp_far_ahead_neither_hides_what_follows_nor_resolves_it(database, writer):
    one = writer()
    one.store([*OLD[:2000], event(1, ts=START + 90 * DAY, release="old")])
    evaluate(database, Settings())
    one.store(in_order(OLD[2000:6000], NEW))
    evaluate(database, Settings())
    assert [(severity, resolved) for _, severity, _, resolved in story(database)] == [("warn", None), ("page", None)]


def test_a_device_with_a_fast_clock_cannot_make_a_release_look_gone(database, writer):
    tomorrow = int(time.time()) * 1000 + DAY
    strays = [event(1, ts=tomorrow + minute * MINUTE, release="old") for minute in range(20)]
    writer().store(in_order(OLD[:6000], NEW, strays))
    evaluate(database, Settings())
    assert [(severity, resolved) for _, severity, _, resolved in story(database)] == [("warn", None), ("page", None)]


def test_a_device_with_a_slow_clock_cannot_make_the_canary_the_baseline(database, writer):
    strays = [event(1, ts=START - DAY + second * 1000, release="new") for second in range(50)]
    writer().store(in_order(OLD, NEW, strays))
    evaluate(database, Settings())
    assert [(release, severity) for release, severity, *_ in story(database)] == [("new", "warn"), ("new", "page")]


def test_minutes_close_with_the_slowest_partition_that_has_traffic(database, writer):
    def report(*partitions, lag=1):
        ranges = [
            Range("s", number, 0, 0, lag=lag * (not idle), event_time=at, idle=idle)
            for number, (at, idle) in enumerate(partitions)
        ]
        log.append(Commit(ranges, []))
        return closed_until(database, "s", grace=5)

    log, now = writer().log, int(time.time())
    assert closed_until(database, "s", grace=5) is None
    assert report((now, False), (now - 900, False), (now - 7200, True)) == now - 905
    assert report((now, False), (now + 86_400, False), (0, True)) == now - 5
    assert report((now, False), (now - 900, False), (0, True), lag=0) >= now - 65
    assert report((now - 900, True), (now - 900, True), (0, True)) >= now - 5
