"""Read many texts with numpy, as they stand: no marker is removed and nothing is normalised."""

from __future__ import annotations

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.characters import reportable, script_name
from monitor.adherence.flags import CAUSE_FLAGS, OFFENDS, FlagTable
from monitor.adherence.rule import CAUSES
from monitor.adherence.sieve import Sieve
from monitor.adherence.tables import unicode
from monitor.adherence.texts import Texts, code_points, in_pieces

SCRIPTS = ("", *unicode().scripts.values())

_GRAVEST = np.array([bits.bit_length() for bits in range(1 << (len(CAUSES) - 1))], np.uint8)
_script_by_code = np.zeros(sys.maxunicode + 1, np.uint8)  # filled as offenders are met
_BROKEN = CAUSES.index("broken")


class Scan(NamedTuple):
    """An entry for each text."""

    flags: NDArray[np.uint16]  # of its characters, or-ed
    cause: NDArray[np.uint8]
    script: NDArray[np.uint8]
    characters: NDArray[np.uint32]

    @classmethod
    def of(cls, flags: NDArray[np.uint16]) -> Scan:
        """With no offenders yet."""
        cause, script = np.zeros((2, len(flags)), np.uint8)
        return cls(flags, cause, script, np.zeros((len(flags), 3), np.uint32))

    def replace(self, indexes: NDArray[np.intp], other: Scan) -> None:
        """Take some texts' entries from another scan."""
        self.flags[indexes], self.cause[indexes] = other.flags, other.cause
        self.script[indexes], self.characters[indexes] = other.script, other.characters


def scan(sieve: Sieve, texts: Texts, sets: NDArray[np.intp]) -> Scan:
    """Scan each text against the set of alphabets that `sets` gives for it."""
    masks, words = sieve.masks(sets), np.empty(len(texts), np.uint64)
    for piece in texts.pieces:
        words[piece.indexes] = sieve.words(piece)
    found = Scan.of(sieve.flags(words))
    left = (words & masks == 0).nonzero()[0]
    if len(left):
        found.replace(left, _find_offenders(sieve.table, texts.take(left), sets[left], texts.length[left]))
    return found


def _find_offenders(table: FlagTable, texts: list[str], sets: NDArray[np.intp], length: NDArray[np.intp]) -> Scan:
    found = Scan.of(np.zeros(len(texts), np.uint16))
    offending: list[tuple[NDArray[np.uint32], NDArray[np.uint16], NDArray[np.intp]]] = []
    for at, starts, joined, _ in in_pieces(texts, length):
        codes = code_points(joined)
        flags = table.flags(codes, sets[at], length[at] + 1)
        found.flags[at] = each = np.bitwise_or.reduceat(flags, starts)
        violating = (each >= OFFENDS).nonzero()[0]
        if len(violating):
            positions = (flags >= OFFENDS).nonzero()[0]
            counts = np.diff(positions.searchsorted(starts[violating]), append=len(positions))
            offending.append((codes.take(positions), flags.take(positions), counts))
    if offending:
        _describe(found, *map(np.concatenate, zip(*offending, strict=True)))
    return found


def _describe(found: Scan, codes: NDArray[np.uint32], flags: NDArray[np.uint16], counts: NDArray[np.intp]) -> None:
    """Fill in the violations, given all offenders in order and how many each violating text has."""
    violating = (found.flags >= OFFENDS).nonzero()[0]
    firsts = counts.cumsum() - counts
    cause = _GRAVEST.take(found.flags[violating] // OFFENDS)
    gravest = (flags & np.repeat(CAUSE_FLAGS.take(cause), counts)).astype(bool).nonzero()[0]
    found.cause[violating] = cause
    found.script[violating] = _scripts_of(codes[gravest[gravest.searchsorted(firsts)]])
    if cause.max() == _BROKEN:
        broken = flags >= CAUSE_FLAGS[_BROKEN]
        distinct, inverse = np.unique(codes[broken], return_inverse=True)
        codes[broken] = np.array([ord(reportable(chr(code))) for code in distinct.tolist()])[inverse]
    found.characters[violating] = _first_three(codes, firsts)


def _first_three(codes: NDArray[np.uint32], firsts: NDArray[np.intp]) -> NDArray[np.uint32]:
    """The first three distinct codes of each text, padded with zeros.

    With immediate repeats dropped, a text alternates between its first two codes until the third appears. So the
    third is the first code that differs from the one two places before it.
    """
    kept = np.ones(len(codes), bool)
    np.not_equal(codes[1:], codes[:-1], out=kept[1:])
    kept[firsts] = True
    positions = kept.nonzero()[0]
    runs, first = codes.take(positions), positions.searchsorted(firsts)
    third = np.append((runs[2:] != runs[:-2]).nonzero()[0], len(runs))
    places = np.stack([first, first + 1, third[third.searchsorted(first)] + 2], axis=1)
    return np.where(places < np.append(first[1:], len(runs))[:, None], runs.take(places, mode="clip"), 0)


def _scripts_of(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    for code in set(codes[_script_by_code.take(codes) == 0].tolist()):
        _script_by_code[code] = SCRIPTS.index(script_name(reportable(chr(code))))
    return _script_by_code.take(codes)
