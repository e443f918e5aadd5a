"""Bytes to one parsed object a record, within the limits. A record that fails never affects another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from monitor.limits import Limits
from monitor.records.batches import Fault, Unreadable

Rejection = tuple[Fault, str]
Decode = Callable[[bytes], Any]

_PARSE_ERRORS = (ValueError, RecursionError)  # msgspec's and UTF-8's errors are ValueErrors

_STRING = rb'"(?:[^"\\]|\\.)*+"?'
_ALL_BUT_BRACKETS = re.compile(_STRING + rb'|[^\[\]{}"]+', re.DOTALL)
_NOT_A_NUMBER = re.compile(rb"(" + _STRING + rb")|NaN|-?Infinity", re.DOTALL)
_LONE_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_BINARY_FRAMING = re.compile(rb"\x00.{4}|\xc3\x01.{8}|Obj\x01", re.DOTALL)
_BRACE, _BRACKET = b"{["
_BRACKET_TO_BRACE = _BRACE ^ _BRACKET


def json_decoder(shape: Any = Any) -> Decode:
    """A decoder that gives each number with a fraction as a `values.Number`."""
    return msgspec.json.Decoder(shape, float_hook=str.encode).decode


def parse(
    values: Sequence[bytes | None], decode: Decode, limits: Limits, blank: object
) -> tuple[list[Any], dict[int, Rejection]]:
    """Decode each value alone.

    The record before a rejected one stands in for it, which keeps the columns uniform. `blank` stands in for None.
    """
    rejected: dict[int, Rejection] = {}
    try:
        sizes = np.fromiter(map(len, values), np.int64, len(values))  # type: ignore[arg-type]
        payloads: list[bytes] = list(values)  # type: ignore[arg-type]
    except TypeError:
        payloads = [value or b"" for value in values]
        sizes = np.fromiter(map(len, payloads), np.int64, len(payloads))
    for index in np.flatnonzero(sizes > limits.record_bytes).tolist():
        rejected[index] = Fault.TOO_LARGE, f"the record is larger than limits.record_bytes ({limits.record_bytes})"
        payloads[index], sizes[index] = b"", 0
    for index in _too_deep(payloads, sizes, limits.nesting):
        rejected[index] = Fault.TOO_DEEP, f"the record is nested deeper than limits.nesting ({limits.nesting})"
        payloads[index] = b""

    records: list[Any] = []
    remaining = iter(payloads)
    while len(records) < len(payloads):
        try:
            records.extend(map(decode, remaining))  # keeps what it had decoded before an error
        except _PARSE_ERRORS:
            index = len(records)
            record = decode_mended(payloads[index], decode)
            if record is None:
                rejected.setdefault(index, _why_unreadable(payloads[index]))
                record = records[-1] if records and values[index] is not None else blank
            records.append(record)
    return records, rejected


def decode_mended(value: bytes, decode: Decode) -> Any:
    """Decode nearly valid JSON, or return None.

    Invalid UTF-8 and lone surrogates become U+FFFD. NaN and Infinity, which Python's json module writes, become
    an object: harmless in a field that nobody reads, and of the wrong type in any other.
    """
    mended = value.decode("utf-8-sig", "replace").encode()
    if b"\\u" in mended:
        mended = _LONE_SURROGATE.sub(lambda match: match[1] or rb"\ufffd", mended)
    if b"NaN" in mended or b"Infinity" in mended:
        mended = _NOT_A_NUMBER.sub(lambda match: match[1] or b"{}", mended)
    try:
        return decode(mended)
    except _PARSE_ERRORS:
        return None


def _why_unreadable(value: bytes) -> Rejection:
    if isinstance(value, Unreadable):
        return Fault.NOT_JSON, value.problem
    if _BINARY_FRAMING.match(value):
        return Fault.SCHEMA_REGISTRY, "the record has schema-registry framing (Avro or Protobuf); send plain JSON"
    return Fault.NOT_JSON, "the record is not one JSON object" if value else "the record is empty"


def _too_deep(values: list[bytes], sizes: NDArray[np.int64], limit: int) -> Iterator[int]:
    """Only a record with more opening brackets than the limit is measured, which few are."""
    if not any(_BRACKET in value or value.rfind(_BRACE) > 0 for value in values):
        return  # all are flat, which is much quicker to see than to count
    counts = _openings_at_most(values, sizes)
    for index in (counts > limit).nonzero()[0].tolist():
        value = values[index]
        siblings = value.count(b"},{") or value.count(b"}, {")  # an object beside another is no deeper
        if counts[index] - siblings > limit and _depth(value) > limit:
            yield index


def _openings_at_most(values: list[bytes], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Brackets are counted 64 bytes at a time, so a record's count takes in a few of its neighbours'."""
    ends = sizes.cumsum()
    block = np.frombuffer(bytearray().join([bytes(64), *values, bytes(64 - int(sizes.sum()) % 64)]), np.uint8)
    block |= _BRACKET_TO_BRACE
    so_far = np.bitwise_count(np.packbits(block == _BRACE).view(np.uint64)).cumsum(dtype=np.int64)
    counts: NDArray[np.int64] = so_far[ends // 64 + 1] - so_far[(ends - sizes) // 64]
    return counts


def _depth(value: bytes) -> int:
    brackets = np.frombuffer(_ALL_BUT_BRACKETS.sub(b"", value), np.uint8)
    return int(np.where((brackets | _BRACKET_TO_BRACE) == _BRACE, 1, -1).cumsum().max(initial=0))
