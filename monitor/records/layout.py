"""A parser that keeps only the mapped parts of a record, and reads them a column at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, reduce
from itertools import chain, islice
from operator import or_
from typing import Any

import msgspec

from monitor.errors import InputError
from monitor.records.parsing import decode_mended, json_decoder
from monitor.records.sources import Path, Step


class Layout:
    """One place in a record, with the places under it that some field reads. All else is skipped unparsed.

    Any JSON value fits any place but the root: where the shape is not the expected one, what is under it is absent.
    """

    def __init__(self, paths: Iterable[Path], absent: Any) -> None:
        self._absent = absent
        under: dict[Step, list[Path]] = {}
        for path in filter(None, paths):
            under.setdefault(path[0], []).append(path[1:])
        if len({type(step) for step in under}) > 1:
            raise InputError("the field mapping reads one place in two ways, such as a.b, a[0] and a[]")
        self._children = {step: Layout(rest, absent) for step, rest in under.items()}
        self._attributes = {step: f"at{step if isinstance(step, int) else n}" for n, step in enumerate(under)}
        self.shape = self._shape()
        self.decode = json_decoder(self.shape)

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
        """What each of `places` holds at `path`. The result is a new list, unless `path` is empty."""
        if not path:
            return places
        step, rest = path[0], path[1:]
        if step is None:
            return self._every_item(places, rest)
        name = self._attributes[step]
        try:
            values = _getter(name)(places)
        except AttributeError:
            if places[0] is self._absent and places.count(self._absent) == len(places):
                return places.copy()
            if str in set(map(type, places)):
                places = [self._opened(place) for place in places]
            values = [getattr(place, name, self._absent) for place in places]
        return self._children[step].column(values, rest)

    def _every_item(self, places: list[Any], path: Path) -> list[Any]:
        """A list of values for each place, except that a single value stands for itself."""
        lists = [place if type(place) is list else self._opened(place) for place in places]
        items = list(chain.from_iterable([place for place in lists if type(place) is list]))
        values = self._children[None].column(items, path)
        if len(items) == len(lists) and all(lists) and set(map(type, lists)) == {list}:
            return [[value] if value is self._absent else value for value in values]
        found = iter(values)
        groups = [list(islice(found, len(place))) if type(place) is list else self._absent for place in lists]
        return [group[0] if group and len(group) == 1 and group[0] is not self._absent else group for group in groups]

    def _opened(self, place: Any) -> Any:
        """An envelope or a CSV cell may hold an object or a list as a string of JSON."""
        is_json = type(place) is str and place.lstrip().startswith(("{", "["))
        return decode_mended(place.encode(), self.decode) if is_json else place


@cache
def _getter(attribute: str) -> Callable[[list[Any]], list[Any]]:
    """Python runs a comprehension twice as fast as `attrgetter`. The name is one of ours, never a user's."""
    return eval(f"lambda places: [place.{attribute} for place in places]")  # type: ignore[no-any-return]
