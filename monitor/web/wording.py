"""Figures and times as the pages say them."""

from __future__ import annotations

import math
import unicodedata
from datetime import UTC, datetime

from monitor.adapters.store.database import Row

NOTHING = "–"
_MINUS = "−"
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))
_MOST_EVIDENCE = 1_000_000
_SCALE_RATIO = 32  # the interval plot runs from the baseline's rate over this to its rate times this


def epoch(time: str | int) -> int:
    """From the store's RFC 3339, or from epoch seconds."""
    return int(datetime.fromisoformat(time).timestamp()) if isinstance(time, str) else time


def moment(time: str | int) -> str:
    at = datetime.fromtimestamp(epoch(time), UTC)
    return f"{at.day} {at:%b %Y, %H:%M}"


def duration(seconds: int) -> str:
    """Rounded down, in the largest unit that it has two of, or that it is exactly."""
    unit, size = next(((u, size) for u, size in _UNITS if seconds >= 2 * size or seconds == size), _UNITS[-1])
    return counted(seconds // size, unit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def count(number: int | None) -> str:
    return NOTHING if number is None else f"{number:,}"


def compact(number: float) -> str:
    size, suffix = next(((size, suffix) for size, suffix in ((1e6, "M"), (1e3, "k")) if number >= size), (1, ""))
    return f"{number / size:g}{suffix}"


def rate(fraction: float | None) -> str:
    """A rate that is not 0 never looks like it."""
    if fraction is None:
        return NOTHING
    return "<0.01%" if 0 < fraction < 0.00005 else f"{fraction:.2%}"


def change(fraction: float | None) -> str:
    return NOTHING if fraction is None else f"{fraction:+z,.0%}".replace("-", _MINUS)


def interval(row: Row) -> str:
    low, high = row["relative_change_low"], row["relative_change_high"]
    if low is None:
        return NOTHING
    return f"{change(low)} or more" if high is None else f"{change(low)} to {change(high)}"


def position(relative_change: float | None) -> float:
    """Where a change lies on the interval plot's logarithmic scale, from 0 to 100. None is beyond its top."""
    ratio = _SCALE_RATIO if relative_change is None else min(max(1 + relative_change, 1 / _SCALE_RATIO), _SCALE_RATIO)
    return round(50 + 48 * math.log(ratio, _SCALE_RATIO), 1)


def evidence(value: float | None) -> str:
    if value is None:
        return NOTHING
    if value > _MOST_EVIDENCE:
        return f"over {compact(_MOST_EVIDENCE)}"
    return "under 1" if value < 1 else f"{value:,.0f}"


def glyph(code_point: int) -> str:
    """The character, with a dotted circle to carry a mark. One that cannot be shown is a box."""
    category = unicodedata.category(chr(code_point))
    return "□" if category[0] in "CZ" else ("◌" if category[0] == "M" else "") + chr(code_point)


def character_name(code_point: int) -> str:
    return unicodedata.name(chr(code_point), "").capitalize()
