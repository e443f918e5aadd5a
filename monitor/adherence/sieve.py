"""Clear most texts with one look-up a character: those that a single one of their alphabets allows in full.

Each code point has a word of bits, and a text's word is the AND of its characters'. From the lowest bit: the flags
below OFFENDS, inverted; whether the word has been worked out; and for each alphabet, whether it allows the character.
"""

from __future__ import annotations

import sys

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.alphabets import Alphabet
from monitor.adherence.flags import OFFENDS, FlagTable
from monitor.adherence.texts import Piece, code_points

_HARMLESS = OFFENDS - 1
_KNOWN = OFFENDS
_ALPHABET_BITS = np.uint64(1) << np.arange(_KNOWN.bit_length(), 64, dtype=np.uint64)
_LEARNED_AT_ONCE = 8192  # code points, which bounds the memory that it takes


class Sieve:
    """The first alphabets that it meets get the bits. It clears no text of the others."""

    def __init__(self, table: FlagTable) -> None:
        self.table = table
        self._words = np.zeros(sys.maxunicode + 1, np.uint64)
        self._pairs: NDArray[np.uint64] | None = None  # the word of any two Latin-1 characters
        self._learned: list[int] = []  # the code points that have a word
        self._alphabets: dict[Alphabet, int] = {}  # those with a bit, and its value
        self._alone: list[int] = []  # the set that holds each of them and no other
        self._masks = np.zeros(0, np.uint64)  # by set: the bits of its alphabets, and _KNOWN

    def masks(self, sets: NDArray[np.intp]) -> NDArray[np.uint64]:
        """The bits that would clear a text of each set. Ask before `words`, since it may give out new bits."""
        if len(self._masks) < len(self.table.sets):
            self._masks = np.pad(self._masks, (0, len(self.table.sets)))
        masks = self._masks.take(sets)
        if not masks.all():
            bits_before = len(self._alphabets)
            for new in dict.fromkeys(sets[masks == 0].tolist()):
                self._masks[new] = _KNOWN + sum(map(self._bit, self.table.sets[new]))
            if len(self._alphabets) > bits_before:
                self._words[self._learned] = 0
                self._learned, self._pairs = [], None
            masks = self._masks.take(sets)
        return masks & ~np.uint64(_KNOWN)

    def words(self, piece: Piece) -> NDArray[np.uint64]:
        """The word of each text."""
        if piece.narrow:
            return self._words_by_pairs(piece)
        codes = code_points(piece.joined)
        while True:
            each = self._words.take(codes, mode="wrap")
            words: NDArray[np.uint64] = np.bitwise_and.reduceat(each, piece.starts)
            if (words & _KNOWN).all():
                return words
            self._learn(np.unique(codes[each == 0])[:_LEARNED_AT_ONCE])

    @staticmethod
    def flags(words: NDArray[np.uint64]) -> NDArray[np.uint16]:
        """The flags of texts that are cleared."""
        return (~words & _HARMLESS).astype(np.uint16)

    def _words_by_pairs(self, piece: Piece) -> NDArray[np.uint64]:
        """With half the look-ups. A pair across two texts takes only the space from the first."""
        if self._pairs is None:
            self._learn(np.arange(256, dtype=np.uint32))
            self._pairs = np.bitwise_and.outer(self._words[:256], self._words[:256]).ravel()
        pairs = np.frombuffer(piece.joined.encode("latin-1"), np.uint16, len(piece.joined) // 2)
        return np.bitwise_and.reduceat(self._pairs.take(pairs, mode="wrap"), piece.starts // 2)

    def _bit(self, alphabet: Alphabet) -> int:
        if alphabet not in self._alphabets and len(self._alphabets) < len(_ALPHABET_BITS):
            self._alphabets[alphabet] = int(_ALPHABET_BITS[len(self._alphabets)])
            self._alone.append(self.table.set_id([alphabet]))
        return self._alphabets.get(alphabet, 0)

    def _learn(self, codes: NDArray[np.uint32]) -> None:
        count = len(self._alone)
        flags = self.table.flags(np.tile(codes, count), np.array(self._alone), np.full(count, len(codes)))
        flags = flags.reshape(count, -1)
        self._words[codes] = _ALPHABET_BITS[:count] @ (flags < OFFENDS) | _KNOWN | ~flags[0] & _HARMLESS
        self._learned += codes.tolist()
