"""Match the rows of two models clip by clip. Memory grows with the number of pairs, but holds no output."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from monitor.errors import InputError
from monitor.offline.edits import Edits
from monitor.offline.groups import Group, group_of
from monitor.offline.languages import headline_metric
from monitor.offline.scoring import Score

MEASURES = LAVR, EMPTY, WER, CER = ("lavr", "empty", "wer", "cer")

Counts = tuple[int, ...]  # one for each measure

_NO_EDITS = Edits(0, 0, 0, 0)
_NAMES_SHOWN = 10


class Pair(NamedTuple):
    clip: object
    sizes: Counts
    baseline: Counts
    candidate: Counts


class _Run(NamedTuple):
    sizes: Counts
    counts: Counts


class _Clip(NamedTuple):
    """A clip by its name or, where rows have none, by its reference."""

    name: str | None
    reference: int | None  # a hash


class Pairing:
    """Collects the scores of a baseline and a candidate, each named by its model, its style or `model/style`.

    Rows pair when clip, languages and scenario agree, and so does the model or the style where it is not named.
    """

    def __init__(self, baseline: str, candidate: str) -> None:
        if baseline == candidate:
            raise InputError(f"a comparison needs two different models; both are {baseline!r}")
        self.names = baseline, candidate
        self._found: set[str] = set()
        self._runs: list[defaultdict[tuple[Group, _Clip], list[_Run]]] = [defaultdict(list), defaultdict(list)]

    def add(self, score: Score) -> None:
        output, group = score.output, group_of(score.output)
        self._found.add(group.candidate)
        for name, runs in zip(self.names, self._runs, strict=True):
            if unnamed := _without(name, group):
                if output.clip is None and output.reference is None:
                    raise InputError(f"line {output.line} has no clip, audio or reference to pair it by")
                clip = _Clip(output.clip, None if output.clip else hash(output.reference))
                runs[unnamed, clip].append(_run(score))
                return

    @property
    def unpaired(self) -> int:
        before, after = self._runs
        return sum(abs(len(before.get(key, ())) - len(after.get(key, ()))) for key in before.keys() | after.keys())

    def pairs(self) -> dict[Group, list[Pair]]:
        """The pairs of each language and scenario. Raises InputError if there are none."""
        for name, runs in zip(self.names, self._runs, strict=True):
            if not runs:
                found = ", ".join(sorted(filter(None, self._found))[:_NAMES_SHOWN]) or "none"
                raise InputError(f"no row has the model or style {name!r}; the rows have: {found}")
        parts = defaultdict(list)
        for (group, clip), runs_before in self._runs[0].items():
            part = Group(group.languages, None, None, group.scenario)
            for nth, (before, after) in enumerate(zip(runs_before, self._runs[1].get((group, clip), ()), strict=False)):
                if before.sizes != after.sizes:
                    raise InputError(f"the two models have different references for the clip {clip.name!r}")
                identity = group.languages, clip.name or (clip.reference, nth)
                parts[part].append(Pair(identity, before.sizes, before.counts, after.counts))
        if not parts:
            raise InputError(f"{' and '.join(self.names)} share no clip with the same languages, style and scenario")
        return parts


def _without(name: str, group: Group) -> Group | None:
    """The group without the part that `name` names. None if it names another."""
    if name == group.model:
        return group._replace(model=None)
    if name == group.style:
        return group._replace(style=None)
    return group._replace(model=None, style=None) if name == group.candidate else None


def _run(score: Score) -> _Run:
    """Each language has one error rate here: the one that is read first."""
    edits = score.edits or _NO_EDITS
    if headline_metric(score.output.languages) == CER:
        return _Run((1, 1, 0, edits.characters), (score.violation, score.empty, 0, edits.character_edits))
    return _Run((1, 1, edits.words, 0), (score.violation, score.empty, edits.word_edits, 0))
