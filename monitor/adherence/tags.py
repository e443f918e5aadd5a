"""Language tags, in the spellings of browsers, phones, POSIX and speech vendors."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from monitor.adherence.additions import EITHER_SCRIPT
from monitor.adherence.alphabets import has_alphabet
from monitor.adherence.tables import cldr, unicode

if TYPE_CHECKING:
    from langcodes import Language

CHINESE = "zh"
LONGEST_TAG = 100
NO_LANGUAGE = frozenset({"", "*", "auto", "multi", "mul", "und", "zxx"})

ALIASES = {
    "no": "nb",  # one population under two codes
    "od": "or",  # Odia, at some Indian vendors
    "ajp": "apc",  # merged by ISO in 2023
    "zh-chs": "zh-Hans",  # .NET
    "zh-cht": "zh-Hant",
    "myanmar": "my",
    "mandarin": "zh",
    "mandarin chinese": "zh",
    "simplified chinese": "zh-Hans",
    "chinese simplified": "zh-Hans",
    "traditional chinese": "zh-Hant",
    "chinese traditional": "zh-Hant",
    "haitian": "ht",
    "nynorsk": "nn",
    "tagalog": "fil",
}
_SCRIPT_ALIASES = {"Hang": "Kore", "Hira": "Jpan", "Kana": "Jpan", "Hrkt": "Jpan", "Aran": "Arab", "Hani": ""}
_POSIX_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva", "arabic": "Arab"}
_QUALITY = re.compile(r";\s*q\s*=\s*(\d*\.?\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Locale:
    """A tag that we have an alphabet for."""

    language: str
    systems: tuple[str, ...]  # ISO 15924 codes; two where the tag leaves the choice open
    region: str

    @property
    def name(self) -> str:
        """The language, and its script where that is not the usual one."""
        usual = cldr().languages[self.language][1]
        return self.language if usual in self.systems else f"{self.language}-{self.systems[0]}"


def split_tags(value: str) -> tuple[str, ...]:
    """The tags in a single tag, a comma-separated list or an Accept-Language header, most preferred first."""
    weighted = []
    for item in value.split(","):
        tag, quality = item.partition(";")[0].strip(), _QUALITY.search(item)
        if quality is None:
            weighted.append((item.strip(), 1.0))
        elif float(quality[1]) > 0:
            weighted.append((tag, float(quality[1])))
    return tuple(tag for tag, _ in sorted(weighted, key=lambda pair: -pair[1]) if tag)


def counted_as(tag: str) -> str | None:
    """The name that a tag is counted under: `de-DE` is `de`, `zh-TW` is `zh-Hant`. None without an alphabet."""
    locale = locale_of(tag)
    return locale.name if locale else None


def english_name(tag: str) -> str:
    """`German` for `de-DE`, `Traditional Chinese` for `zh-TW`. An unknown tag is returned as it is."""
    locale = locale_of(tag)
    if locale is None:
        return tag
    name = cldr().languages[locale.language][0]
    if locale.name == locale.language:
        return name
    system = locale.systems[0]
    if system in ("Hans", "Hant"):
        return f"{'Simplified' if system == 'Hans' else 'Traditional'} {name}"
    return f"{name} ({unicode().scripts.get(system, system)})"


def names_no_language(tag: str) -> bool:
    """Whether a tag, such as `auto` or `und`, leaves the language open."""
    return tag.strip().lower().replace("_", "-").partition("-")[0] in NO_LANGUAGE


def locale_of(tag: str) -> Locale | None:
    """Read a tag or a language's name. None if it is unknown, names no language, or has no alphabet."""
    return _locale_of(tag) if len(tag) <= LONGEST_TAG else None


def language_of(tag: str) -> str | None:
    """The code of the language alone, whether or not it has an alphabet."""
    parsed = _parse(tag) if len(tag) <= LONGEST_TAG else None
    return parsed.language if parsed else None


@lru_cache(maxsize=16_384)
def _locale_of(tag: str) -> Locale | None:
    parsed = _parse(tag)
    if parsed is None or parsed.language is None:
        return None
    systems = _writing_systems(parsed.language, parsed)
    known = all(has_alphabet(parsed.language, system) for system in systems)
    return Locale(parsed.language, systems, parsed.territory or "") if known else None


def _writing_systems(language: str, parsed: Language) -> tuple[str, ...]:
    """The script beats the region, and the region beats what is usual."""
    if stated := _SCRIPT_ALIASES.get(parsed.script or "", parsed.script):
        return (stated,)
    usual = cldr().languages[language][1]
    family = CHINESE if cldr().macrolanguages.get(language) == CHINESE else language
    for speaker in (language, family):
        likely = cldr().regional_scripts.get(f"{speaker}-{parsed.territory}", usual)
        if likely != usual and has_alphabet(language, likely):
            return (likely,)
    if family == CHINESE and parsed.territory:  # a region always chooses between Simplified and Traditional
        return (usual,)
    return EITHER_SCRIPT.get(family, (usual,))


@lru_cache(maxsize=16_384)
def _parse(tag: str) -> Language | None:
    from langcodes import Language

    if names_no_language(tag):
        return None
    try:
        parsed = Language.get(_code_for_name(tag) or _as_bcp47(tag))
    except ValueError:
        return None
    for candidate in (parsed.prefer_macrolanguage(), parsed):
        language = ALIASES.get(candidate.language or "", candidate.language)
        if language in cldr().languages:
            return Language.make(language, script=parsed.script, territory=parsed.territory)
    return None


def _as_bcp47(tag: str) -> str:
    """Undo the spellings of POSIX (`sr_RS.UTF-8@latin`), Java (`zh_HK_#Hans`) and Android (`b+sr+Latn`, `fr-rCA`)."""
    tag, _, modifier = tag.strip().lower().partition("@")
    tag, _, java_script = tag.partition(".")[0].partition("#")
    tag = re.sub(r"^([a-z]{2,3})-r([a-z]{2})$", r"\1-\2", tag.removeprefix("b+"))
    language, *rest = re.split(r"[-_+]+", tag.rstrip("_-"))
    script = _POSIX_SCRIPTS.get(modifier) or "".join(re.findall(r"^[a-z]{4}(?![a-z])", java_script))
    return "-".join(filter(None, (language, script, *rest)))


def _code_for_name(tag: str) -> str | None:
    """The tag for a name such as `english`, `Deutsch` or `Serbian (Latin)`. Only a whole name matches."""
    from langcodes import find

    name = _plain(tag)
    if len(name) <= len("eng"):
        return None
    if code := ALIASES.get(name) or _english_names().get(name):
        return code
    language, _, script = name.partition(" ")
    if script in _POSIX_SCRIPTS and language in _english_names():
        return f"{_english_names()[language]}-{_POSIX_SCRIPTS[script]}"
    try:
        return str(find(name)) if name.isalpha() else None
    except LookupError:
        return None


def _plain(name: str) -> str:
    return " ".join(re.sub(r"[()]", " ", name).lower().split())


@cache
def _english_names() -> dict[str, str]:
    return {_plain(name): code for code, (name, _) in cldr().languages.items()}
