"""Find the offenders of one text, quickly for the usual text that has none."""

from __future__ import annotations

import re
from functools import lru_cache

from monitor.adherence.alphabets import Alphabet
from monitor.adherence.characters import reportable
from monitor.adherence.markers import read_output
from monitor.adherence.rule import Rule
from monitor.adherence.signals import content_of

_CHARACTERS_A_MISS = 16  # compiling this many characters costs about as much as one text on the slow path


class Reader:
    """Reads texts against one set of alphabets.

    It remembers the characters that the rule has allowed, as a pattern. A text that `clean` matches in full is not
    empty and has no offender; any other text needs `offenders`.
    """

    __slots__ = ("_alphabets", "_blank", "_learned", "_misses", "_rule", "_safe", "clean")

    def __init__(self, rule: Rule, alphabets: frozenset[Alphabet]) -> None:
        self._rule = rule
        self._alphabets = alphabets
        self._safe = self._blank = " "
        self._learned: set[str] = set()  # safe, but not yet in the pattern
        self._misses = 0
        self.clean = re.compile("(?!)")

    def offenders(self, text: str) -> dict[str, str] | None:
        """The cause for each distinct offender, in order of appearance. None if the text is empty."""
        transcript = read_output(text).transcript
        if not any(map(content_of, transcript)):
            return None
        offenders = {}
        for char in dict.fromkeys(self.clean.sub("", transcript)):
            if char not in self._learned:
                if cause := _offence(self._rule, char, self._alphabets):
                    offenders[reportable(char)] = cause
                elif self._rule.is_settled(char):
                    self._learned.add(char)
        if self._learned:
            self._misses += 1
            if self._misses * _CHARACTERS_A_MISS >= len(self._safe):
                self._compile()
        return offenders

    def _compile(self) -> None:
        learned = "".join(self._learned)
        self._learned, self._misses = set(), 0
        blank = self._blank + "".join(char for char in learned if not content_of(char))
        safe = self._safe + learned
        self._safe, self._blank = safe, blank
        self.clean = re.compile(f"[{re.escape(blank)}]*+[{re.escape(safe)}]++")


_offence = lru_cache(maxsize=65_536)(Rule.offence)
