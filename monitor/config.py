"""The TOML configuration: top-level keys are command options, and tables are read into dataclasses."""

from __future__ import annotations

import dataclasses
import difflib
import typing
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from monitor.errors import InputError

T = TypeVar("T")

TABLES = ("alphabets", "detector", "event_fields", "health", "limits", "retention", "settings_fields")


def require_known(keys: Iterable[str], known: Collection[str], table: str = "") -> None:
    """Refuse the first key that is not known, and suggest the nearest one that is."""
    for key in keys:
        if key not in known:
            nearest = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"did you mean {nearest[0]!r}?" if nearest else f"known keys: {', '.join(sorted(known))}"
            raise InputError(f"unknown config key {key!r}{f' in [{table}]' if table else ''}; {advice}")


@dataclasses.dataclass(frozen=True)
class Config:
    """The tables of a configuration file. Each package declares the dataclass for its own."""

    tables: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def table(self, name: str, shape: type[T]) -> T:
        """Read a table as `shape`: a dataclass, or a dict of them. A missing table gives the defaults."""
        import msgspec

        values = self.tables.get(name, {})
        _require_fields(values, shape, name)
        try:
            return msgspec.convert(values, shape)
        except msgspec.ValidationError as error:
            raise InputError(f"bad value in config table [{name}]: {error}") from None


def _require_fields(values: object, shape: Any, table: str) -> None:
    if not isinstance(values, dict):
        return
    if dataclasses.is_dataclass(shape):
        require_known(values, [field.name for field in dataclasses.fields(shape)], table)
        shapes = typing.get_type_hints(shape)
        for key, value in values.items():
            _require_fields(value, shapes[key], f"{table}.{key}")
    elif typing.get_origin(shape) is dict:
        for key, value in values.items():
            _require_fields(value, typing.get_args(shape)[1], f"{table}.{key}")
    else:
        for member in typing.get_args(shape):
            _require_fields(values, member, table)
