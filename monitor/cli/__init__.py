"""The `lavr` command. Each module here holds one command and imports what it needs only when it runs."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

import click

from monitor.errors import InputError, UnavailableError

COMMANDS = (
    "demo",
    "run",
    "replay",
    "report",
    "alerts",
    "gate",
    "serve",
    "sql",
    "offenders",
    "doctor",
    "migrate",
    "check",
    "eval",
    "hint",
    "scenarios",
    "training-set",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").main
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="lavr-monitor")
def lavr() -> None:
    """Watch speech recognition output for languages that nobody spoke."""


class _WithoutPandas:
    """Nothing here uses pandas, but pyarrow imports it if it can, which takes half a second and 50 MB."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def main() -> NoReturn:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.meta_path.insert(0, _WithoutPandas())
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # pyarrow's own pool holds 30 MB more
    try:
        sys.exit(lavr.main(prog_name="lavr", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _refuse(error.format_message())
    except (InputError, UnavailableError, OSError) as error:
        _refuse(str(error))
    except click.Abort:
        sys.exit(130)


def _refuse(message: str) -> NoReturn:
    from monitor.cli.output import printable

    click.echo(f"lavr: {printable(' '.join(message.split()))}", err=True)
    sys.exit(2)
