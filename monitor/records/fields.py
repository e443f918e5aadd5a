"""The [event_fields] and [settings_fields] tables: where each field is in a team's own records."""

from __future__ import annotations

import dataclasses
import difflib
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from monitor.errors import InputError
from monitor.records.sources import Field

_NATIVE: dict[str, Any] = {
    "text": "text",
    "detected_language": "detected_language",
    "is_final": "is_final",
    "final_values": ("true",),
    "other_messages": "",
    "turn": (),
}


@dataclass(frozen=True)
class EventFields:
    """The defaults are the native format. What is left as None comes from the preset, if there is one."""

    preset: str = ""
    payload: str = ""  # the path of the vendor's payload in the envelope
    user_id: str = "user_id"
    release: str | tuple[str, ...] = "release"
    ts: str = "ts"
    event_id: str = "event_id"
    languages: str = "languages"
    hint: str = "hint"
    labels: dict[str, str] = dataclasses.field(default_factory=dict)
    allow_anonymous: bool = False
    text: str | None = None
    detected_language: str | None = None
    is_final: str | None = None
    final_values: tuple[str | bool, ...] | None = None  # of is_final; * stands for any text
    other_messages: str | None = None  # if set, a record without is_final is skipped if it has this, else rejected
    turn: tuple[str, ...] | None = None  # with the user, what the copies of one final have in common

    def __post_init__(self) -> None:
        if self.preset and self.preset not in presets():
            nearest = difflib.get_close_matches(self.preset.lower(), presets(), n=1)
            advice = f"did you mean {nearest[0]!r}?" if nearest else f"known presets: {', '.join(presets())}"
            raise InputError(f"unknown preset {self.preset!r}; {advice}")
        if self.payload and not self.preset:
            raise InputError("payload says where a preset's fields are, so it needs a preset")
        if not (self.resolved("text") and self.release_parts and all(self.release_parts)):
            raise InputError("text and release cannot be empty")
        if not (self.user_id or self.allow_anonymous):
            raise InputError("an empty user_id needs allow_anonymous = true")
        own = (self.user_id, self.ts, self.event_id, self.languages, self.hint, *self.labels.values())
        preset = map(self.resolved, ("text", "detected_language", "is_final", "other_messages"))
        for text in (*own, *preset, *self.release_parts, *self.resolved("turn")):
            Field.parse(text)

    @property
    def release_parts(self) -> tuple[str, ...]:
        return (self.release,) if isinstance(self.release, str) else tuple(self.release)

    def resolved(self, name: str) -> Any:
        """A value that a preset can give: the user's own, else the preset's, else the native one."""
        if (own := getattr(self, name)) is not None:
            return own
        value = (presets()[self.preset] if self.preset else {}).get(name, _NATIVE[name])
        prefix = f"{self.payload}." if self.payload else ""
        if isinstance(value, str):
            return value.replace("@", prefix)
        return tuple(item.replace("@", prefix) for item in value)


@dataclass(frozen=True)
class SettingsFields:
    """Paths start at the row, wherever Debezium has put it. A record with no user id takes the Kafka key."""

    user_id: str = "user_id"
    languages: str = "languages"
    ts: str = "ts"

    def __post_init__(self) -> None:
        if not (self.user_id and self.languages):
            raise InputError("user_id and languages cannot be empty")
        for text in dataclasses.astuple(self):
            Field.parse(text)


@cache
def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads((files(__package__) / "presets.toml").read_text(encoding="utf-8"))
