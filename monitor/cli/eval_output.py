"""An evaluation as text, Markdown, CSV or JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import click

from monitor.cli import eval_tables
from monitor.cli.csv_output import print_csv
from monitor.cli.eval_tables import Table
from monitor.cli.output import print_json, print_table, printable
from monitor.offline.comparison import Comparison
from monitor.offline.evaluation import Example, Result
from monitor.offline.selection import Selection

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$@#]|:(?=//)|(?<=www)\.")


@dataclass(frozen=True)
class Report:
    """All that `lavr eval` found, in the shape of its JSON."""

    rows: list[Result]
    worst: list[Example]
    comparison: Comparison | None
    selection: Selection | None
    rule: str
    normalisation: str
    bad_rows: int
    problems: list[dict[str, object]]


def show(report: Report, form: str) -> None:
    if form == "json":
        print_json(report)
    elif form == "csv":
        records = [dict(_flattened(row)) for row in report.rows]
        print_csv(list(records[0]), (list(record.values()) for record in records))
        for conclusion in _conclusions(report):
            click.echo(printable(conclusion), err=True)
    else:
        for index, block in enumerate(_blocks(report)):
            if index:
                print()
            (_print_markdown if form == "markdown" else _print_text)(block)


def _blocks(report: Report) -> Iterator[Table | str]:
    for title, switched in (("Single language", False), ("Code-switched", True)):
        if rows := [row for row in report.rows if (len(row.languages) > 1) == switched]:
            yield eval_tables.scores(f"{title}: rates in %, with 95% intervals", rows)
    if report.worst:
        yield eval_tables.examples(report.worst)
    yield f"LAVR is under the rule {report.rule}, with empty output in its denominator."
    if any(row.references for row in report.rows):
        yield f"Text for WER and CER: {report.normalisation}."
    if report.bad_rows:
        yield f"Bad rows left out: {report.bad_rows:,}."
    if report.comparison:
        yield eval_tables.changes(report.comparison)
    if report.selection:
        yield eval_tables.ranking(report.selection)
    yield from _conclusions(report)


def _conclusions(report: Report) -> Iterator[str]:
    if selection := report.selection:
        if selection.left_out:
            yield f"Left out of the selection, as not every candidate has them: {', '.join(selection.left_out)}."
        yield f"Selected {selection.selected}: {selection.reason}."
    if comparison := report.comparison:
        yield f"{comparison.verdict.upper()}: {comparison.reason}."


def _flattened(row: Result) -> Iterator[tuple[str, object]]:
    for name, value in asdict(row).items():
        if name.endswith("_interval"):
            measure = name.removesuffix("_interval")
            yield from zip((f"{measure}_low", f"{measure}_high"), value or (None, None), strict=True)
        else:
            yield name, ",".join(value) if name == "languages" else value


def _print_text(block: Table | str) -> None:
    if isinstance(block, str):
        print(printable(block))
    else:
        print(printable(block.title))
        print_table([printable(header) for header in block.headers], block.rows)


def _print_markdown(block: Table | str) -> None:
    if isinstance(block, str):
        print(_escaped(block))
        return
    print(f"### {_escaped(block.title)}\n")
    for cells in (block.headers, ["---"] * len(block.headers), *block.rows):
        print(_markdown_row(cells))


def _markdown_row(cells: Sequence[object]) -> str:
    return f"| {' | '.join('-' if cell is None else _escaped(str(cell)) for cell in cells)} |"


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))
