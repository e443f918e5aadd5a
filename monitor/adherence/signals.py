"""Signs of wrong output that are not violations."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from monitor.adherence.characters import traits_of
from monitor.adherence.tables import cldr
from monitor.adherence.tags import language_of

SIGNALS = ("empty", "ascii_only", "markup", "repetition", "declared_other")
EMPTY, ASCII_ONLY, MARKUP, REPETITION, DECLARED_OTHER = (1 << bit for bit in range(len(SIGNALS)))

VISIBLE, ASCII_LETTER, OTHER_LETTER, PICTURE = 1, 2, 4, 8
CONTENTS = 16
"""What a character adds to a text, as bits. The bits of a text's characters, or-ed, are below CONTENTS."""

_NOTES = "♩♪♫♬"
_HEARD_AS = ("ar", "no", "zh")  # macrolanguages whose members a language detector does not tell apart


@lru_cache(maxsize=32_768)
def content_of(char: str) -> int:
    category = traits_of(char).category
    if category == "blank":
        return 0
    if category == "emoji" or char in _NOTES:
        return VISIBLE | PICTURE
    if category in ("letter", "mark"):
        return VISIBLE | (ASCII_LETTER if char.isascii() else OTHER_LETTER)
    return VISIBLE


def content_signals(content: int, beyond_ascii: bool) -> int:
    """The signals that follow from a text's content and from whether its first language needs more than a-z."""
    only_ascii = content & (ASCII_LETTER | OTHER_LETTER) == ASCII_LETTER
    return (
        EMPTY * (not content & VISIBLE) | ASCII_ONLY * (only_ascii and beyond_ascii) | MARKUP * bool(content & PICTURE)
    )


def declares_other(declared: Iterable[str], languages: Iterable[str]) -> bool | None:
    """Whether a declared language is outside the user's, whatever the script. None if none is a known language."""
    heard = set(filter(None, map(_spoken, declared)))
    return not heard.issubset(map(_spoken, languages)) if heard else None


def signal_names(mask: int) -> tuple[str, ...]:
    return tuple(name for bit, name in enumerate(SIGNALS) if mask >> bit & 1)


def _spoken(tag: str) -> str | None:
    language = language_of(tag)
    family = cldr().macrolanguages.get(language or "")
    return family if family in _HEARD_AS else language
