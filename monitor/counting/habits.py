"""Name the language behind a habit, from the characters that the user keeps producing."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from monitor.adherence.tags import counted_as
from monitor.adherence.verdict import check

# Roughly by speakers. Languages that write only a-z can never be the answer, so they are not here.
_WIDELY_SPOKEN = (  # noqa: SIM905
    "zh-Hans hi es ar fr bn pt ru ur de ja te tr ta vi ko fa it pa gu th pl uk kn ml or my am zh-Hant ro nl si km "
    "el hu cs sv he kk bg sr da fi sk nb hr hy ka lt sl lv et mk lo mn is"
).split()


def likely_language(code_points: Iterable[int]) -> str | None:
    """The most widely spoken language whose alphabet has all the characters, or None. It is a guess."""
    ranks = frozenset.intersection(*map(_ranks_with, code_points))
    return counted_as(_WIDELY_SPOKEN[min(ranks)]) if ranks else None


@lru_cache(maxsize=65_536)
def _ranks_with(code_point: int) -> frozenset[int]:
    text = f"a {chr(code_point)}"
    return frozenset(rank for rank, tag in enumerate(_WIDELY_SPOKEN) if check(text, [tag]).violation is False)
