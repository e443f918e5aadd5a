"""Edit counts for each utterance, from which WER and CER are summed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jiwer
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

_JIWER_PAIRS = 100  # in longer lists, its alignments live long enough to burden the garbage collector
_WORDS = jiwer.ReduceToListOfListOfWords()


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
    word_edits = _word_edits([_without_shared_ends(*pair) for pair in pairs if pair[0] != pair[1]])
    return [
        Edits(
            0 if reference == output else next(word_edits),
            reference.count(" ") + 1 if reference else 0,
            Levenshtein.distance(reference, output),
            len(reference),
        )
        for reference, output in pairs
    ]


def _without_shared_ends(reference: str, output: str) -> tuple[str, str]:
    """Whole words that both texts start or end with change no edit count, and need no aligning."""
    start = reference.rfind(" ", 0, Prefix.similarity(reference, output)) + 1
    reference, output = reference[start:], output[start:]
    end = reference.find(" ", len(reference) - Postfix.similarity(reference, output))
    return (reference, output) if end < 0 else (reference[:end], output[: end - len(reference)])


def _word_edits(pairs: list[tuple[str, str]]) -> Iterator[int]:
    for start in range(0, len(pairs), _JIWER_PAIRS):
        references, outputs = map(list, zip(*pairs[start : start + _JIWER_PAIRS], strict=True))
        for chunks in jiwer.process_words(references, outputs, _WORDS, _WORDS).alignments:
            edits = 0
            for chunk in chunks:
                if chunk.type != "equal":
                    edits += chunk.ref_end_idx - chunk.ref_start_idx or chunk.hyp_end_idx - chunk.hyp_start_idx
            yield edits
