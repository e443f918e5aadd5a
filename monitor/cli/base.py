"""What every command shares: an option comes from a flag, else a LAVR_* variable, else the config file."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from monitor.config import TABLES, Config, require_known
from monitor.errors import InputError

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")


def command(name: str) -> Callable[[Callable[..., Any]], click.Command]:
    """Declare a command. Its function receives the config file's tables as `config`."""

    def declare(function: Callable[..., Any]) -> click.Command:
        with_config = click.option(
            "--config",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            is_eager=True,
            callback=_load_config,
            help="A TOML file of options. Each option is also a LAVR_* variable.",
        )
        declared = click.command(name)(with_config(function))
        for key, option in _options(declared).items():
            option.envvar = f"LAVR_{key.upper()}"
        return declared

    return declare


def _options(declared: click.Command) -> dict[str, click.Option]:
    """A command's options by config key: `--events-topic` is `events_topic`."""
    options = [param for param in declared.params if isinstance(param, click.Option)]
    return {max(option.opts, key=len).lstrip("-").replace("-", "_"): option for option in options}


def _load_config(ctx: click.Context, _: click.Parameter, path: Path | None) -> Config:
    if path is None:
        return Config()
    import tomllib

    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    values = {key.replace("-", "_"): value for key, value in document.items()}
    require_known(values, {*TABLES, *_every_option(ctx)})
    ctx.default_map = {
        str(option.name): _as_typed(values[key], option)
        for key, option in _options(ctx.command).items()
        if key in values
    }
    return Config({name: values[name] for name in TABLES if name in values})


def _every_option(ctx: click.Context) -> set[str]:
    """One file serves all commands, so a key is known if any of them takes it."""
    group = ctx.find_root().command
    assert isinstance(group, click.Group)
    commands = (group.get_command(ctx, name) for name in group.list_commands(ctx))
    return {key for declared in commands if declared for key in _options(declared)}


def _as_typed(value: object, option: click.Option) -> str | list[str]:
    """A TOML value as it would be typed on the command line, so that click checks both alike."""
    items = [str(item) for item in (value if isinstance(value, list) else [value])]
    return items if option.multiple else ",".join(items)
