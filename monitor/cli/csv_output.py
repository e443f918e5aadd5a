"""CSV that is safe to open in a spreadsheet: a cell that looks like a formula stays text."""

from __future__ import annotations

import csv
import sys
from collections.abc import Iterable, Sequence

from monitor.cli.output import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheet_safe(cell: object) -> object:
    """Text with its controls escaped, after an apostrophe if it would run as a formula. Numbers stay as they are."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def print_csv(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a header and rows as they come. None is an empty cell."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(spreadsheet_safe, headers))
    writer.writerows(map(spreadsheet_safe, row) for row in rows)
