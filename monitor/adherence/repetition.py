"""Decoder loops: a phrase four or more times running."""

from __future__ import annotations

import re
import string

TIMES = 4
SHORTEST_PHRASE, LONGEST_PHRASE = 2, 500  # characters, with the space that follows

GAPS = string.whitespace + string.punctuation + "\u00a0\u200b\u202f\u3000¡¿«»‐–—‘’‚“”„…،؛؟۔।॥、。「」！，：；？"

_GAP = re.compile(f"[{re.escape(GAPS)}]+")
_SAME_CHARACTER = re.compile(r"(.)(?=" + r"\1" * (TIMES - 1) + ")")


def repeats(text: str) -> bool:
    """Whether a text loops, ignoring case and punctuation. It needs no spaces, and takes O(n log n) time.

    Where a phrase of p characters loops, every p-th character of the text is the same four times running, so only
    those places are compared in full.
    """
    plain = _GAP.sub(" ", f" {text.lower()} ")
    for period in range(SHORTEST_PHRASE, min(len(plain) // TIMES, LONGEST_PHRASE) + 1):
        every_pth = plain[::period]
        found = _SAME_CHARACTER.search(every_pth)
        while found:
            if _loops_through(plain, found.start() * period, period):
                return True
            found = _SAME_CHARACTER.search(every_pth, found.end())
    return False


def _loops_through(text: str, position: int, period: int) -> bool:
    """Whether a loop's first phrase covers `position`."""
    if text[position : position + period] != text[position + period : position + 2 * period]:
        return False
    start = position
    while start > max(position - period, 0) and text[start - 1] == text[start - 1 + period]:
        start -= 1
    return text.startswith(text[start : start + period] * TIMES, start)
