"""`lavr training-set`: fine-tuning data from a manifest."""

from __future__ import annotations

import click

from monitor.cli import manifests
from monitor.cli.base import command
from monitor.config import Config


@command("training-set")
@click.argument("manifest")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="The same seed, the same file.")
@click.option(
    "--mixture",
    metavar="SHARES",
    help="Shares by scenario. The default is no-hint=10,correct=40,distractor=35,mix=15, and with --think "
    "no-hint=10,distractor=90.",
)
@click.option("--distractor-counts", metavar="SHARES", help="Distractors in a hint. The default is 1=60,2=30,3=10.")
@click.option("--pool", metavar="TAGS", help="The languages that distractors come from. The default has 56.")
@click.option(
    "--content-parts",
    is_flag=True,
    help="Write each message as typed parts (Transformers), not as text beside `audios` (ms-swift, LLaMA-Factory).",
)
@manifests.languages_option
@manifests.style_option()
@manifests.think_option
@manifests.template_option
@manifests.no_hint_option
@manifests.bad_rows_option
def main(
    config: Config,
    manifest: str,
    seed: int,
    mixture: str | None,
    distractor_counts: str | None,
    pool: str | None,
    content_parts: bool,
    languages: tuple[str, ...],
    style: str,
    think: bool,
    template: str | None,
    no_hint_prompt: str | None,
    allow_bad_rows: bool,
) -> None:
    """Make fine-tuning data with right, wrong and missing hints.

    Prints a chat example in JSON Lines for each row {"audio", "text", "languages"}. MANIFEST is JSON Lines, CSV, TSV
    or Parquet; - is standard input.
    """
    from monitor.cli.output import print_json
    from monitor.offline import training
    from monitor.offline.hints import Wording
    from monitor.records.values import as_tags

    examples = training.Examples(
        Wording(style, think, template, no_hint_prompt),
        seed,
        mixture=training.read_mixture(mixture) if mixture else None,
        counts=training.read_counts(distractor_counts) if distractor_counts else training.DISTRACTOR_COUNTS,
        pool=as_tags(pool) or training.POOL,
        content_parts=content_parts,
    )
    reading = manifests.Reading(config)
    for example in reading.rows(manifest, lambda values, _: examples.make(values, languages)):
        print_json(example)
    reading.finish(allow_bad_rows)
