"""The published schemas and the decoders agree."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.records.decoding import events, settings, without

DECODERS = {"event": events, "settings": settings}
VALUES = [None, True, 0, -1, 7, 1.5, "", "de", "2027-01-01T00:00:00Z", [], ["de"], [1], {}, {"a": "b"}]


def schema_of(name):
    return json.loads((Path(__file__).parents[2] / "schemas" / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", DECODERS)
def test_what_the_schema_allows_is_decoded(name):
    schema = schema_of(name)
    Draft202012Validator.check_schema(schema)
    validator, examples = Draft202012Validator(schema), schema["examples"]
    changed = [examples[0] | {field: value} for field in schema["properties"] for value in VALUES]
    allowed = list(filter(validator.is_valid, changed))
    assert all(map(validator.is_valid, examples)) and 0 < len(allowed) < len(changed)
    assert DECODERS[name](examples + allowed).problems == {}


@pytest.mark.parametrize("name", DECODERS)
def test_the_same_fields_are_required(name):
    schema = schema_of(name)
    fields = list(schema["properties"])
    problems = DECODERS[name]([without(schema["examples"][-1], field) for field in fields]).problems
    assert {fields[row] for row in problems} == set(schema["required"])
