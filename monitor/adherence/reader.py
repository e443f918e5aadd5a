"""Find the offenders of one text, quickly for the usual text that has none."""

from __future__ import annotations

import re
import string
from functools import lru_cache

from monitor.adherence.alphabets import Alphabet
from monitor.adherence.characters import characters_of, reportable
from monitor.adherence.markers import read_output
from monitor.adherence.rule import Rule
from monitor.adherence.signals import content_of
from monitor.adherence.writing import LETTER_BY_LETTER

# The pattern is compiled again once the texts that it missed have cost about as much as compiling does.
_MISSES_A_PATTERN, _CHARACTERS_A_MISS = 16, 8


_PUNCTUATION = "\u00a0\u200b\u200c\u200d«»„“”‘’‐–—…·°€。、！？，：；（）「」《》،؛؟।"
_IDEOGRAPHS, _HANGUL_SYLLABLES = range(0x4E00, 0xA000), range(0xAC00, 0xD7A4)
_SMALL_SCRIPTS_END = 0x3130


class Reader:
    """Reads texts against one list of alphabets.

    A text that `clean` matches in full is not empty and has no offender; any other text needs `offenders`. The
    pattern starts with the usual characters of the first alphabet, and learns the others that the rule allows.
    """

    __slots__ = ("_alphabets", "_learned", "_misses", "_rule", "_safe", "clean")

    def __init__(self, rule: Rule, alphabets: tuple[Alphabet, ...]) -> None:
        self._rule = rule
        self._alphabets = alphabets
        self._safe = usual_characters(rule, alphabets[0])
        self._learned: set[str] = set()  # safe, but not yet in the pattern
        self._misses = 0
        self.clean = _pattern(self._safe)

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
            if self._misses >= _MISSES_A_PATTERN + len(self._safe) // _CHARACTERS_A_MISS:
                self._safe, self._learned, self._misses = self._safe + "".join(self._learned), set(), 0
                self.clean = _pattern(self._safe)
        return offenders


@lru_cache(maxsize=1024)
def usual_characters(rule: Rule, alphabet: Alphabet) -> str:
    """Most of what text in an alphabet is made of. Each character is allowed, and can be judged as it stands."""
    letters = "".join(alphabet.letters)
    candidates = {*string.printable, *_PUNCTUATION, *letters, *letters.upper()}
    candidates.update(characters_of(alphabet.scripts - LETTER_BY_LETTER, _SMALL_SCRIPTS_END))
    safe = [char for char in candidates if not rule.offence(char, [alphabet]) and rule.is_settled(char)]
    # Ideographs and syllables are too many to ask about one by one.
    safe += ("".join(map(chr, _IDEOGRAPHS)).encode(codec, "ignore").decode(codec) for codec in alphabet.charsets)
    if "Hang" in alphabet.scripts:
        safe += map(chr, _HANGUL_SYLLABLES)
    return "".join(sorted(set("".join(safe)) - alphabet.forbidden))


@lru_cache(maxsize=1024)
def _pattern(safe: str) -> re.Pattern[str]:
    blank = "".join(char for char in safe if not char.isalpha() and not content_of(char))
    return re.compile(rf"(?!\A[{re.escape(blank)}]*+\Z)[{re.escape(safe)}]++")


_offence = lru_cache(maxsize=65_536)(Rule.offence)
