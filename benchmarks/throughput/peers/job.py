"""What the peers do with an event, with every shortcut in their favour.

The join is a dictionary that is loaded once, and the counts stay in memory. There is no state store, changelog,
repartitioning or database, and none of the product's other work: repeated ids, votes, signals, causes.
"""

from __future__ import annotations

import gc
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import orjson

from monitor import check
from tests.support.topics import Topics

RESULT = "result.json"
MINUTE_MS = 60_000

Work = Literal["whole", "thin", "nothing"]


@dataclass(frozen=True)
class Task:
    kafka: str
    events_topic: str
    settings_topic: str
    events: int
    nested: bool
    work: Work

    @classmethod
    def from_command_line(cls) -> Task:
        return cls(**orjson.loads(sys.argv[1]))


def finish(counts: dict[tuple[int, str, str, bool], int]) -> None:
    """Tell the benchmark that the last event is counted."""
    partial = Path(f"{RESULT}.partial")
    partial.write_bytes(orjson.dumps(list(counts.items())))
    partial.rename(RESULT)


def _load_settings(task: Task) -> dict[str, tuple[str, ...]]:
    settings = {}
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    for message in Topics(task.kafka).stream(task.settings_topic):
        record = orjson.loads(message.value())
        languages = tuple(record["languages"])
        settings[record["user_id"]] = shared.setdefault(languages, languages)
    return settings


def handler(task: Task) -> Callable[[Any], None]:
    """Load the settings, and return the function to call with each parsed event."""
    settings = {} if task.work == "nothing" else _load_settings(task)
    counts: dict[Any, int] = defaultdict(int)
    left, nested = task.events, task.nested
    beyond_latin = re.compile(r"[^\x00-\u024f]").search
    gc.freeze()

    # Each counts down for itself: a shared wrapper would charge the peers one more call for every event.
    def whole(event: Any) -> None:
        nonlocal left
        result = event["payload"] if nested else event
        if result.get("is_final", True):
            text = result["channel"]["alternatives"][0]["transcript"] if nested else result["text"]
            verdict = check(text, settings.get(event["user_id"], ()))
            counts[event["ts"] // MINUTE_MS, verdict.language, event["release"], verdict.violation] += 1
        if not (left := left - 1):
            finish(counts)

    def thin(event: Any) -> None:
        nonlocal left
        counts[settings[event["user_id"]][0], beyond_latin(event["text"]) is None] += 1
        if not (left := left - 1):
            finish({})

    def nothing(event: Any) -> None:
        nonlocal left
        if not (left := left - 1):
            finish({})

    return {"whole": whole, "thin": thin, "nothing": nothing}[task.work]
