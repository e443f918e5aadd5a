"""Timestamps, in epoch seconds, milliseconds, microseconds or nanoseconds or in ISO 8601, to epoch milliseconds."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from itertools import repeat
from operator import sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.records.batches import NO_TIME
from monitor.records.values import Number, as_name

BAD_TIME = -2
TIME_FORMS = "must be a time since 1970: epoch seconds, milliseconds, microseconds or nanoseconds in full, or ISO 8601"

# A number's size tells its unit, for any time from 1974 to 5138.
_FIRST_MILLISECOND = 10**11
_FIRST_MICROSECOND = 10**14
_FIRST_NANOSECOND = 10**17
_LAST_NANOSECOND = 2**63 - 1
_FULL_DIGITS = 10  # a spreadsheet's 1.79876E+12 has lost the minute
_FEW = 64  # values that are read one by one, once a batch with odd ones has been narrowed down to them
_PARTS = 16
_EPOCH = datetime.fromtimestamp(0, UTC)


def milliseconds(values: list[Any]) -> NDArray[np.int64]:
    """A column of times. None or empty text gives NO_TIME, and what is no time gives BAD_TIME."""
    with suppress(ValueError, TypeError, OverflowError):
        return _all_alike(values)
    if len(values) <= _FEW:
        return np.fromiter(map(_one, values), np.int64, len(values))
    if None in values:
        times = np.full(len(values), NO_TIME, np.int64)
        present = np.array([value is not None for value in values])
        times[present] = milliseconds([value for value in values if value is not None])
        return times
    step = max(_FEW, len(values) // _PARTS)
    return np.concatenate([milliseconds(values[start : start + step]) for start in range(0, len(values), step)])


def _all_alike(values: list[Any]) -> NDArray[np.int64]:
    """The quick ways, each for a column of one form. Raises for any other column."""
    count, first = len(values), values[0] if values else None
    if first is None and values.count(None) == count:
        return np.full(count, NO_TIME, np.int64)
    if type(first) is str and not first.isdecimal():
        moments = list(map(datetime.fromisoformat, values))
        if moments[0].tzinfo is None and any(map(str.isdecimal, values)):  # a number that happens to spell a date
            raise ValueError
        since = map(sub, moments, repeat(_EPOCH if moments[0].tzinfo else _EPOCH.replace(tzinfo=None)))
        return _from_seconds(np.fromiter(map(timedelta.total_seconds, since), np.float64, count))
    try:
        numbers = np.fromiter(values, np.int64, count)
    except ValueError:
        seconds = np.fromiter(map(float, values), np.float64, count)
        if str not in set(map(type, values)) and seconds.min() > 1 and seconds.max() < _FIRST_MILLISECOND:
            return _from_seconds(seconds)
        raise
    if numbers.min() <= 1:  # may be a boolean
        raise ValueError
    return _scaled(numbers)


def _scaled(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    if numbers.min() >= _FIRST_MILLISECOND and numbers.max() < _FIRST_MICROSECOND:
        return numbers
    below = [numbers < bound for bound in (_FIRST_MILLISECOND, _FIRST_MICROSECOND, _FIRST_NANOSECOND)]
    return np.select(below, [numbers * 1000, numbers, numbers // 1000], numbers // 1_000_000)


def _from_seconds(seconds: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.where(seconds < 0, BAD_TIME, np.rint(seconds * 1e6).astype(np.int64) // 1000)


def _one(value: object) -> int:
    if value is None:
        return NO_TIME
    if type(value) is int:
        return _from_number(value)
    if not isinstance(value, str | Number):
        return BAD_TIME
    text = as_name(value).strip()
    if not text:
        return NO_TIME
    try:
        number = Decimal(text)
    except InvalidOperation:
        return _from_iso(text)
    rounded = type(value) is str and "E" in text.upper() and len(number.as_tuple().digits) < _FULL_DIGITS
    return _from_number(number) if number.is_finite() and not rounded else BAD_TIME


def _from_number(number: int | Decimal) -> int:
    if not 0 <= number <= _LAST_NANOSECOND:
        return BAD_TIME
    if number < _FIRST_MILLISECOND:
        return round(number * 1_000_000) // 1000
    if number < _FIRST_MICROSECOND:
        return int(number)
    return int(number) // (1000 if number < _FIRST_NANOSECOND else 1_000_000)


def _from_iso(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
    except ValueError:
        return BAD_TIME
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return round(seconds * 1e6) // 1000 if seconds >= 0 else BAD_TIME
