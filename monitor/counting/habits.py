"""Name the language behind a habit, from the characters that the user keeps producing."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from monitor.adherence.verdict import check

# Roughly by speakers. Languages that write only a-z can never be the answer, so they are not here.
_WIDELY_SPOKEN = (
    "zh-Hans hi es ar fr bn pt ru ur de ja te tr ta vi ko fa it pa gu th pl uk kn ml or my am zh-Hant ro nl si km "
    "el hu cs sv he kk bg sr da fi sk nb hr hy ka lt sl lv et mk lo mn is"
)


def likely_language(code_points: Iterable[int]) -> str | None:
    """The most widely spoken language whose alphabet has all the characters, or None. It is a guess."""
    return _likely_language("".join(map(chr, sorted(code_points))))


@lru_cache(maxsize=65_536)
def _likely_language(characters: str) -> str | None:
    verdicts = (check(f"a {characters}", [tag]) for tag in _WIDELY_SPOKEN.split())
    return next((verdict.language for verdict in verdicts if verdict.violation is False), None)
