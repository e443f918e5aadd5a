"""Events, in the native format or a team's own, to columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from monitor.config import require_known
from monitor.limits import Limits
from monitor.records.batches import NO_TIME, Events, Raw
from monitor.records.columns import Columns, is_all
from monitor.records.fields import EventFields
from monitor.records.finals import Finals
from monitor.records.layout import Layout
from monitor.records.sources import Field, Header, Key
from monitor.records.values import as_id, as_label, as_name

RELEASE_SEPARATOR = "+"
_TURN_SEPARATOR = "\x1f"
_OPTIONAL = 4  # columns in which a record may have None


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
        lists = self._lists(columns)
        fault, ts = np.zeros(len(raw.values), np.uint8), columns.times(columns.read(self._ts), self._ts)
        if faulty := list(columns.faults):
            fault[faulty] = [kind for kind, _ in columns.faults.values()]
            ts[faulty] = NO_TIME
            _blank(lists[:_OPTIONAL], faulty, None)
            _blank(lists[_OPTIONAL:], faulty, "")
        if raw.timestamps is not None:
            ts = np.where(ts == NO_TIME, np.maximum(raw.timestamps, NO_TIME), ts)
        event_id, languages, hint, detected = (None if is_all(column, None) else column for column in lists[:_OPTIONAL])
        user_id, release, text, *others = lists[_OPTIONAL:]
        labels = dict(zip(self._labels, others, strict=True))
        problems = columns.problems()
        return Events(fault, problems, ts, user_id, release, text, event_id, languages, hint, detected, labels)

    def _lists(self, columns: Columns) -> list[list[Any]]:
        """The optional columns, then those that always hold strings."""
        text = self._finals.texts(columns)
        user_id = columns.names(self._user_id, as_id, required=not self._anonymous)
        parts = [columns.names(part, as_name, required=True) for part in self._release]
        release = parts[0] if len(parts) == 1 else list(map(RELEASE_SEPARATOR.join, zip(*parts, strict=True)))
        return [
            self._event_ids(columns, user_id),
            columns.tags(columns.read(self._languages), self._languages, empty=None),
            columns.tags(columns.read(self._hint), self._hint, empty=()),
            self._detected_languages(columns),
            user_id,
            release,
            text,
            *(columns.names(field, as_label, required=False) for field in self._labels.values()),
        ]

    def _event_ids(self, columns: Columns, user_id: list[str]) -> list[str | None]:
        """The copies of one turn get one id, whatever ids their envelopes have. A turn's last part is its number."""
        ids = columns.names(self._event_id, as_id, required=False)
        if self._turn:
            parts = zip(*(columns.names(part, as_id, required=False) for part in self._turn), strict=True)
            ids = [
                _TURN_SEPARATOR.join((user, *turn)) if turn[-1] else own
                for own, user, turn in zip(ids, user_id, parts, strict=True)
            ]
        return _optional(ids)

    def _detected_languages(self, columns: Columns) -> list[str | None]:
        values = columns.read(self._detected)
        if is_all(values, None):
            return values
        firsts = [next(filter(None, value), None) if type(value) is list else value for value in values]
        return _optional(columns.strings(firsts, self._detected, as_name, required=False))


def _optional(values: list[Any]) -> list[str | None]:
    return values if all(values) else [value or None for value in values]


def _blank(columns: list[list[Any]], rows: list[int], value: str | None) -> None:
    for column in columns:
        if not is_all(column, value):
            for row in rows:
                column[row] = value
