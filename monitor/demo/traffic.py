"""Three releases on sticky shares of users. The newest writes Hindi in Urdu script; the other two are healthy."""

from __future__ import annotations

from itertools import accumulate
from random import Random

import orjson

from monitor.demo.phrases import HINDI_IN_URDU_SCRIPT, MISHEARINGS, PHRASES, SHARES

HISTORY_MINUTES = 300
ESTABLISHED, PATCH, CANARY = "4.1.0", "4.1.1", "4.2.0-canary"
LABELS = ("platform",)

_USERS = 40_000
_EVENTS_A_MINUTE = 400
_PATCH_AGE, _CANARY_AGE = 180, 90  # minutes before the present
_PATCH_SHARE, _CANARY_SHARE = 0.15, 0.2
_MISHEARD, _MISHEARD_IF_SHORT, _EMPTY, _FAULT = 0.006, 0.03, 0.004, 0.15
_SHORT = 10  # characters
_PLATFORMS = ("android", "ios", "speaker")


class Traffic:
    """The same traffic on every run, placed so that its history ends at the epoch minute `present`."""

    def __init__(self, present: int) -> None:
        self.present = present
        random = Random(0)
        self._languages = random.choices(list(SHARES), list(SHARES.values()), k=_USERS)
        self._ranks = [random.random() for _ in range(_USERS)]
        self._activity = list(accumulate(random.lognormvariate(0, 1) for _ in range(_USERS)))

    @property
    def history(self) -> range:
        return range(self.present - HISTORY_MINUTES, self.present)

    def settings(self) -> list[tuple[str, bytes]]:
        """Each user's id and settings."""
        lists = (
            list(dict.fromkeys([tag, "en-US"] if user % 3 == 0 else [tag])) for user, tag in enumerate(self._languages)
        )
        return [
            (f"u{user}", orjson.dumps({"user_id": f"u{user}", "languages": tags})) for user, tags in enumerate(lists)
        ]

    def events(self, minute: int) -> list[tuple[str, bytes]]:
        """A minute's events, evenly spaced, each with its user's id."""
        age = self.present - minute
        random = Random(f"minute {age}")
        events = []
        for nth, user in enumerate(random.choices(range(_USERS), cum_weights=self._activity, k=_EVENTS_A_MINUTE)):
            release = self._release(user, age)
            event = {
                "event_id": f"{minute}-{nth}",
                "ts": minute * 60_000 + nth * 60_000 // _EVENTS_A_MINUTE,
                "user_id": f"u{user}",
                "release": release,
                "text": _transcript(self._languages[user], release, random),
                "labels": {"platform": _PLATFORMS[user % 7 % len(_PLATFORMS)]},
            }
            events.append((f"u{user}", orjson.dumps(event)))
        return events

    def _release(self, user: int, age: int) -> str:
        if age <= _CANARY_AGE and self._ranks[user] < _CANARY_SHARE:
            return CANARY
        return PATCH if age <= _PATCH_AGE and self._ranks[user] > 1 - _PATCH_SHARE else ESTABLISHED


def _transcript(language: str, release: str, random: Random) -> str:
    spoken = random.choice(PHRASES[language])
    if release == CANARY and language == "hi-IN" and random.random() < _FAULT:
        return random.choice(HINDI_IN_URDU_SCRIPT)
    if random.random() < (_MISHEARD_IF_SHORT if len(spoken) <= _SHORT else _MISHEARD):
        return random.choice(MISHEARINGS)
    return "" if random.random() < _EMPTY else spoken
