"""The [detector] table of the configuration."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    baseline: str | None = None  # pins the baseline to this release
    min_change: float = 0.1  # the smallest relative rise that is worth an alert
    warn_evidence: float = 100.0
    page_evidence: float = 1000.0  # in one language, at least `warn_evidence` times the number of languages
    page_users: int = 25  # a page needs this many more affected users a day than chance explains
    pass_margin: float = 0.5  # a release passes on evidence that its rate is under the baseline's times 1 + this,
    pass_tolerance: float = 0.001  # plus this, which lets it pass where violations are too rare to compare

    def __post_init__(self) -> None:
        for name, least, most in (
            ("min_change", 0, 100),
            ("warn_evidence", 2, 1e9),
            ("page_evidence", self.warn_evidence, 1e12),
            ("page_users", 0, math.inf),
            ("pass_margin", 0.01, 100),
            ("pass_tolerance", 0, 1),
        ):
            if not least <= getattr(self, name) <= most:
                bounds = f"at least {least:g}" if most == math.inf else f"between {least:g} and {most:g}"
                raise ValueError(f"{name} must be {bounds}, not {getattr(self, name)}")
        if self.baseline == "":
            raise ValueError("baseline must name a release; leave it out to have one chosen")
