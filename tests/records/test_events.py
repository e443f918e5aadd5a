import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as profile
from hypothesis import strategies as st

from monitor.limits import Limits
from monitor.records.batches import NO_TIME, Fault
from tests.records.decoding import EVENT, NOON, encoded, events, faults, without

[GOOD] = encoded([EVENT])


def with_text(text):
    return b'{"user_id": "u1", "release": "r1", "text": "%s"}' % text


def nested(depth):
    """An event whose deepest value is `depth` levels down, counting the event itself."""
    return GOOD[:-1] + b', "extra": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


def rows(batch):
    optional = (batch.event_id, batch.languages, batch.hint, batch.detected_language)
    columns = [faults(batch), batch.ts.tolist(), batch.user_id, batch.release, batch.text, *batch.labels.values()]
    problems = [batch.problems.get(row) for row in range(len(batch.text))]
    return list(zip(*columns, problems, *(column or [None] * len(problems) for column in optional), strict=True))


def test_every_native_field_is_read():
    more = {"languages": ["de-DE", "no"], "hint": [], "detected_language": "de", "labels": {"os": "ios", "x": "y"}}
    assert rows(events([EVENT | more, without(EVENT, "event_id", "ts")], labels=["os"])) == [
        (Fault.NONE, NOON, "u1", "r1", "Danke schön", "ios", None, "e1", ("de-DE", "no"), (), "de"),
        (Fault.NONE, NO_TIME, "u1", "r1", "Danke schön", "", None, None, None, None, None),
    ]


def test_an_optional_column_that_no_record_has_is_none():
    batch = events([without(EVENT, "event_id"), EVENT | {"event_id": "", "languages": [], "hint": ""}])
    assert (batch.event_id, batch.languages, batch.hint, batch.detected_language) == (None,) * 4


def test_an_empty_batch_has_empty_columns():
    assert rows(events([], labels=["os"])) == []


@pytest.mark.parametrize(
    ("record", "fault", "named"),
    [
        (None, Fault.NOT_JSON, "empty"),
        (b"", Fault.NOT_JSON, "empty"),
        (b"[1]", Fault.NOT_JSON, "object"),
        (GOOD[:-1], Fault.NOT_JSON, "JSON"),
        (GOOD + b"\n" + GOOD, Fault.NOT_JSON, "one JSON object"),
        (b"\0\0\0\0\7\4u1", Fault.SCHEMA_REGISTRY, "Avro or Protobuf"),
        (without(EVENT, "text"), Fault.MISSING_FIELD, "'text'"),
        (without(EVENT, "user_id"), Fault.MISSING_FIELD, "'user_id'"),
        (EVENT | {"release": ""}, Fault.MISSING_FIELD, "'release'"),
        (EVENT | {"text": 1.5}, Fault.WRONG_TYPE, "'text'"),
        (EVENT | {"text": float("nan")}, Fault.WRONG_TYPE, "'text'"),
        (EVENT | {"user_id": True}, Fault.WRONG_TYPE, "'user_id'"),
        (EVENT | {"languages": {"secret": 1}}, Fault.WRONG_TYPE, "'languages'"),
        (EVENT | {"hint": ["secret", 1]}, Fault.WRONG_TYPE, "'hint'"),
        (EVENT | {"is_final": "secret"}, Fault.WRONG_TYPE, "'is_final'"),
        (EVENT | {"ts": "secret"}, Fault.BAD_TIMESTAMP, "'ts'"),
        pytest.param(EVENT | {"text": "a" * 2**20}, Fault.TOO_LARGE, "record_bytes", id="large"),
        pytest.param(nested(65), Fault.TOO_DEEP, "nesting", id="deep"),
        pytest.param(
            GOOD[:-1] + b', "a": ' + b'{"a":' * 64 + b"1" + b"}" * 65, Fault.TOO_DEEP, "nesting", id="objects"
        ),
        pytest.param(b"[" * 500_000, Fault.TOO_DEEP, "nesting", id="only brackets"),
    ],
)
def test_a_bad_record_is_rejected_alone_and_says_why(record, fault, named):
    batch = events([GOOD, record, GOOD], timestamps=np.array([1, 2, 3]))
    problem = batch.problems[1]
    assert named in problem and "secret" not in problem
    [good] = rows(events([GOOD]))
    assert rows(batch) == [good, (fault, 2, "", "", "", problem, None, None, None, None), good]


