"""`lavr check`: judge one text, or each row of a file."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from monitor.adherence import explain
from monitor.adherence.rule import RULES, Adjustment, Rule
from monitor.adherence.verdict import Verdict, check
from monitor.cli.base import command, json_option
from monitor.cli.output import print_json, printable
from monitor.config import Config
from monitor.errors import InputError

T = TypeVar("T")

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
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option(
    "--languages", metavar="TAGS", help="The user's languages, such as de,en; with --input, for rows without."
)
@click.option("--input", "path", metavar="FILE", help="Rows of `languages` and `text`; - is standard input.")
@rule_option
@json_option
def main(
    words: tuple[str, ...], languages: str | None, path: str | None, rule: str, as_json: bool, config: Config
) -> None:
    """Judge one text, or each row of a file.

    For one text the exit status is 1 on a violation. For a file it is 0, and there is a line for each row.
    """
    if bool(words) == (path is not None):
        raise click.UsageError("give either a TEXT or --input FILE")
    if path is not None:
        _check_file(path, languages, load_rule(rule, config), config, as_json)
    elif languages is None:
        raise click.UsageError("say which languages the text may be in, such as --languages de,en")
    else:
        _check_text(" ".join(words), languages, load_rule(rule, config), as_json)


def _check_text(text: str, languages: str, rule: Rule, as_json: bool) -> None:
    verdict = check(text, languages, rule=rule)
    if as_json:
        print_json(verdict.as_dict())
    if verdict.language is None:
        raise InputError(explain.outcome(verdict))
    if not as_json:
        click.echo(printable(explain.outcome(verdict)))
        if verdict.violation:
            click.echo(_highlight(verdict))
            click.echo("\n".join(f"  {printable(line)}" for line in explain.offenders(verdict)))
    sys.exit(1 if verdict.violation else 0)


def _highlight(verdict: Verdict) -> str:
    return "".join(
        click.style(f"[{printable(run)}]", fg="red", bold=True) if offends else printable(run)
        for offends, run in explain.runs(verdict)
    )


def _check_file(path: str, languages: str | None, rule: Rule, config: Config, as_json: bool) -> None:
    from monitor.adapters.files import read_rows
    from monitor.limits import Limits
    from monitor.records.values import as_tags, as_text

    limits = config.table("limits", Limits)
    unreadable = check("", ()).as_dict() | {"reason": "unreadable"}
    for row in read_rows(path, required=("text",) if languages else ("languages", "text"), limits=limits):
        try:
            if row.values is None:
                raise InputError(row.problem)
            text = _field(row.values, "text", as_text)
            detected = _field(row.values, "detected_language", as_tags)
            tags = _field(row.values, "languages", as_tags) or as_tags(languages)
        except InputError as problem:
            if as_json:
                print_json({**unreadable, "line": row.line, "problem": str(problem)})
            else:
                print(printable(f"{row.line}: unreadable: {problem}"))
            continue
        verdict = check(text, tags, rule=rule, detected_language=detected[0] if detected else None)
        if as_json:
            print_json({**verdict.as_dict(), "line": row.line})
        else:
            print(printable("; ".join([f"{row.line}: {explain.outcome(verdict)}", *explain.offenders(verdict)])))


def _field(values: dict[str, Any], name: str, read: Callable[[object], T]) -> T:
    try:
        return read(values.get(name))
    except InputError as error:
        raise InputError(f"the field '{name}' {error}") from None
