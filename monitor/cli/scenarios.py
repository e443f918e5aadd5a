"""`lavr scenarios`: a test manifest under the four hint scenarios."""

from __future__ import annotations

import click

from monitor.cli import manifests
from monitor.cli.base import command
from monitor.config import Config


@command("scenarios")
@click.argument("manifest")
@manifests.languages_option
@manifests.style_option(multiple=True)
@manifests.think_option
@manifests.template_option
@manifests.no_hint_option
@click.option("--distractor", metavar="SPOKEN=OTHER", multiple=True, help="A language's distractor, such as de=nl.")
@manifests.bad_rows_option
def main(
    config: Config,
    manifest: str,
    languages: tuple[str, ...],
    style: tuple[str, ...],
    think: bool,
    template: str | None,
    no_hint_prompt: str | None,
    distractor: tuple[str, ...],
    allow_bad_rows: bool,
) -> None:
    """Expand a test manifest into the four hint scenarios.

    Prints JSON Lines. Run each row's `prompt` through a model, add its output as `text`, and give the result to
    `lavr eval`. MANIFEST is JSON Lines, CSV, TSV or Parquet; - is standard input.
    """
    from monitor.cli.output import print_json
    from monitor.offline.hints import Wording
    from monitor.offline.scenarios import expand, read_distractors

    styles = dict.fromkeys(style if template is None else style[:1])
    wordings = [Wording(each, think, template, no_hint_prompt) for each in styles]
    distractors = read_distractors(pair for value in distractor for pair in value.split(","))
    reading = manifests.Reading(config)
    for rows in reading.rows(manifest, lambda values, line: expand(values, line, wordings, distractors, languages)):
        for row in rows:
            print_json(row)
    reading.finish(allow_bad_rows)