def test_the_halves_of_a_record_do_not_join():
    assert faults(events([GOOD[:20], GOOD[20:], GOOD + GOOD, b""])) == [Fault.NOT_JSON] * 4


def test_records_at_the_limits_are_read():
    wide = EVENT | {"words": [{"w": [1]}] * 200, "text": '[{"' * 200}
    assert faults(events([nested(64), wide, json.dumps(EVENT, indent=2).encode()])) == [Fault.NONE] * 3
    assert faults(events([GOOD, GOOD + b" "], limits=Limits(record_bytes=len(GOOD)))) == [Fault.NONE, Fault.TOO_LARGE]


@pytest.mark.parametrize("padding", range(64))
def test_the_limit_of_nesting_is_exact_wherever_a_record_lies_in_its_batch(padding):
    batch = [GOOD + b" " * padding, b"[" * 65, GOOD, nested(64), b"[" * 64, b"", nested(65), b"[" * 65]
    too_deep = [fault == Fault.TOO_DEEP for fault in faults(events(batch))]
    assert too_deep == [False, True, False, False, False, False, True, True]


def test_neighbouring_objects_do_not_hide_depth():
    deep = GOOD[:-1] + b', "a": "' + b"},{" * 99 + b'", "b": ' + b'[{},{"c":' * 40 + b"1" + b"}]" * 40 + b"}"
    assert faults(events([deep])) == [Fault.TOO_DEEP]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (b"sch\xc3 n", "sch\ufffd n"),
        (rb"a\ud800 b\uDC00", "a\ufffd b\ufffd"),
        (rb"\ud83d\ud83d\ude00", "\ufffd😀"),
        (b"\xff" + rb"\\ud800 NaN", "\ufffd\\ud800 NaN"),
    ],
)
def test_broken_text_is_still_an_utterance(written, text):
    batch = events([with_text(written)])
    assert (faults(batch), batch.text) == ([Fault.NONE], [text])


def test_nan_in_a_field_that_nobody_reads_is_harmless():
    assert events([EVENT | {"confidence": float("-inf")}]).text == ["Danke schön"]


def test_numbers_are_the_same_as_their_text():
    assert events([EVENT | {"user_id": user} for user in (42, "42", 42.0, 0, 2**70)]).user_id == [
        *["42"] * 3,
        "0",
        str(2**70),
    ]
    assert events([b'{"user_id": 1, "release": 2027.10, "text": ""}']).release == ["2027.10"]


def test_an_interim_is_skipped_whatever_else_it_lacks():
    interims = [{"is_final": flag} for flag in (False, "false", "FALSE", 0, "0", "no")]
    finals = [EVENT | {"is_final": flag} for flag in (True, "True", 1, None, "")]
    batch = events(interims + finals)
    assert (faults(batch), batch.problems) == ([Fault.INTERIM] * 6 + [Fault.NONE] * 5, {})


def test_a_missing_time_is_kafkas():
    batch = events([EVENT, without(EVENT, "ts"), EVENT | {"ts": ""}], timestamps=np.array([5, 6, -1]))
    assert batch.ts.tolist() == [NOON, 6, NO_TIME]


NAMES = st.sampled_from([*EVENT, "is_final", "languages", "hint", "detected_language", "labels", "os"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)
RECORDS = st.none() | st.binary(max_size=8) | st.dictionaries(NAMES, VALUES, max_size=2).map(EVENT.__or__)


@given(st.lists(RECORDS, max_size=6))
@profile(derandomize=True, deadline=None, max_examples=150)
def test_a_record_decodes_the_same_in_any_company(records):
    together = rows(events(records, labels=["os"]))
    assert together == [rows(events([record], labels=["os"]))[0] for record in records]
    json.dumps(together, ensure_ascii=False).encode()  # raises on a lone surrogate
