"""Writing systems: the scripts that each is made of, and the ideographs that it uses."""

from __future__ import annotations

LATIN, HAN, COMMON, INHERITED = "Latn", "Hani", "Zyyy", "Zinh"

LETTER_BY_LETTER = frozenset({LATIN, "Cyrl", "Arab", HAN})
"""Scripts that many languages share, each with letters of its own. Any other script is allowed whole."""

_COMPOSITE = {"Hans": {HAN}, "Hant": {HAN, "Bopo"}, "Jpan": {HAN, "Hira", "Kana"}, "Kore": {"Hang"}}
_CHARSETS = {"Hans": "gb2312", "Hant": "cp950", "Jpan": "cp932"}
_HONG_KONG = "big5hkscs"


def scripts_of(system: str) -> frozenset[str]:
    """The Unicode scripts behind an ISO 15924 code."""
    return frozenset(_COMPOSITE.get(system, {system}))


def charsets_of(language: str, system: str, region: str) -> frozenset[str]:
    """The national character sets whose ideographs a locale uses, as names of Python codecs."""
    if system == "Hant" and (language == "yue" or region in ("HK", "MO")):
        return frozenset({_CHARSETS[system], _HONG_KONG})
    return frozenset({_CHARSETS[system]} if system in _CHARSETS else ())


def charsets_holding(ideograph: str) -> frozenset[str]:
    return frozenset(codec for codec in (*_CHARSETS.values(), _HONG_KONG) if ideograph.encode(codec, "ignore"))
