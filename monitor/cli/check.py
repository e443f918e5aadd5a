"""`lavr check`: judge one text, or each row of a file."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from monitor.adherence.rule import RULES, Adjustment, Rule
from monitor.cli.base import command, json_option

if TYPE_CHECKING:
    from monitor.config import Config

rule_option = click.option(
    "--rule",
    type=click.Choice(RULES),
    default=RULES[0],
    show_default=True,
    help="Under `literal`, only ASCII punctuation and digits are neutral.",
)


def load_rule(name: str, config: Config) -> Rule:
    """The named rule with the adjustments of the config's `[alphabets.<tag>]` tables."""
    return Rule(name, config.table("alphabets", dict[str, Adjustment]) if "alphabets" in config.tables else None)


@command("check")
@click.argument("text")
@click.option("--languages")
@rule_option
@json_option
def main(text: str, languages: str, rule: str, as_json: bool, config: Config) -> None:
    """Judge one text."""
    from monitor import check
    from monitor.cli.output import print_json

    verdict = check(text, languages, rule=load_rule(rule, config))
    print_json(verdict.as_dict())
    sys.exit(bool(verdict.violation))
