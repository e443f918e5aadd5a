import pytest

from monitor.adapters.store import sealing
from monitor.adapters.store.migrations import migrate
from monitor.adapters.store.sealing import Retention, seal
from tests.support.streams import KOREAN, START, event

TABLES = (sealing._MINUTES, sealing._HOURS, sealing._VIOLATIONS, sealing._RANGES)


def totals(database):
    return [
        database.value("SELECT sum(records) FROM minute_counts"),
        database.value("SELECT sum(records) FROM hour_counts"),
        database.value("SELECT count() FROM violations"),
        database.value("SELECT sum(next - start) FROM ranges"),
    ]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_a_seal_loses_to_an_earlier_one_whatever_their_sizes(database, writer, monkeypatch, table):
    monkeypatch.setattr(sealing, "race", lambda name, write, decided: write(name))
    database.execute("INSERT INTO commits (seq, id) VALUES (1, 1)")
    one = writer()
    one.store([event(1, KOREAN)])
    one.store([event(n, KOREAN, START - n * 3_600_000) for n in range(70_000)])  # more rows than a block holds
    sealing._copy(database, table, 0, 1, 30)
    # As a rival sees the table that looks just before the first seal lands.
    database.execute(f"ALTER TABLE {table.name} DELETE WHERE 1", settings={"mutations_sync": 1})
    for through in (2, 3):
        sealing._copy(database, table, 0, through, 30)
        assert database.value(f"SELECT count() FROM {table.name}") == 0


def store_seals(database, seals):
    """Store each seal as if it had won its race."""
    for table in TABLES:
        for number, (after, through) in enumerate(seals):
            database.execute(
                f"INSERT INTO {table.name} SELECT {after}, {through}, * "
                f"FROM ({table.rows} UNION ALL SELECT {table.blank})",
                {"after": after, "through": through, "days": 30 + number},
                {"insert_deduplication_token": f"seal {number}"},
            )


@pytest.mark.parametrize(
    "seals",
    [
        [(0, 1), (1, 2), (1, 3), (3, 4)],
        [(0, 1), (1, 2), (1, 3), (2, 4)],
        [(0, 2), (0, 1), (1, 2), (2, 4)],
        [(0, 1), (1, 3), (1, 3), (3, 4)],
        [(0, 2), (0, 2), (0, 3), (2, 4), (2, 4)],
    ],
    ids=str,
)
def test_seals_that_overlap_are_mended(database, writer, caplog, seals):
    one = writer()
    for size in (1, 2, 4, 8, 16):
        one.store([event(1, KOREAN)] * size)
    store_seals(database, seals)
    assert min(totals(database)) > 31
    for _ in range(2):
        migrate(database)
        assert totals(database) == [31] * 4
        assert caplog.text.count("holds twice") == len(TABLES)
    seal(database, Retention(), everything=True)
    assert totals(database) == [31] * 4


def test_nothing_is_removed_unless_other_seals_hold_it(database, writer):
    one = writer()
    for _ in range(4):
        one.store([event(1, KOREAN)])
    store_seals(database, [(0, 1), (0, 3), (2, 4)])
    before = totals(database)
    migrate(database)
    assert totals(database) == before
