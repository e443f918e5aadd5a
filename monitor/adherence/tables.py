"""The data that scripts/generate_alphabets.py writes. Each file is read when first needed."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Cldr:
    source: dict[str, str]
    languages: dict[str, list[str]]  # English name and usual script
    macrolanguages: dict[str, str]
    regional_scripts: dict[str, str]  # by `language-REGION`, where the region has a script of its own
    letters: dict[str, str]  # by `language-Script`: the letters that a-z and the script do not imply


@dataclass(frozen=True)
class Unicode:
    source: dict[str, str]
    scripts: dict[str, str]  # English names
    composing: str  # the characters that NFC may join to the one before
    properties: list[str]  # `script;extensions;category;width`
    run_starts: list[int]
    run_properties: list[int]


@cache
def cldr() -> Cldr:
    return Cldr(**json.loads((_FOLDER / "alphabets.json").read_bytes()))


@cache
def unicode() -> Unicode:
    return Unicode(**json.loads((_FOLDER / "characters.json").read_bytes()))
