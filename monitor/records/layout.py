"""A parser that keeps only the mapped parts of a record, and reads them a column at a time."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from itertools import chain, islice
from operator import attrgetter, or_
from typing import Any

import msgspec

from monitor.errors import InputError
from monitor.records.parsing import decode_mended
from monitor.records.sources import Path, Step
from monitor.records.values import Number


class Layout:
    """One place in a record, with the places under it that some field reads. All else is skipped unparsed.

    Any JSON value fits any place but the root: where the shape is not the expected one, what is under it is absent.
    """

    def __init__(self, paths: Iterable[Path], absent: object) -> None:
        self._absent = absent
        under: dict[Step, list[Path]] = {}
        for path in filter(None, paths):
            under.setdefault(path[0], []).append(path[1:])
        if len({type(step) for step in under}) > 1:
            raise InputError("the field mapping reads one place in two ways, such as a.b, a[0] and a[]")
        self._children = {step: Layout(rest, absent) for step, rest in under.items()}
        self._attributes = {step: f"at{step if isinstance(step, int) else n}" for n, step in enumerate(under)}
        self.shape = self._shape()
        self.decode = msgspec.json.Decoder(self.shape, float_hook=Number).decode

    def _shape(self) -> Any:
        if None in self._children:
            return list[self._children[None]._type()]  # type: ignore[misc]
        items = [step for step in self._children if isinstance(step, int)]
        fields: dict[str, Any] = {f"at{index}": Any for index in range(max(items, default=-1))}
        fields |= {self._attributes[step]: child._type() for step, child in self._children.items()}
        return msgspec.defstruct(
            "Place",
            [(name, fields[name], self._absent) for name in sorted(fields, key=lambda name: int(name[2:]))],
            rename=None if items else {name: str(step) for step, name in self._attributes.items()},
            array_like=bool(items),
            gc=False,
        )

    def _type(self) -> Any:
        if not self._children:
            return Any
        other = list if isinstance(next(iter(self._children)), str) else dict
        return reduce(or_, (other, str, int, float, bool, None), self.shape)

    def column(self, places: list[Any], path: Path) -> list[Any]:
        """What each of `places` holds at `path`. A path with `[]` gives a list for each place that has one."""
        if not path:
            return places
        step, rest = path[0], path[1:]
        if step is None:
            lists = [self._opened(place) for place in places]
            items = list(chain.from_iterable(place for place in lists if type(place) is list))
            found = iter(self._children[None].column(items, rest))
            return [list(islice(found, len(place))) if type(place) is list else self._absent for place in lists]
        name = self._attributes[step]
        try:
            values = list(map(attrgetter(name), places))
        except AttributeError:
            if places[0] is self._absent and places.count(self._absent) == len(places):
                return places
            if str in set(map(type, places)):
                places = [self._opened(place) for place in places]
            values = [getattr(place, name, self._absent) for place in places]
        return self._children[step].column(values, rest)

    def _opened(self, place: Any) -> Any:
        """An envelope or a CSV cell may hold an object or a list as a string of JSON."""
        return decode_mended(place.encode(), self.decode) if type(place) is str else place
