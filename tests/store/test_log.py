from concurrent.futures import ThreadPoolExecutor

from monitor.adapters.store import database as module
from monitor.adapters.store.sealing import Retention, seal
from tests.support.streams import DAY, KOREAN, START, event


def total(database, column="records"):
    [by_minute, by_hour] = (database.value(f"SELECT sum({column}) FROM {t}_counts") for t in ("minute", "hour"))
    assert by_minute == by_hour
    return by_minute


def test_of_two_writers_that_start_at_one_offset_only_the_first_is_stored(database, writer):
    first, second = writer(), writer()
    assert first.store([event(1)] * 3)
    assert not second.store([event(1)] * 5)
    assert second.log.positions == {("s", 0): 3}
    assert total(database) == 3


def test_a_commit_sent_again_counts_once(database, writer):
    one = writer()
    commit = one.count([event(1)])
    assert one.log.append(commit)
    assert one.log.append(commit)
    assert total(database) == 1


def test_racing_writers_and_sealers_lose_and_double_nothing(database, writer):
    def write(partition):
        one = writer()
        assert all(one.store([event(n, KOREAN)] * 2, partition=partition) for n in range(12))

    with ThreadPoolExecutor(5) as pool:
        writing = [pool.submit(write, partition) for partition in range(3)]

        def keep_sealing():
            while not all(future.done() for future in writing):
                seal(database, Retention(), everything=True)
                assert database.value("SELECT count() - uniqExact(partition, offset) FROM violations") == 0

        for future in [*writing, pool.submit(keep_sealing), pool.submit(keep_sealing)]:
            future.result()
    assert total(database) == database.value("SELECT count() FROM violations") == 72
    assert total(database, "votes") == 12


def test_nobody_votes_again_after_a_restart(database, writer):
    writer().store([event(1, KOREAN)])
    seal(database, Retention(), everything=True)
    writer().store([event(1, KOREAN), event(1, KOREAN, START + DAY * 20), event(2, KOREAN)])
    assert total(database, "votes") == 3


def test_a_token_that_outlived_its_data_does_not_block_the_log(database, writer, monkeypatch):
    monkeypatch.setattr(module, "_VISIBLE_SECONDS", 0.1)
    database.send("commits (seq)", b"1", "CSV", {"insert_deduplication_token": "after 0 0:0"})
    database.execute("ALTER TABLE commits DELETE WHERE 1", settings={"mutations_sync": 1})
    assert writer().store([event(1)])
    assert total(database) == 1


def test_a_writer_that_slept_while_the_log_was_trimmed_starts_over(database, writer):
    sleeper = writer()
    sleeper.store([event(1)])
    stale = sleeper.count([event(1)])
    writer().store([event(1)] * 2)
    database.execute("INSERT INTO commits (seq, id) SELECT number + 3, number FROM numbers(3000)")
    seal(database, Retention(), everything=True)
    assert database.value("SELECT min(seq) FROM commits") == 2000
    assert not sleeper.log.append(stale)
    assert sleeper.store([event(1)])
    assert total(database) == 4


def test_expiry_keeps_the_resume_offset_the_hours_and_old_events_that_were_just_stored(database, writer):
    def expire(table, days):
        database.execute(
            f"ALTER TABLE {table} UPDATE expires = expires - INTERVAL {days} DAY WHERE 1",
            settings={"mutations_sync": 1},
        )
        database.execute(f"OPTIMIZE TABLE {table} FINAL")

    writer().store([event(1, KOREAN, ts=START - 3000 * DAY)])
    seal(database, Retention(), everything=True)
    for table in ("sealed_minutes", "sealed_violations", "sealed_hours"):
        expire(table, 34)
    assert total(database) == database.value("SELECT count() FROM violations") == 1
    for table in ("sealed_minutes", "sealed_violations", "sealed_hours"):
        expire(table, 2)
    seal(database, Retention(), everything=True)
    left = [database.value(f"SELECT count() FROM {view}") for view in ("minute_counts", "violations", "hour_counts")]
    assert left == [0, 0, 1]
    assert writer().log.positions == {("s", 0): 1}
