"""Unicode's composed form, NFC, in linear time."""

from __future__ import annotations

import unicodedata

from monitor.adherence.tables import unicode

_PIECE = 256
_MOST_MARKS = 32  # on one letter; Unicode's stream-safe format allows 30


def nfc(text: str) -> str:
    """Python sorts a run of marks in quadratic time, so long text is normalised in pieces, cut between letters."""
    if len(text) <= _PIECE or text.isascii():
        return unicodedata.normalize("NFC", text)
    cuts = [_boundary(text, near) for near in range(_PIECE, len(text), _PIECE)]
    pieces = zip([0, *cuts], [*cuts, len(text)], strict=True)
    return "".join(unicodedata.normalize("NFC", text[start:end]) for start, end in pieces)


def may_replace(char: str) -> bool:
    """Whether NFC may put another character in this one's place."""
    return char in unicode().composing or not unicodedata.is_normalized("NFC", char)


def may_change(char: str) -> bool:
    """Whether NFC may replace or move a character."""
    return unicodedata.combining(char) > 0 or may_replace(char)


def _boundary(text: str, near: int) -> int:
    return next((cut for cut in range(near, near - _MOST_MARKS, -1) if not may_change(text[cut])), near)
