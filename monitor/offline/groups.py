"""What scores are grouped by."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from monitor.offline.rows import Output
from monitor.offline.scenarios import SCENARIOS, scenario_name
from monitor.records.batches import Tags


class Group(NamedTuple):
    languages: Tags  # the first as given, the rest sorted
    model: str | None
    style: str | None
    scenario: str | None

    @property
    def test_set(self) -> str:
        """`ko`, or `ko+en` where speech switches."""
        return "+".join(self.languages)

    @property
    def candidate(self) -> str:
        return candidate_name(self.model, self.style)

    def order(self) -> tuple[object, ...]:
        """Single languages come before code-switched sets."""
        return len(self.languages) > 1, self.languages, self.candidate, scenario_order(self.scenario)


def group_of(output: Output) -> Group:
    return _group(output.languages, output.model, output.style, output.scenario)


def candidate_name(model: str | None, style: str | None) -> str:
    """`model/style`, or whichever of the two there is."""
    return "/".join(filter(None, (model, style)))


def scenario_order(scenario: str | None) -> tuple[int, str]:
    """The paper's order, and then any others by name."""
    return SCENARIOS.index(scenario) if scenario in SCENARIOS else len(SCENARIOS), scenario or ""


@lru_cache(maxsize=4096)
def _group(languages: Tags, model: str | None, style: str | None, scenario: str | None) -> Group:
    return Group((languages[0], *sorted(languages[1:])), model, style, scenario_name(scenario))
