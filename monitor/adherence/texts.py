"""Many texts, joined into a few long strings. These are read and freed much faster than a string for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.flags import MOST_ROWS

_PIECE_CHARACTERS = 1 << 17  # a piece's arrays stay in the processor's cache
_PIECE_TEXTS = MOST_ROWS // 4


@dataclass(frozen=True)
class Texts:
    """In a piece a space follows each text, so that none is empty."""

    length: NDArray[np.intp]
    _starts: NDArray[np.intp]  # of each text in its piece
    _pieces: list[str]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Texts:
        length = np.fromiter(map(len, texts), np.intp, len(texts))
        ends = (length + 1).cumsum()
        starts = ends - length - 1
        pieces, first = [], 0
        while first < len(texts):
            stop = min(int(ends.searchsorted(ends[first] + _PIECE_CHARACTERS)), first + _PIECE_TEXTS)
            pieces.append(" ".join([*texts[first:stop], ""]))
            starts[first:stop] -= starts[first]
            first = stop
        return cls(length, starts, pieces)

    @classmethod
    def join(cls, parts: Sequence[Texts]) -> Texts:
        """At least one part, end to end."""
        return cls(
            np.concatenate([part.length for part in parts]),
            np.concatenate([part._starts for part in parts]),
            list(chain.from_iterable(part._pieces for part in parts)),
        )

    def __len__(self) -> int:
        return len(self.length)

    def take(self, indexes: NDArray[np.intp]) -> list[str]:
        pieces, starts = self._pieces, self._starts[indexes]
        numbers = self._firsts().searchsorted(indexes, side="right") - 1
        places = zip(numbers.tolist(), starts.tolist(), (starts + self.length[indexes]).tolist(), strict=True)
        return [pieces[number][start:stop] for number, start, stop in places]

    def pieces(self) -> Iterator[tuple[slice, NDArray[np.uint32], NDArray[np.intp]]]:
        """Some texts at a time: which they are, their code points, and where each starts."""
        bounds = [*self._firsts().tolist(), len(self)]
        for piece, held in zip(self._pieces, map(slice, bounds, bounds[1:]), strict=True):
            yield held, code_points(piece), self._starts[held]

    def _firsts(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._starts == 0)


def code_points(text: str) -> NDArray[np.uint32]:
    """Lone surrogates and NUL included. The text must not be empty."""
    return np.array([text]).view(np.uint32)
