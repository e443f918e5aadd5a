"""Bounds on everything that input can grow: the [limits] table."""

from __future__ import annotations

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Limits:
    record_bytes: int = 1_048_576
    nesting: int = 64
    name_length: int = 200  # of a release or a label's value
    releases: int = 200  # with traffic in one day
    label_values: int = 100  # for each label, in one day
    language_lists: int = 100_000
    users: int = 50_000_000
    future_days: int = 400
    event_id_window: int = 50_000  # records of a partition

    def __post_init__(self) -> None:
        for field in fields(self):
            if getattr(self, field.name) < 1:
                raise ValueError(f"{field.name} must be at least 1")
