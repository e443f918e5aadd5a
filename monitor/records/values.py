"""One field's value, in any form that JSON or a CSV cell gives it, to the form that the monitor uses."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from monitor.adherence.tags import split_tags
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.records.batches import Tags

_LIST_MARKS = str.maketrans("", "", "[]{}\"'")  # of a list that JSON, Python or PostgreSQL wrote as text
_CACHED_LISTS = 16_384
_CACHED_LENGTH = 200
_WHOLE_NUMBER = re.compile(rb"(-?\d+)\.0+")
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), "false"),
}


Number = bytes  # a JSON number with a fraction or an exponent, as it was written: the release 2027.10 is not 2027.1


def as_tags(value: object) -> Tags:
    """The tags in a list, a single tag, a comma-separated or Accept-Language string, or a list written as text.

    None and empty text give no tags. Any other type raises InputError.
    """
    if value is None:
        return ()
    if type(value) is str:
        return _cached_split(value) if len(value) <= _CACHED_LENGTH else _split(value)
    if isinstance(value, list | tuple):
        try:
            return as_tags(",".join(value))
        except TypeError:
            pass
    raise InputError("must be a language tag or a list of them")


def _split(text: str) -> Tags:
    return tuple(split_tags(text.translate(_LIST_MARKS)))


_cached_split = lru_cache(_CACHED_LISTS)(_split)


def as_text(value: object) -> str:
    if type(value) is not str:
        raise InputError("must be a string")
    return value


def as_name(value: object) -> str:
    """A string, or a number as it was written."""
    if type(value) in (str, int):
        return str(value)
    if type(value) is Number:
        return value.decode()
    raise InputError("must be a string or a number")


def as_id(value: object) -> str:
    """An id as text: 42, 42.0 and "42" are the same."""
    if type(value) is Number and (whole := _WHOLE_NUMBER.fullmatch(value)):
        return whole[1].decode()
    return as_name(value)


def as_label(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else as_name(value)


def as_flag(value: object) -> str:
    """A flag or a status in lower case, with every spelling of a boolean as "true" or "false"."""
    if not isinstance(value, str | int | Number):
        raise InputError("must be a boolean or a string")
    text = as_label(value).strip().lower()
    return _BOOLEANS.get(text, text)
