"""LAVR beside WER and CER for each language, model and scenario. Memory grows with the groups, not the rows."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field

from monitor.adherence.rule import Rule
from monitor.adherence.verdict import check
from monitor.errors import InputError
from monitor.offline.groups import Group, group_of
from monitor.offline.languages import headline_metric
from monitor.offline.scoring import Score
from monitor.offline.selection import Rates
from monitor.offline.statistics import Interval, Ratio, wilson
from monitor.records.batches import Tags

MOST_GROUPS = 20_000


@dataclass(frozen=True)
class Result:
    """One group's figures. Rates are fractions, and None where nothing was measured."""

    language: str
    languages: Tags
    model: str | None
    style: str | None
    scenario: str | None
    utterances: int
    violations: int
    lavr: float
    lavr_interval: Interval
    empty: int
    references: int
    reference_lavr: float | None
    metric: str  # `wer` or `cer`: the one to read first
    wer: float | None
    wer_interval: Interval | None
    cer: float | None
    cer_interval: Interval | None
    declared: int
    declared_accuracy: float | None


@dataclass(frozen=True)
class Example:
    line: int
    clip: str | None
    languages: Tags
    model: str | None
    style: str | None
    scenario: str | None
    violation: bool
    characters: tuple[str, ...]
    text: str
    reference: str | None


@dataclass(slots=True)
class _Tally:
    utterances: int = 0
    violations: int = 0
    empty: int = 0
    reference_violations: int = 0
    declared: int = 0
    declared_right: int = 0
    words: Ratio = field(default_factory=Ratio)
    characters: Ratio = field(default_factory=Ratio)


class Evaluation:
    """Running totals of scores, and the `examples` worst of them."""

    def __init__(self, rule: Rule, examples: int = 0) -> None:
        self._rule = rule
        self._examples = examples
        self._tallies: dict[Group, _Tally] = {}
        self._worst: list[tuple[bool, int, int, Score]] = []  # a heap with the mildest on top
        self._seen = 0

    def add(self, score: Score) -> None:
        output, violation, empty, declared_right, reference_violation, edits = score
        group = group_of(output)
        tally = self._tallies.get(group) or self._open(group)
        tally.utterances += 1
        tally.violations += violation
        tally.empty += empty
        if declared_right is not None:
            tally.declared += 1
            tally.declared_right += declared_right
        if edits:
            tally.reference_violations += reference_violation
            tally.words.add(edits.word_edits, edits.words)
            tally.characters.add(edits.character_edits, edits.characters)
        damage = edits.character_edits if edits else violation * len(output.text)
        if self._examples and (violation or damage):
            self._seen += 1
            keep = heapq.heappush if len(self._worst) < self._examples else heapq.heappushpop
            keep(self._worst, (violation, damage, -self._seen, score))

    def results(self) -> list[Result]:
        return [_result(group, self._tallies[group]) for group in sorted(self._tallies, key=Group.order)]

    def worst(self) -> list[Example]:
        """Violations first, and then by character edits."""
        return [self._example(entry[-1]) for entry in sorted(self._worst, reverse=True)]

    def rates(self) -> dict[str, Rates]:
        """Each candidate's LAVR for the selection rule. Empty output counts against it, or silence would win."""
        rates: dict[str, dict[tuple[str, str | None], float]] = {}
        for group, tally in self._tallies.items():
            rate = (tally.violations + tally.empty) / tally.utterances
            rates.setdefault(group.candidate, {})[group.test_set, group.scenario] = rate
        return dict(rates)

    def _open(self, group: Group) -> _Tally:
        if len(self._tallies) == MOST_GROUPS:
            raise InputError(f"the rows have more than {MOST_GROUPS:,} combinations of languages, model and scenario")
        return self._tallies.setdefault(group, _Tally())

    def _example(self, score: Score) -> Example:
        output = score.output
        offenders = check(output.text, output.tags, rule=self._rule).characters
        where = output.line, output.clip, *group_of(output)
        return Example(*where, score.violation, offenders, output.text, output.reference)


def _result(group: Group, tally: _Tally) -> Result:
    references = tally.words.items
    return Result(
        group.languages[0],
        *group,
        utterances=tally.utterances,
        violations=tally.violations,
        lavr=tally.violations / tally.utterances,
        lavr_interval=wilson(tally.violations, tally.utterances),
        empty=tally.empty,
        references=references,
        reference_lavr=tally.reference_violations / references if references else None,
        metric=headline_metric(group.languages),
        wer=tally.words.value,
        wer_interval=tally.words.interval(lowest=0.0),
        cer=tally.characters.value,
        cer_interval=tally.characters.interval(lowest=0.0),
        declared=tally.declared,
        declared_accuracy=tally.declared_right / tally.declared if tally.declared else None,
    )
