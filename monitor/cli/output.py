"""Printing for people and for programs. Users' text is never read as markup or as terminal control."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

import orjson

_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000))}


def printable(text: str) -> str:
    """`text` with control characters and lone surrogates written as escapes."""
    return text.translate(_CONTROLS)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[str] = ()) -> None:
    """Print aligned columns, never cut short. `right` names the columns that hold figures."""
    from rich.cells import cell_len

    lines = [list(headers), *(["-" if cell is None else printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["─" * width for width in widths])
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = zip(headers, line, gaps, strict=True)
        print("  ".join(gap + cell if header in right else cell + gap for header, cell, gap in cells).rstrip())


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int], None]]:
    """Show a running count on standard error, if that is a terminal. Yields the function that adds to it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), f"{{task.completed:,.0f}} {unit}", TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(unit, total=None)
        yield lambda count: bar.advance(task, count)
