"""A batch of parsed records, read a field at a time. Each record's first fault is the one that it keeps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from monitor.errors import InputError
from monitor.limits import Limits
from monitor.records.batches import Fault, Headers, Raw, Tags
from monitor.records.keys import key_value
from monitor.records.layout import Layout
from monitor.records.parsing import parse
from monitor.records.sources import Constant, Field, Header, Key, Source
from monitor.records.times import BAD_TIME, TIME_FORMS, milliseconds
from monitor.records.values import as_tags

_STRINGS = list[str]


class Columns:
    def __init__(self, raw: Raw, layout: Layout, limits: Limits, absent: object = None) -> None:
        self.raw, self._layout, self._absent = raw, layout, absent
        self._records, self.faults = parse(raw.values, layout.decode, limits, layout.shape())

    def read(self, field: Field, rows: list[int] | None = None) -> list[Any]:
        """A field's values as they came, for all records or for `rows`."""
        count = len(self._records if rows is None else rows)
        values: list[Any] | None = None
        for source in field.sources:
            if values is None or is_all(values, self._absent):
                values = self._read(source, rows)
                continue
            if all(values) and not field.spans_list:
                break
            gaps = [
                index
                for index, value in enumerate(values)
                if value is self._absent or value == "" or (type(value) is list and _holds_nothing(value))
            ]
            if not gaps:
                break
            found = self._read(source, gaps if rows is None else [rows[gap] for gap in gaps])
            for gap, value in zip(gaps, found, strict=True):
                if value is not self._absent:
                    values[gap] = value
        return [self._absent] * count if values is None else values

    def _read(self, source: Source, rows: list[int] | None) -> list[Any]:
        if isinstance(source, tuple):
            return self._layout.column(self._records if rows is None else [self._records[row] for row in rows], source)
        chosen = range(len(self._records)) if rows is None else rows
        keys, headers = self.raw.keys, self.raw.headers
        found: Iterable[Any] = [None] * len(chosen)
        if isinstance(source, Constant):
            return [source.value] * len(chosen)
        if isinstance(source, Key) and keys is not None:
            found = (key_value(keys[row], source.member) for row in chosen)
        if isinstance(source, Header) and headers is not None:
            found = (_header(headers[row], source.name) for row in chosen)
        return [self._absent if value is None else value for value in found]

    def problems(self, start: int = 0) -> dict[int, str]:
        """What is wrong with each rejected record, by its position in a batch where this part begins at `start`."""
        return dict(sorted((start + row, problem) for row, (_, problem) in self.faults.items() if problem))

    def reject(self, row: int, fault: Fault, problem: str) -> None:
        self.faults.setdefault(row, (fault, problem))

    def reject_missing(self, row: int, field: Field) -> None:
        self.reject(row, Fault.MISSING_FIELD, f"the field '{field.name}' is missing")

    def convert(self, row: int, value: object, field: Field, convert: Callable[[object], Any]) -> Any:
        """`convert(value)`, or None with the record rejected."""
        try:
            return convert(value)
        except InputError as error:
            self.reject(row, Fault.WRONG_TYPE, f"the field '{field.name}' {error}")
            return None

    def strings(self, values: list[Any], field: Field, convert: Callable[[object], str], required: bool) -> list[str]:
        """`values` as strings. One that is absent or of the wrong type becomes empty."""
        with suppress(msgspec.ValidationError):
            return msgspec.convert(values, _STRINGS)
        for row in [row for row, value in enumerate(values) if type(value) is not str]:
            value = values[row]
            if value is None or value is self._absent:
                values[row] = ""
                if required and row not in self.faults:
                    self.reject_missing(row, field)
            else:
                values[row] = self.convert(row, value, field, convert) or ""
        return values

    def names(self, field: Field, convert: Callable[[object], str], required: bool) -> list[str]:
        """A column of ids or names, where a number is its digits and empty text is a missing value."""
        values = self.read(field)
        if not required and is_all(values, self._absent):
            return [""] * len(values)
        if values and type(values[0]) is int:
            values = [str(value) if type(value) is int else value for value in values]
        names = self.strings(values, field, convert, required)
        if required and not all(names):
            for row in positions(names, ""):
                if row not in self.faults:
                    self.reject_missing(row, field)
        return names

    def times(self, values: list[Any], field: Field) -> NDArray[np.int64]:
        times = milliseconds(values)
        for row in (times == BAD_TIME).nonzero()[0].tolist():
            self.reject(row, Fault.BAD_TIMESTAMP, f"the field '{field.name}' {TIME_FORMS}")
        return times

    def tags(self, values: list[Any], field: Field, empty: Tags | None) -> list[Any]:
        """Each value's tags, `empty` for a list with none, and None for no value or empty text."""
        if is_all(values, None):
            return values
        try:
            keys = [",".join(value) or "," if type(value) is list else value for value in values]
            known = {key: None if key in (None, "") else as_tags(key) or empty for key in set(keys)}
        except (TypeError, InputError):
            return [
                None if value in (None, "") else self.convert(row, value, field, as_tags) or empty
                for row, value in enumerate(values)
            ]
        return list(map(known.__getitem__, keys))


def is_all(values: list[Any], wanted: object) -> bool:
    return not values or (values[0] is wanted and values.count(wanted) == len(values))


def positions(values: list[Any], wanted: object) -> list[int]:
    return [row for row, value in enumerate(values) if value == wanted]


def _holds_nothing(items: list[Any]) -> bool:
    return bool(items) and items.count(None) == len(items)


def _header(headers: Headers | None, name: str) -> str | None:
    for found, value in reversed(headers or ()):
        if found.lower() == name and value is not None:
            return value.decode(errors="replace")
    return None
