"""Which records hold a final result, and its text."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import Any

from monitor.errors import InputError
from monitor.records.batches import Fault
from monitor.records.columns import Columns, is_all
from monitor.records.fields import EventFields
from monitor.records.sources import Field
from monitor.records.values import as_flag, as_text

_SKIPPED = (Fault.INTERIM, "")
_BOOLEANS = {"true", "false"}


class Finals:
    def __init__(self, fields: EventFields) -> None:
        self.text = Field.parse(fields.resolved("text"))
        self._flag = Field.parse(fields.resolved("is_final"))
        self._others = Field.parse(fields.resolved("other_messages"))
        self._patterns = [as_flag(value) for value in fields.resolved("final_values")]
        self._is_boolean = _BOOLEANS.issuperset(self._patterns)
        self._booleans = {value: as_flag(value) in self._patterns for value in (True, False)}
        self.fields = (self.text, self._flag, self._others)

    def texts(self, columns: Columns) -> list[str]:
        """Mark the records that are not final, and return the text of those that are."""
        flags, texts = columns.read(self._flag), columns.read(self.text)
        if self._others.sources or not is_all(flags, None):
            self._skip_interims(columns, flags, texts)
        if self.text.spans_list:
            texts = [
                columns.convert(row, text, self.text, _joined) if type(text) is list else text
                for row, text in enumerate(texts)
            ]
        return columns.strings(texts, self.text, as_text, required=True)

    def _skip_interims(self, columns: Columns, flags: list[Any], texts: list[Any]) -> None:
        usual = next((value for value, final in self._booleans.items() if final), NotImplemented)
        unflagged = []
        statuses: dict[str, bool] = {}
        for row in [row for row, flag in enumerate(flags) if flag is not usual]:
            flag = flags[row]
            if flag is None or flag == "":
                unflagged.append(row)
                continue
            if type(flag) is bool:
                final = self._booleans[flag]
            elif type(flag) is str and flag in statuses:
                final = statuses[flag]
            elif self._flag.spans_list and type(flag) is list:
                finals = [columns.convert(row, item, self._flag, self._is_final) for item in flag]
                final = any(finals)
                if self.text.spans_list and type(texts[row]) is list:
                    texts[row] = [text for text, keep in zip(texts[row], finals, strict=False) if keep]
            else:
                final = columns.convert(row, flag, self._flag, self._is_final)
                if final is not None and type(flag) is str:
                    statuses[flag] = final
            if not final:
                columns.faults.setdefault(row, _SKIPPED)
        if self._others.sources:
            for row, other in zip(unflagged, columns.read(self._others, unflagged), strict=True):
                if other is None:
                    columns.reject_missing(row, self._flag)
                columns.faults.setdefault(row, _SKIPPED)

    def _is_final(self, value: object) -> bool:
        if value is None:
            return not self._others.sources
        if type(value) is bool:
            return self._booleans[value]
        flag = as_flag(value)
        if self._is_boolean and flag not in _BOOLEANS:
            raise InputError("must be true or false")
        return any(fnmatchcase(flag, pattern) for pattern in self._patterns)


def _joined(parts: Any) -> str:
    """The results of one message as one utterance. Protobuf's JSON leaves an empty transcript out."""
    return " ".join([as_text(part) for part in parts if part is not None])
