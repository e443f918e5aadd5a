"""What the rule needs to know of a character, whatever the language."""

from __future__ import annotations

import string
import unicodedata
from bisect import bisect_right
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from monitor.adherence.alphabets import INVERTED_MARKS, lower
from monitor.adherence.tables import unicode
from monitor.adherence.writing import COMMON, HAN, INHERITED, LATIN, LETTER_BY_LETTER, charsets_holding

REPLACEMENT = "\ufffd"

_NEUTRAL_LETTERS = frozenset("ʻʼªºµ")
_A_TO_Z = frozenset(string.ascii_letters)
_DIACRITICS = range(0x0300, 0x0370)
_ARABIC_WORD_LIGATURES = range(0xFDF0, 0xFDFE)
_ITERATION_MARKS = "々〻"
_WIDE_SCRIPTS = frozenset({HAN, "Hira", "Kana", "Hang", "Bopo", "Yiii"})
_NAMED_AFTER = (LATIN, HAN, "Arab", "Deva", "Kana", "Cyrl", "Grek")  # for a character that scripts share


class Kind(Enum):
    """Who may write a character."""

    UNIVERSAL = auto()  # everyone, under either rule: a-z and the rest of printable ASCII
    NEUTRAL = auto()  # everyone, except under the literal rule
    OF_SCRIPT = auto()  # the languages of any of its scripts
    LISTED = auto()  # the languages that list it, or whose character set holds it
    BROKEN = auto()  # nobody


class Traits(NamedTuple):
    kind: Kind
    category: str  # letter, mark, number, punctuation, emoji, blank or broken
    script: str  # the one to report
    scripts: frozenset[str]  # all that use it
    charsets: frozenset[str]


@lru_cache(maxsize=32_768)
def traits_of(char: str) -> Traits:
    script, scripts, category, wide = _properties(_run(char))
    if wide and COMMON in scripts and category != "emoji":
        scripts = _WIDE_SCRIPTS
    if char in INVERTED_MARKS:
        scripts = frozenset({LATIN})
    kind = _kind(char, script, scripts, category)
    if script in (COMMON, INHERITED):
        script = next((named for named in _NAMED_AFTER if named in scripts), min(scripts))
    charsets = charsets_holding(char) if script == HAN and kind is Kind.LISTED else frozenset()
    return Traits(kind, category, script, scripts, charsets)


@lru_cache(maxsize=4096)
def spelling(char: str) -> str:
    """The plain letters that a character stands for, beyond a-z: `ǆ` is `ž`, and `ﻻ` is `لا`."""
    plain = unicodedata.normalize("NFKC", char)
    return "".join(lower(part) for part in plain if part not in _A_TO_Z and part not in _NEUTRAL_LETTERS)


def reportable(char: str) -> str:
    """An offender as it is reported. NUL and lone surrogates, which few formats can carry, become U+FFFD."""
    return REPLACEMENT if char == "\0" or "\ud800" <= char <= "\udfff" else char


def own_script(char: str) -> str:
    """A character's Script property."""
    return _properties(_run(char))[0]


def characters_of(scripts: frozenset[str], below: int) -> str:
    """The characters of some scripts, up to about a code point."""
    starts = unicode().run_starts
    runs = pairwise(starts[: bisect_right(starts, below)] if scripts else ())
    return "".join(chr(code) for start, end in runs if own_script(chr(start)) in scripts for code in range(start, end))


def script_name(char: str) -> str:
    """The English name of a character's script."""
    return unicode().scripts[traits_of(char).script]


def _kind(char: str, script: str, scripts: frozenset[str], category: str) -> Kind:
    if category == "broken" or char == REPLACEMENT:
        return Kind.BROKEN
    if char.isascii():
        return Kind.UNIVERSAL
    if category in ("blank", "emoji") or char in _NEUTRAL_LETTERS:
        return Kind.NEUTRAL
    if char in INVERTED_MARKS or ord(char) in _DIACRITICS:
        return Kind.LISTED
    if script in (LATIN, COMMON) and category in ("letter", "number") and not spelling(char):
        return Kind.UNIVERSAL
    if script == COMMON and category in ("punctuation", "number") and scripts & {COMMON, LATIN}:
        return Kind.NEUTRAL
    if script in LETTER_BY_LETTER and category == "letter":
        shared = ord(char) in _ARABIC_WORD_LIGATURES or char in _ITERATION_MARKS
        return Kind.OF_SCRIPT if shared else Kind.LISTED
    return Kind.LISTED if LATIN in scripts else Kind.OF_SCRIPT


def _run(char: str) -> int:
    table = unicode()
    return table.run_properties[bisect_right(table.run_starts, ord(char)) - 1]


@cache
def _properties(index: int) -> tuple[str, frozenset[str], str, bool]:
    script, extensions, category, width = unicode().properties[index].split(";")
    return script, frozenset(extensions.split() or [script]), category, width == "wide"
