"""The tables of an evaluation, as cells for a person to read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from monitor.offline.comparison import Comparison
from monitor.offline.evaluation import Example, Result
from monitor.offline.groups import candidate_name, scenario_order
from monitor.offline.pairing import LAVR
from monitor.offline.selection import Selection
from monitor.offline.statistics import Interval

_TEXT_WIDTH = 40
_OFFENDERS_SHOWN = 5


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]


def scores(title: str, results: list[Result]) -> Table:
    """As in the paper: a column for each scenario, and a few lines for each language and model."""
    scenarios = sorted({result.scenario for result in results}, key=scenario_order)
    rows: list[list[str | None]] = []
    for label, members in groupby(results, key=_label):
        columns = {result.scenario: _measures(result) for result in members}
        labels = label
        for measure in next(iter(columns.values())):
            cells = [columns.get(scenario, {}).get(measure) for scenario in scenarios]
            if any(cells):
                rows.append([*labels, measure, *cells])
                labels = ("", "")
    unnamed = "all" if len(scenarios) == 1 else "no scenario"
    return Table(title, ["language", "model", "measure", *(scenario or unnamed for scenario in scenarios)], rows)


def _label(row: Result | Example) -> tuple[str, str | None]:
    return "+".join(row.languages), candidate_name(row.model, row.style) or None


def _measures(result: Result) -> dict[str, str | None]:
    errors = [("WER", _percent(result.wer, result.wer_interval)), ("CER", _percent(result.cer, result.cer_interval))]
    declared = f"{_percent(result.declared_accuracy)} of {result.declared:,}"
    return {
        "LAVR": _percent(result.lavr, result.lavr_interval),
        **dict(reversed(errors) if result.metric == "cer" else errors),
        "reference LAVR": _percent(result.reference_lavr),
        "declared right": declared if result.declared else None,
        "utterances": f"{result.utterances:,}",
        "empty": f"{result.empty:,}" if result.empty else None,
        "no reference": f"{result.utterances - result.references:,}"
        if 0 < result.references < result.utterances
        else None,
    }


def examples(worst: list[Example]) -> Table:
    rows = [
        (
            example.line,
            *_label(example),
            example.scenario,
            " ".join(example.characters[:_OFFENDERS_SHOWN]) or None,
            _shortened(example.text),
            example.reference and _shortened(example.reference),
        )
        for example in worst
    ]
    return Table("Worst examples", ["line", "language", "model", "scenario", "offenders", "output", "reference"], rows)


def changes(comparison: Comparison) -> Table:
    """Every measure over all pairs; within a language and scenario, LAVR and whatever else regressed."""
    rows = [
        (
            change.language or "all",
            change.scenario if change.language else "all",
            change.measure if change.measure == "empty" else change.measure.upper(),
            f"{change.clips:,}",
            _percent(change.baseline),
            _percent(change.candidate),
            _percent(change.difference, change.interval, sign="+"),
            f"{change.worse:,}/{change.better:,}",
            f"{change.p_value:.2g}",
            "regressed" if change.regressed else "",
        )
        for change in comparison.changes
        if change.language is None or change.measure == LAVR or change.regressed
    ]
    headers = ["language", "scenario", "measure", "clips", "baseline", "candidate", "change", "worse/better", "p", ""]
    return Table(f"{comparison.candidate} against {comparison.baseline} on the same clips, in %", headers, rows)


def ranking(selection: Selection) -> Table:
    rows = [(each.name or None, f"{100 * each.lavr:.2f}", f"{100 * each.gap:.2f}") for each in selection.ranking]
    return Table("Selection, in %", ["candidate", "mean LAVR (or empty)", "gap from correct to distractor"], rows)


def _percent(rate: float | None, interval: Interval | None = None, sign: str = "") -> str | None:
    if rate is None:
        return None
    figure = "<0.1" if 0 < rate < 0.0005 and not sign else f"{100 * rate:{sign}.1f}"
    return f"{figure} ({100 * interval[0]:{sign}.1f} to {100 * interval[1]:{sign}.1f})" if interval else figure


def _shortened(text: str) -> str:
    text = text.strip()
    return text if len(text) <= _TEXT_WIDTH else f"{text[: _TEXT_WIDTH - 1]}…"
