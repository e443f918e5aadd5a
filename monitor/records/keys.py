"""The id in a Kafka key: plain text, a JSON string or number, or a Kafka Connect struct."""

from __future__ import annotations

import re
from typing import Any

from monitor.records.parsing import decode_mended, json_decoder

_decode = json_decoder()
_STRUCT_AS_TEXT = re.compile(r"Struct\{(.*)\}")  # what Connect's StringConverter writes


def read_key(key: bytes | None) -> Any:
    """A key as text, or a struct's members as a dict. A binary key gives a list, which no id can be."""
    if not key:
        return None
    if key[0] in b'{"' and (value := decode_mended(key, _decode)) is not None:
        return value["payload"] if isinstance(value, dict) and value.keys() == {"schema", "payload"} else value
    text = key.decode(errors="surrogateescape")
    if not text.isprintable():
        return list(key)
    if struct := _STRUCT_AS_TEXT.fullmatch(text):
        return dict(member.partition("=")[::2] for member in struct[1].split(","))
    return text


def key_value(key: bytes | None, member: str) -> Any:
    """A struct key's `member`. With no member named, a plain key or a struct's only member."""
    value = read_key(key)
    if not isinstance(value, dict):
        return None if member else value
    if member:
        return value.get(member)
    return next(iter(value.values())) if len(value) == 1 else value
