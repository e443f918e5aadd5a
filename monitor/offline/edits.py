"""Edit counts for each utterance, from which WER and CER are summed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import jiwer
from rapidfuzz.distance import Levenshtein


class Edits(NamedTuple):
    word_edits: int
    words: int  # in the reference
    character_edits: int
    characters: int  # in the reference, spaces included


def count_edits(references: Sequence[str], outputs: Sequence[str]) -> list[Edits]:
    """The counts behind `jiwer.wer` and `jiwer.cer`, pair by pair. Each text has single spaces between its words.

    Characters go straight to the distance that jiwer calls: the alignment it would build takes most of its time.
    """
    pairs = list(zip(references, outputs, strict=True))
    differing = [pair for pair in pairs if pair[0] != pair[1]]
    word_edits = iter(_word_edits(differing) if differing else ())
    return [
        Edits(
            0 if reference == output else next(word_edits),
            reference.count(" ") + 1 if reference else 0,
            Levenshtein.distance(reference, output),
            len(reference),
        )
        for reference, output in pairs
    ]


def _word_edits(pairs: list[tuple[str, str]]) -> list[int]:
    split = jiwer.ReduceToListOfListOfWords()
    aligned = jiwer.process_words([pair[0] for pair in pairs], [pair[1] for pair in pairs], split, split)
    return [
        sum(
            chunk.ref_end_idx - chunk.ref_start_idx or chunk.hyp_end_idx - chunk.hyp_start_idx
            for chunk in chunks
            if chunk.type != "equal"
        )
        for chunks in aligned.alignments
    ]
