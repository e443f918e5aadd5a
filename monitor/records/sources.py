"""Where a field comes from, as the configuration writes it: a path, `key:`, `header:NAME` or `constant:VALUE`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from monitor.errors import InputError

Step = str | int | None  # an object's member, a list's item, or every item of a list
Path = tuple[Step, ...]

_NAME = r'"[^"\\]+"|[^.\[\]"\\]+'
_SEGMENT = rf"(?:{_NAME})(?:\[\d{{0,2}}\])*"
_PATH = re.compile(rf"{_SEGMENT}(?:\.{_SEGMENT})*")
_STEP = re.compile(rf"\.?(?:({_NAME})|\[(\d*)\])")


@dataclass(frozen=True)
class Key:
    member: str  # of a struct key; empty for the whole key, or for a struct's only member


@dataclass(frozen=True)
class Header:
    name: str


@dataclass(frozen=True)
class Constant:
    value: str


Source = Path | Key | Header | Constant


@dataclass(frozen=True)
class Field:
    """The places where a value may be. The first that holds one wins."""

    name: str  # as messages name it
    sources: tuple[Source, ...]

    @classmethod
    def parse(cls, text: str) -> Field:
        """Read `a.b[0].c | header:x | constant:y`. Empty text is a field that is never there."""
        sources = [_source(part.strip()) for part in text.split("|")] if text else []
        return cls(text, tuple(dict.fromkeys(form for source in sources for form in _forms(source))))

    @property
    def paths(self) -> list[Path]:
        return [source for source in self.sources if isinstance(source, tuple)]

    @cached_property
    def spans_list(self) -> bool:
        return any(None in path for path in self.paths)

    @property
    def columns(self) -> tuple[str, ...]:
        """The column that a table must have for this field, if there is only one place where it can be."""
        return (self.name.replace('"', ""),) if self.paths and "|" not in self.name else ()

    def uses(self, kind: type) -> bool:
        return any(isinstance(source, kind) for source in self.sources)


def column_name(heading: str) -> str:
    """A table's heading as a field's name: `User ID` is `user_id`."""
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def column_names(headings: Iterable[str], required: Iterable[str]) -> list[str]:
    """A table's headings as names. One that is a required name but for case and spacing takes that spelling."""
    spellings = {column_name(name).replace("_", ""): name for name in required}
    return [spellings.get(name.replace("_", ""), name) for name in map(column_name, headings)]


def _source(text: str) -> Source:
    kind, colon, rest = text.partition(":")
    if colon and kind == "key":
        return Key(rest)
    if rest and kind == "header":
        return Header(rest.lower())
    if rest and kind == "constant":
        return Constant(rest)
    if (colon and '"' not in kind) or not _PATH.fullmatch(text) or text.count("[]") > 1:
        raise InputError(f"{text!r} is not a path such as a.b[0].c, nor key:, header:NAME or constant:VALUE")
    return tuple(name.strip('"') if name else int(index) if index else None for name, index in _STEP.findall(text))


def _forms(source: Source) -> list[Source]:
    """A path also matches a table's column: by its first name in any case, or by the whole path as one name."""
    if not isinstance(source, tuple):
        return [source]
    first, *rest = source
    forms: list[Source] = [source, (column_name(str(first)), *rest)]
    if None not in source:
        flat = "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in source)[1:]
        forms += [(flat,), (column_name(flat),)]
    return forms
