import json

import pytest

from monitor.records.batches import NO_TIME
from tests.records.decoding import NOON, settings

TAGS = ("de-DE", "no")
ROW = {"user_id": 7, "languages": list(TAGS)}
KEY = {"user_id": 7}


def debezium(op, before=None, after=None):
    return {"before": before, "after": after, "op": op, "source": {"ts_ms": NOON}, "ts_ms": NOON + 5}


def with_schema(payload):
    return {"schema": {"type": "struct", "fields": []}, "payload": payload}


def changes(batch):
    assert batch.problems == {}
    return list(zip(batch.user_id, batch.languages, batch.ts.tolist(), strict=True))


@pytest.mark.parametrize(
    "record",
    [
        ROW | {"ts": NOON},
        {"user_id": "7", "languages": "de-DE, no", "ts": "2027-01-01T12:00:00Z"},
        {"languages": "no;q=0.8,de-DE", "ts": NOON // 1000},
        debezium("r", after=ROW | {"ts": NOON}),
        debezium("u", before=ROW | {"languages": ["fr"], "ts": 5}, after=ROW | {"ts": None}),
        debezium("c", after=ROW | {"languages": json.dumps(TAGS)}),
        debezium("c", after={"id": 7, "languages": "{de-DE,no}"}),
        debezium("c", after=json.dumps(ROW)),
        debezium("c", after=ROW | {"ts": NOON * 1000}) | {"source": {"ts_ms": 9}},
        with_schema(debezium("c", after=ROW)),
        ROW | {"__deleted": "false", "__op": "u", "__source_ts_ms": NOON},
        with_schema(ROW | {"ts": NOON}),
    ],
)
def test_every_shape_gives_the_native_change(record):
    assert changes(settings([record], keys=[KEY])) == [("7", TAGS, NOON)]


@pytest.mark.parametrize(
    "record",
    [
        debezium("d", before=ROW | {"ts": 5}),
        with_schema(debezium("d", before=KEY)),
        ROW | {"ts": 5, "__deleted": "true", "__source_ts_ms": NOON},
        ROW | {"__op": "d", "__ts_ms": NOON},
        {"user_id": 7, "languages": None, "ts": NOON},
        {"user_id": 7, "languages": [], "ts": NOON},
    ],
)
def test_every_delete_clears_the_languages_at_its_own_time(record):
    assert changes(settings([record])) == [("7", (), NOON)]


@pytest.mark.parametrize("value", [None, b"null", b'{"schema":null,"payload":null}'])
@pytest.mark.parametrize(
    "key", [b"7", b'"7"', KEY, {"id": "7"}, {"tenant": 1, **KEY}, with_schema(KEY), with_schema(7), b"Struct{id=7}"]
)
def test_a_tombstone_deletes_the_user_in_its_key(key, value):
    batch = settings([{"user_id": 3, "languages": "fr"}, value], keys=[b"3", key])
    assert changes(batch) == [("3", ("fr",), NO_TIME), ("7", (), NO_TIME)]


def test_the_tombstone_of_a_row_number_deletes_no_user():
    batch = settings([debezium("d", before=ROW), None], keys=[{"id": 12}, {"id": 12}])
    assert (batch.user_id, batch.problems) == (["7"], {1: "the tombstone's key has no 'user_id'"})


@pytest.mark.parametrize("unchanged", ["__debezium_unavailable_value", ["__debezium_unavailable_value"]])
def test_an_unchanged_column_changes_nothing(unchanged):
    assert changes(settings([debezium("u", after=ROW | {"languages": unchanged}), debezium("m")])) == []


def test_mapped_paths_start_at_the_row():
    row = {"account": 7, "prefs": json.dumps({"spoken": TAGS}), "updated": NOON + 1}
    batch = settings([row, debezium("u", after=row)], user_id="account", languages="prefs.spoken", ts="updated")
    assert changes(batch) == [("7", TAGS, NOON + 1)] * 2


@pytest.mark.parametrize(
    ("record", "key", "named"),
    [
        (b"{", b"7", "JSON"),
        (b"\0\0\0\0\1\2", b"7", "Avro"),
        ({"user_id": 7, "langs": ["de"]}, b"7", "'languages' is missing"),
        (ROW | {"languages": 5}, b"7", "'languages'"),
        (ROW | {"ts": "soon"}, b"7", "'ts'"),
        (None, None, "'user_id' is missing"),
        (None, b"\0\0\0\0\1\2", "'user_id'"),
        (None, {"a": 1, "b": 2}, "'user_id'"),
        (debezium("t"), None, "truncate"),
    ],
)
def test_a_bad_record_is_left_out_and_named(record, key, named):
    batch = settings([ROW] * 2_000 + [record, ROW], keys=[b"7"] * 2_000 + [key, b"7"])
    assert list(batch.problems) == [2_000] and named in batch.problems[2_000]
    assert batch.positions.tolist() == [*range(2_000), 2_001]
    assert (batch.languages, batch.user_id, len(batch.ts)) == ([TAGS] * 2_001, ["7"] * 2_001, 2_001)


def test_a_snapshot_does_not_date_the_settings_that_it_finds():
    assert changes(settings([debezium("r", after=ROW)])) == [("7", TAGS, NO_TIME)]
