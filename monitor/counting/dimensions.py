"""What counts can be split by, beside language and release."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.tags import counted_as
from monitor.counting.names import Coded
from monitor.records.batches import Tags

LENGTHS = ("short", "medium", "long")
LONGEST_SHORT, LONGEST_MEDIUM = 15, 60  # characters
HINTS = ("none", "correct", "mix", "distractor")


def lengths(characters: NDArray[np.integer]) -> Coded:
    return Coded((characters > LONGEST_SHORT).astype(np.int8) + (characters > LONGEST_MEDIUM), LENGTHS)


def hint_scenarios(hints: Sequence[Tags | None], spoken: Sequence[frozenset[str]]) -> Coded:
    """How each hint compares with its user's languages."""
    return Coded(np.fromiter(map(_scenario, hints, spoken), np.int8, len(hints)), HINTS)


@lru_cache(maxsize=65_536)
def _scenario(hint: Tags | None, spoken: frozenset[str]) -> int:
    theirs = {_base(language) for language in spoken}
    right = {_base(language) in theirs for language in map(counted_as, hint or ()) if language}
    if not right:
        return HINTS.index("none")
    return HINTS.index("mix" if len(right) == 2 else "correct" if True in right else "distractor")


def _base(language: str) -> str:
    return language.partition("-")[0]
