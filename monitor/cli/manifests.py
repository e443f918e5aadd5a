"""What the offline commands share: their prompt options, and reading rows with every bad one reported."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import click

from monitor.config import Config
from monitor.errors import InputError

if TYPE_CHECKING:
    from monitor.offline.rows import Values

T = TypeVar("T")

_PROBLEMS_KEPT = 100
_PROGRESS_ROWS = 1_000


def style_option(multiple: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--style",
        type=click.Choice(["P1", "P2", "P3"], case_sensitive=False),
        metavar="P1|P2|P3",
        multiple=multiple,
        default=["P3"] if multiple else "P3",
        help="P1 orders a transcript in the languages, P2 says that the speaker knows them, and P3 (the default) "
        f"that the audio may mix them with others.{' Repeat it to try several.' if multiple else ''}",
    )


def _known_tags(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    from monitor.offline.languages import known_languages
    from monitor.records.values import as_tags

    tags = as_tags(value)
    known_languages(tags)
    return tags


think_option = click.option("--think", is_flag=True, help="Chain of thought: the model names the languages first.")
template_option = click.option("--template", help="Your own wording, with {languages} where the names go.")
no_hint_option = click.option("--no-hint-prompt", metavar="TEXT", help="Your own wording of the prompt with no hint.")
languages_option = click.option(
    "--languages", metavar="TAGS", callback=_known_tags, help="The languages of rows that name none."
)
bad_rows_option = click.option(
    "--allow-bad-rows", is_flag=True, help="Report bad rows, but do not exit 2 because of them."
)


class Reading:
    """Reads files row by row. A bad row is reported on standard error with its line, and the others go on."""

    def __init__(self, config: Config) -> None:
        from monitor.limits import Limits

        self._limits = config.table("limits", Limits)
        self.good = 0
        self.bad = 0
        self.problems: list[dict[str, object]] = []  # the first few

    def rows(self, path: str, read: Callable[[Values, int], T]) -> Iterator[T]:
        """What `read` makes of each row's values and line. It raises InputError for a bad row."""
        from monitor.adapters.files import read_rows
        from monitor.cli.output import progress

        before = self.good + self.bad
        with progress("rows") as advance:
            for row in read_rows(path, limits=self._limits):
                try:
                    if row.values is None:
                        raise InputError(row.problem)
                    result = read(row.values, row.line)
                except InputError as error:
                    self._report(path, row.line, str(error))
                    continue
                self.good += 1
                if self.good % _PROGRESS_ROWS == 0:
                    advance(_PROGRESS_ROWS)
                yield result
        if self.good + self.bad == before:
            raise InputError(f"{_name(path)} holds no rows")

    def finish(self, allow_bad_rows: bool) -> None:
        """Raise InputError if rows were left out. Call it once the others' results are printed."""
        if self.bad and not (allow_bad_rows and self.good):
            advice = "; fix them, or accept that with --allow-bad-rows" if self.good else ""
            raise InputError(f"{self.bad:,} of {self.good + self.bad:,} rows are bad and were left out{advice}")

    def _report(self, path: str, line: int, problem: str) -> None:
        from monitor.cli.output import printable

        self.bad += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append({"file": _name(path), "line": line, "problem": problem})
        click.echo(printable(f"lavr: {_name(path)}, line {line}: {problem}"), err=True)


def _name(path: str) -> str:
    return "standard input" if path == "-" else click.format_filename(path)
