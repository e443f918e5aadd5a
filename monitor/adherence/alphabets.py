"""What one language writes with: CLDR's letters and our additions."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache

from monitor.adherence import additions
from monitor.adherence.tables import cldr, unicode
from monitor.adherence.writing import LATIN, LETTER_BY_LETTER, charsets_of, scripts_of

INVERTED_MARKS = frozenset("¿¡")


@dataclass(frozen=True)
class Alphabet:
    scripts: frozenset[str]
    charsets: frozenset[str]
    letters: frozenset[str]  # in lower case
    beyond_ascii: bool  # whether its ordinary spelling needs more than a-z
    forbidden: frozenset[str] = frozenset()


def lower(char: str) -> str:
    """One character in lower case. İ stays as it is: its lower case is two characters."""
    return char.lower() if len(char.lower()) == 1 else char


def has_alphabet(language: str, system: str) -> bool:
    whole = system == "Kore" or (system in unicode().scripts and system not in LETTER_BY_LETTER and system[0] != "Z")
    return whole or bool(_entries(language, system))


@lru_cache(maxsize=4096)
def alphabet_of(language: str, systems: tuple[str, ...], region: str) -> Alphabet:
    """The alphabet of a language in one or more writing systems, each of which `has_alphabet`."""
    entries = [entry for system in systems for entry in _entries(language, system)]
    standard = "".join(cldr().letters.get(entry, "") for entry in entries)
    added = "".join(additions.LETTERS.get(entry, "") for entry in entries)
    ordinary = standard if any(entry in cldr().letters for entry in entries) else added
    return Alphabet(
        scripts=frozenset().union(*map(scripts_of, systems)),
        charsets=frozenset().union(*(charsets_of(language, system, region) for system in systems)),
        letters=frozenset(map(lower, standard + added)),
        beyond_ascii=systems != (LATIN,) or any(map(str.islower, ordinary)),
    )


@cache
def every_letter() -> frozenset[str]:
    """The characters that some alphabet lists."""
    listed = (*cldr().letters.values(), *additions.LETTERS.values())
    return frozenset(map(lower, set("".join(listed))))


def _entries(language: str, system: str) -> list[str]:
    """Where a language's letters are listed. One that CLDR lacks takes those of its macrolanguage too."""
    own, shared = f"{language}-{system}", f"{cldr().macrolanguages.get(language)}-{system}"
    entries = [own] if own in cldr().letters else [own, shared]
    return [entry for entry in entries if entry in cldr().letters or entry in additions.LETTERS]
