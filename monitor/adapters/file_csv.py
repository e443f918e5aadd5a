"""The rows of a CSV or TSV file as JSON objects. A cell always stays text."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import orjson

from monitor.adapters.file_lines import Batch, Lines
from monitor.errors import InputError
from monitor.records.batches import Unreadable
from monitor.records.sources import column_name, column_names

_DELIMITERS = ",\t;|"
_USUAL_NAMES = frozenset({"text", "pred_text", "reference", "languages", "audio_filepath"})
_TITLE_LINES = 50
_LINES_IN_ROW = 200
_BATCH_BYTES = 2**20


@dataclass(frozen=True)
class Header:
    index: int  # of its line
    cells: list[str]
    names: list[str]
    delimiter: str
    padded: bool  # a space follows each delimiter


def find_header(head: Lines, required: Sequence[str]) -> Header:
    """The first line that has the `required` names. With none required, the first that has a usual name."""
    candidates = []
    for index, line in enumerate(head[:_TITLE_LINES]):
        text = line.decode(errors="replace")
        for delimiter in sorted(_DELIMITERS, key=text.count, reverse=True):
            try:
                cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            names = column_names(cells, required)
            missing = [name for name in required if not {name, column_name(re.split(r"[.\[]", name)[0])} & {*names}]
            header = Header(index, cells, names, delimiter, f"{delimiter} " in text)
            if not missing and (required or not _USUAL_NAMES.isdisjoint(names)):
                return _distinct(header)
            if any(names):
                candidates.append((missing, header))
    if not candidates or any(b"\0" in line for line in head[:_TITLE_LINES]):
        raise InputError("this is not JSON Lines or CSV in UTF-8, nor Parquet")
    missing, header = min(candidates, key=lambda candidate: len(candidate[0]))
    if not missing:
        return _distinct(next((header for _, header in candidates if sum(map(bool, header.names)) > 1), header))
    if len(missing) == len(required):
        raise InputError(f"this is not JSON Lines, nor CSV with a header row that names {', '.join(required)}")
    raise InputError(f"the header has no column {', '.join(missing)}; it has {', '.join(header.cells)[:200]}")


def _distinct(header: Header) -> Header:
    for name, count in Counter(filter(None, header.names)).items():
        if count > 1:
            raise InputError(f"the header has the column {name!r} {count} times")
    return header


def _in_utf8(groups: Iterator[Lines], before: int) -> Iterator[Lines]:
    """A stray byte in UTF-8 is a broken transcript. A file in another encoding would be nothing but false ones."""
    for lines in groups:
        beyond_ascii = [(number, line) for number, line in enumerate(lines, before + 1) if not line.isascii()]
        invalid = [number for number, line in beyond_ascii if line.decode(errors="ignore").encode() != line]
        if 2 * len(invalid) > len(beyond_ascii):
            raise InputError(f"line {invalid[0]} is not UTF-8; save the file as CSV in UTF-8")
        yield lines
        before += len(lines)
        if beyond_ascii:
            yield from groups


def csv_batches(groups: Iterator[Lines], header: Header, before: int, limit: int) -> Iterator[Batch]:
    """The rows under `header`. `before` is the number of lines that precede `groups`."""
    csv.field_size_limit(max(csv.field_size_limit(), limit))
    lines = islice(chain.from_iterable(_in_utf8(groups, before)), header.index + 1, None)
    names, width, unnamed = header.names, len(header.names), "" in header.names
    values: list[bytes] = []
    numbers: list[int] = []
    held = 0
    for offset, line, cells in _rows(lines, header, limit):
        if cells is None:
            value = line if len(line) > limit else Unreadable(line, "the row has a quote that is not closed properly")
        elif not any(map(str.strip, cells)) or cells == header.cells:
            continue
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            value = Unreadable(line, f"the row has more cells than the header; quote text with {header.delimiter!r}")
        else:
            record = dict(zip(names, cells, strict=False))
            if unnamed:
                record.pop("", None)
            value = orjson.dumps(record)
        values.append(value)
        numbers.append(before + header.index + 2 + offset)
        held += len(value)
        if held > _BATCH_BYTES:
            yield values, numbers
            values, numbers, held = [], [], 0
    yield values, numbers


def _rows(lines: Iterator[bytes], header: Header, limit: int) -> Iterator[tuple[int, bytes, list[str] | None]]:
    """Each row's offset, first line and cells. A stray quote costs its own line, not those that it would swallow."""
    again: deque[bytes] = deque()
    taken: Lines = []

    def feed() -> Iterator[str]:
        while len(taken) < _LINES_IN_ROW and (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            if len(line) > limit or (len(taken) > 1 and sum(map(len, taken)) > limit):
                return
            yield line.decode(errors="replace") + "\n"

    offset = 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.delimiter, skipinitialspace=header.padded, strict=True):
                yield offset, taken[0], cells
                offset += len(taken)
                taken.clear()
        except csv.Error:
            pass
        if not taken:
            return
        unquoted = header.delimiter == "\t" and len(taken[0]) <= limit  # most programs write TSV with no quoting
        yield offset, taken[0], taken[0].decode(errors="replace").split("\t") if unquoted else None
        offset += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()
