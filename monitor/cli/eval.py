"""`lavr eval`: LAVR beside WER and CER for a model's output on a test set."""

from __future__ import annotations

import sys
from functools import partial

import click

from monitor.cli import manifests
from monitor.cli.base import command, json_option
from monitor.cli.check import load_rule, rule_option
from monitor.config import Config
from monitor.errors import InputError

_EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@command("eval")
@click.argument("files", nargs=-1, required=True)
@manifests.languages_option
@rule_option
@click.option("--as-written", is_flag=True, help="Measure WER and CER without normalising the text.")
@click.option("--worst", type=click.IntRange(0, 10_000), default=5, show_default=True, help="Examples to show.")
@click.option(
    "--compare",
    metavar="BASELINE,CANDIDATE",
    help="Compare two models or styles on the same clips. Exit 0 is a pass, 1 a fail and 3 inconclusive.",
)
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.02,
    show_default=True,
    help="The rise that a comparison must rule out to pass: 0.02 is two points.",
)
@click.option("--select", is_flag=True, help="Choose among the models or styles by the paper's rule.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the scores as CSV.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@manifests.bad_rows_option
def main(
    config: Config,
    files: tuple[str, ...],
    languages: tuple[str, ...],
    rule: str,
    as_written: bool,
    worst: int,
    compare: str | None,
    tolerance: float,
    select: bool,
    as_json: bool,
    as_csv: bool,
    as_markdown: bool,
    allow_bad_rows: bool,
) -> None:
    """Score a model's output offline: LAVR beside WER and CER.

    Rows are {"languages", "text"}, with "reference", "model", "style", "scenario" and "clip" if you have them, or a
    NeMo manifest. FILES are JSON Lines, CSV, TSV or Parquet; - is standard input. Among several files, a row with no
    model takes its file's name.
    """
    from monitor.cli import eval_output
    from monitor.offline import comparison, normalisation, selection
    from monitor.offline.evaluation import Evaluation
    from monitor.offline.pairing import Pairing
    from monitor.offline.rows import read_output_row
    from monitor.offline.scoring import score

    if as_json + as_csv + as_markdown > 1:
        raise InputError("choose one of --json, --csv and --markdown")
    judged_by = load_rule(rule, config)
    evaluation, reading = Evaluation(judged_by, worst), manifests.Reading(config)
    pairing = None if compare is None else Pairing(*_two_names(compare))
    for path in files:
        model = click.format_filename(path) if len(files) > 1 else None
        outputs = reading.rows(path, partial(read_output_row, default_tags=languages, default_model=model))
        for scored in score(outputs, judged_by, normalised=not as_written):
            evaluation.add(scored)
            if pairing:
                pairing.add(scored)
    if not reading.good:
        reading.finish(allow_bad_rows)

    report = eval_output.Report(
        rows=evaluation.results(),
        worst=evaluation.worst(),
        comparison=comparison.compare(pairing, tolerance, 0 if allow_bad_rows else reading.bad) if pairing else None,
        selection=selection.select(evaluation.rates()) if select else None,
        rule=judged_by.version,
        normalisation=normalisation.AS_WRITTEN if as_written else normalisation.STATEMENT,
        bad_rows=reading.bad,
        problems=reading.problems,
    )
    eval_output.show(report, "json" if as_json else "csv" if as_csv else "markdown" if as_markdown else "text")
    verdict = report.comparison.verdict if report.comparison else comparison.PASS
    if verdict != comparison.FAIL:
        reading.finish(allow_bad_rows)
    sys.exit(_EXIT_CODES[verdict])


def _two_names(value: str) -> tuple[str, str]:
    names = [name.strip() for name in value.split(",")]
    if len(names) != 2 or not all(names):
        raise InputError(f"--compare takes two names with a comma between them, as in old,new; got {value!r}")
    return names[0], names[1]
