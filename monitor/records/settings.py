"""Changes of users' settings, as plain JSON or from Debezium, to columns."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from monitor.limits import Limits
from monitor.records.batches import Fault, Raw, Settings, Tags
from monitor.records.columns import Columns, is_all, positions
from monitor.records.fields import SettingsFields
from monitor.records.keys import key_value, read_key
from monitor.records.layout import Layout
from monitor.records.sources import Field, Header, Key, Path
from monitor.records.values import as_id

_ENVELOPE: list[Path] = [(), ("payload",)]  # Kafka Connect's JSON converter may wrap a record with its schema
_ROW: list[Path] = [("after",), ("payload", "after"), *_ENVELOPE]
_DELETED_ROW: list[Path] = [("before",), ("payload", "before")]
_UNCHANGED = ("__debezium_unavailable_value",)
_NULLS = {b"null", b'{"schema":null,"payload":null}'}  # a tombstone that went through a JSON serializer
_DELETE, _TRUNCATE, _MESSAGE, _SNAPSHOT = "d", "t", "m", "r"
_ABSENT = ()  # which no JSON value is: null clears a user's languages, but a missing field is a fault
_NO_CHANGE = (Fault.INTERIM, "")


class SettingsDecoder:
    """Decodes batches in the topic's order. It never raises on a record."""

    needs_keys = True

    def __init__(self, fields: SettingsFields, limits: Limits) -> None:
        self._limits = limits
        user_id, languages = Field.parse(fields.user_id), Field.parse(fields.languages)
        self._id_name = str(user_id.paths[0][-1]) if user_id.paths else ""
        self._id_in_row = _under(_ROW + _DELETED_ROW, user_id)
        self._user_id = Field(user_id.name, (*self._id_in_row.sources, Key(self._id_name), Key("")))
        self._languages = _under(_ROW, languages)
        self._ts = _under(_ROW, Field.parse(fields.ts))
        self._operation = _under(_ENVELOPE, Field.parse("op | __op"))
        self._deleted = _under(_ENVELOPE, Field.parse("__deleted"))
        self._source_ts = _under(_ENVELOPE, Field.parse("source.ts_ms | __source_ts_ms | __ts_ms"))
        every = (self._user_id, self._languages, self._ts, self._operation, self._deleted, self._source_ts)
        self._layout = Layout([path for field in every for path in field.paths], absent=_ABSENT)
        self._key_is_user = True
        self.needs_headers = any(field.uses(Header) for field in every)
        self.required = user_id.columns + languages.columns

    def decode(self, raw: Raw) -> Settings:
        if raw.keys is not None and not _NULLS.isdisjoint(raw.values):
            raw = replace(raw, values=[None if value in _NULLS else value for value in raw.values])
        user_id: list[str] = []
        languages: list[Tags] = []
        ts, kept = np.empty(len(raw.values), np.int64), np.ones(len(raw.values), np.bool_)
        problems: dict[int, str] = {}
        for part, records in raw.parts(raw.fullness()):
            columns = Columns(records, self._layout, self._limits, _ABSENT)
            tombstones = [row for row in columns.faults if columns.raw.values[row] is None]
            for row in tombstones:
                del columns.faults[row]
            deletes = self._deletes(columns)
            user_id += columns.names(self._user_id, as_id, required=True)
            self._check_keys(columns, tombstones)
            languages += self._tags(columns, tombstones + deletes)
            ts[part] = self._times(columns, deletes)
            kept[part][list(columns.faults)] = False
            problems |= columns.problems(part.start)
        if not kept.all():
            user_id, languages = (list(compress(user_id, kept.tolist())), list(compress(languages, kept.tolist())))
        return Settings(user_id, languages, ts[kept], np.flatnonzero(kept), problems)

    def _deletes(self, columns: Columns) -> list[int]:
        operations, flags = columns.read(self._operation), columns.read(self._deleted)
        deletes = []
        if not is_all(operations, _ABSENT):
            deletes += positions(operations, _DELETE)
            for row in positions(operations, _MESSAGE):
                columns.faults.setdefault(row, _NO_CHANGE)
            for row in positions(operations, _TRUNCATE):
                columns.reject(row, Fault.MISSING_FIELD, "a Debezium truncate names no user, so it deletes no settings")
        if not is_all(flags, _ABSENT):
            deletes += [row for row, flag in enumerate(flags) if flag is True or flag in ("true", "True", "TRUE")]
        return deletes

    def _check_keys(self, columns: Columns, tombstones: list[int]) -> None:
        """A table may be keyed by a row number, and the tombstone of row 7 must not delete user 7.

        So a struct key that does not name the user id is trusted only while the latest row agrees with its key.
        """
        raw = columns.raw
        if raw.keys is None:
            return
        rows = reversed(range(len(raw.keys)))
        latest = next((row for row in rows if raw.values[row] and row not in columns.faults), None)
        if latest is not None:
            [in_row] = columns.read(self._id_in_row, [latest])
            self._key_is_user = in_row is _ABSENT or str(in_row) == str(key_value(raw.keys[latest], ""))
        if not self._key_is_user:
            for row in tombstones:
                key = read_key(raw.keys[row])
                if isinstance(key, dict) and self._id_name not in key:
                    columns.reject(row, Fault.MISSING_FIELD, f"the tombstone's key has no '{self._id_name}'")

    def _tags(self, columns: Columns, deletes: list[int]) -> list[Tags]:
        values = columns.read(self._languages)
        for row in deletes:
            values[row] = None
        if not all(values):
            for row in positions(values, _ABSENT):
                columns.reject_missing(row, self._languages)
        tags = [tags or () for tags in columns.tags(values, self._languages, empty=())]
        if _UNCHANGED in tags:
            for row in positions(tags, _UNCHANGED):
                columns.faults.setdefault(row, _NO_CHANGE)
        return tags

    def _times(self, columns: Columns, deletes: list[int]) -> NDArray[np.int64]:
        """A deleted row's own time is that of its last update, so a delete takes Debezium's.

        A snapshot's time is when the row was read, not when it was set, so it is not used.
        """
        values = columns.read(self._ts)
        for row in deletes:
            values[row] = None
        if not all(values):
            untimed = [row for row, value in enumerate(values) if value in (_ABSENT, None, "")]
            times, operations = columns.read(self._source_ts, untimed), columns.read(self._operation, untimed)
            for row, value, operation in zip(untimed, times, operations, strict=True):
                values[row] = None if value is _ABSENT or operation == _SNAPSHOT else value
        return columns.times(values, self._ts)


def _under(places: list[Path], field: Field) -> Field:
    """`field`, with each of its paths tried under each of `places`."""
    sources = [
        (*place, *source) if isinstance(source, tuple) else source for source in field.sources for place in places
    ]
    return Field(field.name, tuple(dict.fromkeys(sources)))
