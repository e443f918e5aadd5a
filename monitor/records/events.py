"""Events, in the native format or a team's own, to columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.config import require_known
from monitor.limits import Limits
from monitor.records.batches import NO_TIME, Events, Fault, Raw, Tags
from monitor.records.columns import Columns
from monitor.records.fields import EventFields
from monitor.records.finals import Finals
from monitor.records.layout import Layout
from monitor.records.sources import Field, Header, Key
from monitor.records.times import BAD_TIME, TIME_FORMS, milliseconds
from monitor.records.values import as_id, as_label, as_name, as_tags

RELEASE_SEPARATOR = "+"
_TURN_SEPARATOR = "\x1f"


class EventDecoder:
    """Decodes batches. It never raises on a record, and keeps nothing from one batch to the next."""

    def __init__(self, fields: EventFields, labels: Sequence[str], limits: Limits) -> None:
        require_known(fields.labels, labels, "event_fields.labels")
        self._limits, self._anonymous = limits, fields.allow_anonymous
        self._finals = Finals(fields)
        self._user_id = Field.parse(fields.user_id)
        self._release = [Field.parse(part) for part in fields.release_parts]
        self._ts = Field.parse(fields.ts)
        self._event_id = Field.parse(fields.event_id)
        self._turn = [Field.parse(part) for part in fields.resolved("turn")]
        self._languages = Field.parse(fields.languages)
        self._hint = Field.parse(fields.hint)
        self._detected = Field.parse(fields.resolved("detected_language"))
        self._labels = {name: Field.parse(fields.labels.get(name, f'labels."{name}" | "{name}"')) for name in labels}

        every = [self._event_id, self._ts, self._user_id, *self._release, *self._finals.fields]
        every += [self._languages, self._hint, self._detected, *self._turn, *self._labels.values()]
        self._layout = Layout([path for field in every for path in field.paths], absent=None)
        self.needs_keys = any(field.uses(Key) for field in every)
        self.needs_headers = any(field.uses(Header) for field in every)
        required = [*([] if self._anonymous else [self._user_id]), *self._release, self._finals.text]
        self.required = tuple(column for field in required for column in field.columns)

    def decode(self, raw: Raw) -> Events:
        columns = Columns(raw, self._layout, self._limits)
        text = self._finals.texts(columns)
        user_id = columns.names(self._user_id, as_id, required=not self._anonymous)
        parts = [columns.names(part, as_name, required=True) for part in self._release]
        release = parts[0] if len(parts) == 1 else list(map(RELEASE_SEPARATOR.join, zip(*parts, strict=True)))
        ts = self._times(columns)
        event_id = self._event_ids(columns, user_id)
        languages = _tags(columns, self._languages, empty=None)
        hint = _tags(columns, self._hint, empty=())
        detected = self._detected_languages(columns)
        labels = {name: columns.names(field, as_label, required=False) for name, field in self._labels.items()}

        fault = np.zeros(len(text), np.uint8)
        faulty = list(columns.faults)
        if faulty:
            fault[faulty] = [kind for kind, _ in columns.faults.values()]
            ts[faulty] = NO_TIME
            _fill((text, user_id, release, *labels.values()), faulty, "")
            _fill((event_id, languages, hint, detected), faulty, None)
        if raw.timestamps is not None:
            ts = np.where(ts == NO_TIME, np.maximum(raw.timestamps, NO_TIME), ts)
        problems = dict(sorted((row, problem) for row, (_, problem) in columns.faults.items() if problem))
        return Events(fault, problems, ts, user_id, release, text, event_id, languages, hint, detected, labels)

    def _times(self, columns: Columns) -> NDArray[np.int64]:
        ts = milliseconds(columns.read(self._ts))
        for row in np.flatnonzero(ts == BAD_TIME).tolist():
            columns.reject(row, Fault.BAD_TIMESTAMP, f"the field '{self._ts.name}' {TIME_FORMS}")
        return ts

    def _event_ids(self, columns: Columns, user_id: list[str]) -> list[str | None] | None:
        """The copies of one turn get one id, whatever ids their envelopes have."""
        ids = columns.names(self._event_id, as_id, required=False)
        if self._turn:
            parts = zip(*(columns.names(part, as_id, required=False) for part in self._turn), strict=True)
            ids = [
                _TURN_SEPARATOR.join((user, *turn)) if all(turn) else own
                for own, user, turn in zip(ids, user_id, parts, strict=True)
            ]
        return _optional(ids)

    def _detected_languages(self, columns: Columns) -> list[str | None] | None:
        values = columns.read(self._detected)
        if columns.is_empty(values):
            return None
        firsts = [next(filter(None, value), None) if type(value) is list else value for value in values]
        return _optional(columns.strings(firsts, self._detected, as_name, required=False))


def _tags(columns: Columns, field: Field, empty: Tags | None) -> list[Tags | None] | None:
    """`empty` is what a list with no tags means. An empty cell is an absent field."""
    values = columns.read(field)
    if columns.is_empty(values):
        return None
    tags = [
        None if value is None or value == "" else columns.convert(row, value, field, as_tags) or empty
        for row, value in enumerate(values)
    ]
    return None if columns.is_empty(tags) else tags


def _optional(values: list[Any]) -> list[str | None] | None:
    if not any(values):
        return None
    return values if all(values) else [value or None for value in values]


def _fill(columns: Sequence[list[Any] | None], rows: list[int], value: str | None) -> None:
    for column in filter(None, columns):
        for row in rows:
            column[row] = value
