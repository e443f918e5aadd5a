"""Many texts, joined into a few long strings. These are read and freed much faster than a string for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.flags import MOST_ROWS

_PIECE_CHARACTERS = 1 << 17  # a piece's arrays stay in the processor's cache
_PIECE_TEXTS = MOST_ROWS // 16
_WORTH_SORTING = 200  # characters in the mean text


class Piece(NamedTuple):
    """Some texts in one string. A space follows each, so that none is empty."""

    indexes: NDArray[np.intp]
    starts: NDArray[np.intp]
    joined: str
    narrow: bool = False  # whether all is Latin-1, and no text is empty


@dataclass(frozen=True)
class Texts:
    length: NDArray[np.intp]
    pieces: list[Piece]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Texts:
        """Long texts that Python holds in one byte a character get pieces of their own."""
        length = np.fromiter(map(len, texts), np.intp, len(texts))
        if length.sum() <= _WORTH_SORTING * len(texts):
            return cls(length, list(in_pieces(texts, length)))
        narrow = np.fromiter(map(str.__sizeof__, texts), np.intp, len(texts)) < 2 * length
        pieces = []
        for kind in (False, True):
            at = np.flatnonzero(narrow == kind)
            chosen = in_pieces([texts[index] for index in at.tolist()], length[at])
            pieces += [Piece(at[piece.indexes], piece.starts, piece.joined, kind) for piece in chosen]
        return cls(length, pieces)

    @classmethod
    def join(cls, parts: Sequence[Texts]) -> Texts:
        """At least one part, end to end."""
        pieces, before = [], 0
        for part in parts:
            pieces += [piece._replace(indexes=piece.indexes + before) for piece in part.pieces]
            before += len(part)
        return cls(np.concatenate([part.length for part in parts]), pieces)

    def __len__(self) -> int:
        return len(self.length)

    def take(self, indexes: NDArray[np.intp]) -> list[str]:
        joined = [piece.joined for piece in self.pieces]
        numbers, starts = self._places[:, indexes]
        places = zip(numbers.tolist(), starts.tolist(), (starts + self.length[indexes]).tolist(), strict=True)
        return [joined[number][start:stop] for number, start, stop in places]

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        """Each text's piece, and its start there."""
        numbers, starts = places = np.empty((2, len(self)), np.intp)
        for number, piece in enumerate(self.pieces):
            numbers[piece.indexes], starts[piece.indexes] = number, piece.starts
        return places


def in_pieces(texts: Sequence[str], length: NDArray[np.intp]) -> Iterator[Piece]:
    """In the order given."""
    ends = (length + 1).cumsum()
    starts = ends - length - 1
    first = 0
    while first < len(texts):
        stop = min(int(ends.searchsorted(ends[first] + _PIECE_CHARACTERS)), first + _PIECE_TEXTS)
        yield Piece(np.arange(first, stop), starts[first:stop] - starts[first], " ".join([*texts[first:stop], ""]))
        first = stop


def code_points(text: str) -> NDArray[np.uint32]:
    """Lone surrogates and NUL included. The text must not be empty."""
    return np.array([text]).view(np.uint32)
