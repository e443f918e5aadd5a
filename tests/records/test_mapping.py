import json

import pytest

from monitor.errors import InputError
from monitor.records.batches import Fault
from tests.records.decoding import EVENT, NOON, event_decoder, events, faults, without


def test_fields_come_from_paths_the_key_headers_and_constants():
    table = {
        "user_id": "key:",
        "release": ["model.name", "header:Prompt", "app.versions[1]"],
        "text": 'result."best.text"',
        "ts": "at",
        "languages": "header:accept-language",
        "labels": {"region": "constant:eu"},
    }
    record = {"model": {"name": "large"}, "app": {"versions": [0, 7]}, "result": {"best.text": "Hej"}, "at": NOON}
    headers = [("prompt", b"old"), ("PROMPT", b"p3"), ("Accept-Language", b"en;q=0.5, sv")]
    batch = events([record], table, ["region"], keys=[b"u9"], headers=[headers])
    assert (batch.user_id, batch.release, batch.text, batch.ts[0]) == (["u9"], ["large+p3+7"], ["Hej"], NOON)
    assert (batch.languages, batch.labels) == ([("sv", "en")], {"region": ["eu"]})


@pytest.mark.parametrize(
    ("table", "needs"),
    [({}, (False, False)), ({"user_id": "key:id"}, (True, False)), ({"hint": "a | header:b"}, (False, True))],
)
def test_keys_and_headers_are_asked_for_only_when_mapped(table, needs):
    decoder = event_decoder(table)
    assert (decoder.needs_keys, decoder.needs_headers) == needs


def test_the_first_source_with_a_value_wins():
    records = [EVENT, EVENT | {"release": "", "old": "r0"}, without(EVENT, "release")]
    assert events(records, {"release": "release | old | constant:none"}).release == ["r1", "r0", "none"]


def test_a_release_with_a_part_missing_is_rejected():
    assert events([EVENT], {"release": ["release", "header:app"]}).problems == {0: "the field 'header:app' is missing"}


@pytest.mark.parametrize("result", [None, 5, "text", [], {"best": {}}, {"best": []}, {"best": [[]]}, "{broken"])
def test_a_path_through_the_wrong_shape_is_missing(result):
    batch = events([EVENT | {"result": result}], {"text": "result.best[0].text"})
    assert batch.problems == {0: "the field 'result.best[0].text' is missing"}


@pytest.mark.parametrize(
    "cells", [{"labels": json.dumps({"os": "ios"})}, {"labels.os": "ios"}, {"os": "ios"}, {"labels": {"os": "ios"}}]
)
def test_a_label_may_be_a_column_or_json_in_a_cell(cells):
    assert events([EVENT | cells, EVENT], labels=["os"]).labels == {"os": ["ios", ""]}


def test_events_may_be_anonymous_only_if_allowed():
    records = [without(EVENT, "user_id"), EVENT | {"user_id": ""}, EVENT]
    assert faults(events(records)) == [Fault.MISSING_FIELD, Fault.MISSING_FIELD, Fault.NONE]
    allowed = events(records, {"allow_anonymous": True})
    assert (faults(allowed), allowed.user_id) == ([Fault.NONE] * 3, ["", "", "u1"])


def test_a_table_needs_only_the_columns_that_have_no_other_source():
    assert event_decoder().required == ("user_id", "release", "text")
    assert event_decoder({"allow_anonymous": True, "release": "constant:1", "text": "a.b"}).required == ("a.b",)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"userid": "a"}, "did you mean 'user_id'"),
        ({"preset": "deepgramm"}, "did you mean 'deepgram'"),
        ({"text": "a..b"}, "not a path"),
        ({"release": "const:1"}, "constant:VALUE"),
        ({"release": []}, "cannot be empty"),
        ({"user_id": ""}, "allow_anonymous"),
        ({"payload": "asr"}, "needs a preset"),
        ({"text": "a[0]", "hint": "a.b"}, "two ways"),
        ({"labels": {"oss": "a"}}, "'oss'.*did you mean 'os'"),
    ],
)
def test_a_bad_mapping_is_refused_with_its_cause(table, message):
    with pytest.raises(InputError, match=message):
        event_decoder(table, ["os"])
