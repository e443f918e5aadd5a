"""Repetition in many texts: numpy picks out the few that may loop, and `repeats` decides."""

from __future__ import annotations

import sys

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.repetition import GAPS, LONGEST_PHRASE, TIMES, repeats
from monitor.adherence.texts import code_points

_WORTH_FILTERING = range(2_000, 100_000)  # characters: fewer do not repay its time, and more its memory
_PROBES = np.arange(1, 10)[:, None] * 2 / 9  # in periods: spread out, so that no one recurring word matches them all
_IS_GAP = np.zeros(sys.maxunicode + 1, bool)
_IS_GAP[code_points(GAPS)] = True


def looping(transcripts: list[str]) -> NDArray[np.bool_]:
    """`repeats` for each transcript."""
    filtered = sum(map(len, transcripts)) in _WORTH_FILTERING
    suspects = _suspects([text.lower() for text in transcripts]) if filtered else range(len(transcripts))
    loops = np.zeros(len(transcripts), bool)
    loops[[index for index in suspects if repeats(transcripts[index])]] = True
    return loops


def _suspects(texts: list[str]) -> list[int]:
    """The texts in which, without gaps, every p-th character is the same four times and a few between recur too."""
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    codes = code_points("".join(texts))
    positions = (~_IS_GAP.take(codes)).nonzero()[0]
    plain = codes.take(positions)
    periods = np.arange(1, max(min(lengths.max() // TIMES, LONGEST_PHRASE), 1) + 1)
    rows = [plain[::period] for period in periods.tolist()]
    ends = np.cumsum(list(map(len, rows)))
    hits = _four_running(np.concatenate(rows))
    row = ends.searchsorted(hits, side="right")
    within = hits + TIMES <= ends[row]  # not across two rows
    hits, row = hits[within], row[within]
    period = periods[row]
    starts = (hits - np.append(0, ends)[row]) * period
    probes = starts + (_PROBES * period).astype(np.intp)
    likely = starts[(plain[probes] == plain[probes + period]).all(axis=0)]
    return sorted(set(lengths.cumsum().searchsorted(positions[likely], side="right").tolist()))


def _four_running(codes: NDArray[np.uint32]) -> NDArray[np.intp]:
    same = codes[1:] == codes[:-1]
    return np.flatnonzero(same[:-2] & same[1:-1] & same[2:])
