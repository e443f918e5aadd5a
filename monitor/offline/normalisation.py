"""The text that WER and CER are measured on. LAVR is always judged on the text as the model wrote it."""

from __future__ import annotations

import unicodedata

import regex

STATEMENT = (
    "NFC, lower case, punctuation and symbols as spaces (an apostrophe inside a word stays), invisible characters "
    "removed, no spaces within unspaced scripts; combining marks are kept"
)
AS_WRITTEN = "NFC and single spaces only"
UNSPACED_SCRIPTS = ("Hani", "Hira", "Kana", "Thai", "Laoo", "Khmr", "Mymr", "Tibt")

_DOTLESS_I_LANGUAGES = frozenset({"tr", "az"})
_APOSTROPHES = "'’ʼ"
_SEPARATOR = regex.compile(r"[\p{P}\p{S}\p{Cc}\p{Cs}\u200b]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_QUOTE = regex.compile(r"'(?:(?<!\w')|(?!\w))")
_UNSPACED = "[ー" + "".join(rf"\p{{{script}}}" for script in UNSPACED_SCRIPTS) + "]"
_NEEDLESS_SPACE = regex.compile(rf" (?={_UNSPACED})(?<={_UNSPACED} )")


class _Replacements(dict[int, str | None]):
    """A table for `str.translate` that classifies each character when it is first met."""

    def __missing__(self, code: int) -> str | None:
        character = chr(code)
        if character in _APOSTROPHES:
            self[code] = "'"
        elif _SEPARATOR.match(character):
            self[code] = " "
        else:
            self[code] = None if _INVISIBLE.match(character) else character
        return self[code]


_REPLACEMENTS = _Replacements()


def normalise(text: str, language: str = "") -> str:
    """`text` as STATEMENT describes. `language` matters only to Turkish and Azerbaijani, where I is a capital ı."""
    text = unicodedata.normalize("NFC", text).replace("İ", "i")
    if language in _DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    text = text.lower().translate(_REPLACEMENTS)
    if "'" in text:
        text = _QUOTE.sub(" ", text)
    text = respace(text)
    return text if text.isascii() else _NEEDLESS_SPACE.sub("", text)


def respace(text: str) -> str:
    """`text` with one space between its words and none around them."""
    return " ".join(text.split())
