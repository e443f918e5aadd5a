"""Score each of a model's outputs: the monitor's verdict, and the edits against its reference."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from monitor.adherence.batch import Judge
from monitor.adherence.markers import read_output
from monitor.adherence.rule import Rule
from monitor.adherence.tags import counted_as
from monitor.offline.edits import Edits, count_edits
from monitor.offline.languages import spoken_as
from monitor.offline.normalisation import normalise, respace
from monitor.offline.rows import Output
from monitor.records.batches import Tags

_BATCH_ROWS = 2_000
_BATCH_CHARACTERS = 500_000


class Score(NamedTuple):
    output: Output
    violation: bool  # empty output is none
    empty: bool
    declared_right: bool | None  # None if the output declares no language
    reference_violation: bool
    edits: Edits | None  # None without a reference


def score(outputs: Iterable[Output], rule: Rule, normalised: bool = True) -> Iterator[Score]:
    """A score for each output, in order. Only one batch is held at a time."""
    judge = Judge(rule)
    for batch in _batches(outputs):
        yield from _score_batch(batch, judge, normalised)


def _batches(outputs: Iterable[Output]) -> Iterator[list[Output]]:
    batch, characters = [], 0
    for output in outputs:
        batch.append(output)
        characters += len(output.text) + len(output.reference or "")
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _score_batch(batch: list[Output], judge: Judge, normalised: bool) -> Iterator[Score]:
    profiles = np.array([judge.profile(output.tags) for output in batch])
    verdicts = judge([output.text for output in batch], profiles)
    floor = judge([output.reference or "" for output in batch], profiles)

    declared_right, references, transcripts = [], [], []
    for output in batch:
        written = read_output(output.text)
        declared_right.append(_same_languages(written.declared, output.languages) if written.declared else None)
        if output.reference is not None:
            reference, language = read_output(output.reference).transcript, output.languages[0]
            references.append(normalise(reference, language) if normalised else respace(reference))
            transcripts.append(normalise(written.transcript, language) if normalised else respace(written.transcript))
    counted = iter(count_edits(references, transcripts))
    edits = [None if output.reference is None else next(counted) for output in batch]

    flags = verdicts.violation.tolist(), (~verdicts.scored).tolist(), declared_right, floor.violation.tolist()
    return map(Score._make, zip(batch, *flags, edits, strict=True))


@lru_cache(maxsize=1024)
def _same_languages(declared: Tags, spoken: Tags) -> bool:
    """Whether the output named all that was spoken and nothing else, in any order."""
    return {spoken_as(counted_as(tag) or "") for tag in declared} == set(map(spoken_as, spoken))
