"""Language lists as small numbers, with what counting needs to know of each as a column."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from monitor.adherence.batch import Judge
from monitor.counting.names import OTHER, Coded
from monitor.counting.outcomes import REASONS
from monitor.counting.preferences import NO_SETTINGS
from monitor.records.batches import Tags

OVER_LIMIT = -2
_UNKNOWN_TAGS = 200  # reported by name
_LONGEST_TAG = 40


class Profiles:
    """Holds at most `capacity` lists. A profile is the judge's number for a list, or NO_SETTINGS or OVER_LIMIT."""

    def __init__(self, judge: Judge, capacity: int) -> None:
        self._judge = judge
        self._capacity = capacity
        self._known: dict[Tags | None, int] = {None: NO_SETTINGS, (): NO_SETTINGS}
        self._lists: dict[int, Tags] = {}
        self._languages: dict[str, int] = {"": 0}
        self._tags: dict[str, int] = {"": 0, OTHER: 1}
        self._language, self._tag, self._reason = np.zeros((3, capacity + 3), np.int32)  # the last two: negatives
        self._reason[NO_SETTINGS] = REASONS.index("no_settings")
        self._reason[OVER_LIMIT] = REASONS.index("too_many_language_lists")
        self._spoken = np.full(capacity + 3, frozenset(), object)

    def of(self, lists: Sequence[Tags | None]) -> NDArray[np.int32]:
        profiles = np.fromiter(map(self._known.get, lists, repeat(OVER_LIMIT)), np.int32, len(lists))
        for at in np.flatnonzero(profiles == OVER_LIMIT).tolist():
            tags = lists[at]
            if tags and tags not in self._known and len(self._known) - 2 < self._capacity:
                self._add(tags)
            profiles[at] = self._known.get(tags, OVER_LIMIT)
        return profiles

    def language(self, profiles: NDArray[np.int32]) -> Coded:
        """The language that each is counted under."""
        return Coded(self._language[profiles], list(self._languages))

    def unknown_tag(self, profiles: NDArray[np.int32]) -> Coded:
        return Coded(self._tag[profiles], list(self._tags))

    def reason(self, profiles: NDArray[np.int32]) -> NDArray[np.int32]:
        """Why each cannot be scored, as an index into REASONS."""
        return self._reason[profiles]

    def spoken(self, profiles: NDArray[np.int32]) -> list[frozenset[str]]:
        languages: list[frozenset[str]] = self._spoken[profiles].tolist()
        return languages

    def tags(self, profiles: NDArray[np.int32]) -> list[Tags]:
        """Each list as it was given."""
        return [self._lists.get(profile, ()) for profile in profiles.tolist()]

    def _add(self, tags: Tags) -> None:
        number = self._known[tags] = self._judge.profile(tags)
        profile = self._judge.profiles[number]
        self._lists[number] = tags
        tag = profile.unknown
        if tag not in self._tags and (len(tag) > _LONGEST_TAG or len(self._tags) >= _UNKNOWN_TAGS):
            tag = OTHER
        self._language[number] = self._languages.setdefault(profile.language, len(self._languages))
        self._tag[number] = self._tags.setdefault(tag, len(self._tags))
        self._reason[number] = REASONS.index(profile.reason)
        self._spoken[number] = profile.languages
