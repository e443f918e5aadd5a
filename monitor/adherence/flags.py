"""The rule as look-up tables: a code point has a class, and a class has flags under each set of alphabets.

Entries are worked out by asking the rule when they are first needed, so the tables hold only what traffic uses.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.alphabets import Alphabet
from monitor.adherence.normal_form import may_change
from monitor.adherence.rule import CAUSES, Rule
from monitor.adherence.signals import CONTENTS, content_of

# A character's flags, from the lowest bit: its content, then these two, then a bit for each cause.
MAY_CHANGE_VERDICT = CONTENTS  # it may open a marker, or NFC may turn it into an offender or out of one
MAY_CHANGE_OFFENDERS = CONTENTS << 1  # NFC may move or replace it
OFFENDS = CONTENTS << 2
CAUSE_FLAGS = np.array([0, *(OFFENDS << bit for bit in range(len(CAUSES) - 1))], np.uint16)

MOST_ROWS = 16_384
_UNSEEN = 0  # as a class, and as a row


class FlagTable:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._class_of = np.zeros(sys.maxunicode + 1, np.uint16)
        self._classes: dict[Hashable, int] = {}
        self._examples = [" "]  # a character of each class
        self._own_flags = [0]  # of each class, whatever the alphabets
        self._causes: dict[Alphabet, NDArray[np.uint8]] = {}  # of each class
        self._set_ids: dict[frozenset[Alphabet], int] = {}
        self.sets: list[frozenset[Alphabet]] = []
        self._row_of = np.zeros(1, np.intp)  # by set
        self._forget_rows()

    def set_id(self, alphabets: Iterable[Alphabet]) -> int:
        """Number a set of alphabets, which must not be empty."""
        key = frozenset(alphabets)
        if key not in self._set_ids:
            self._set_ids[key] = len(self.sets)
            self.sets.append(key)
            if len(self.sets) > len(self._row_of):
                self._row_of = np.concatenate([self._row_of, np.zeros_like(self._row_of)])
        return self._set_ids[key]

    def flags(self, codes: NDArray[np.uint32], sets: NDArray[np.intp], spans: NDArray[np.intp]) -> NDArray[np.uint16]:
        """The flags of each code point. `spans` cuts the codes into fewer than MOST_ROWS texts, one for each set."""
        classes = self._class_of.take(codes, mode="wrap")  # no index is out of range, and this mode checks fastest
        if classes.min() == _UNSEEN:
            self._add_classes(np.unique(codes[classes == _UNSEEN]).tolist())
            classes = self._class_of.take(codes)
        rows = self._row_of.take(sets)
        if rows.min() == _UNSEEN:
            if self._used_rows + len(sets) > MOST_ROWS:
                self._forget_rows()
            self._add_rows(np.unique(sets[self._row_of.take(sets) == _UNSEEN]).tolist())
            rows = self._row_of.take(sets)
        cells = np.repeat(rows * self._matrix.shape[1], spans)
        cells += classes
        return self._matrix.take(cells, mode="wrap")

    def _add_classes(self, codes: list[int]) -> None:
        for code in codes:
            char = chr(code)
            own_flags = self._flags_of(char)
            key = (self._rule.likeness(char), own_flags)
            if key not in self._classes:
                self._classes[key] = len(self._examples)
                self._examples.append(char)
                self._own_flags.append(own_flags)
            self._class_of[code] = self._classes[key]
        if len(self._examples) > self._matrix.shape[1]:
            self._forget_rows()

    def _flags_of(self, char: str) -> int:
        unsettled = not self._rule.is_settled(char)
        return content_of(char) | MAY_CHANGE_VERDICT * unsettled | MAY_CHANGE_OFFENDERS * may_change(char)

    def _forget_rows(self) -> None:
        self._matrix: NDArray[np.uint16] = np.empty((MOST_ROWS, len(self._examples)), np.uint16)
        self._row_of[:] = _UNSEEN
        self._used_rows = 1

    def _add_rows(self, sets: list[int]) -> None:
        own_flags = np.array(self._own_flags, np.uint16)
        for row, set_id in enumerate(sets, start=self._used_rows):
            causes = np.minimum.reduce([self._causes_under(alphabet) for alphabet in self.sets[set_id]])
            self._matrix[row] = CAUSE_FLAGS.take(causes) | own_flags
            self._row_of[set_id] = row
        self._used_rows += len(sets)

    def _causes_under(self, alphabet: Alphabet) -> NDArray[np.uint8]:
        known = self._causes.get(alphabet, ())
        if len(known) < len(self._examples):
            added = [CAUSES.index(self._rule.offence(char, [alphabet])) for char in self._examples[len(known) :]]
            self._causes[alphabet] = np.array([*known, *added], np.uint8)
        return self._causes[alphabet]
