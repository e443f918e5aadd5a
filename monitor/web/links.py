"""Where a release's name leads: to another page of the server, or to a section of the report file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from monitor.adapters.store.review import Subject
from monitor.web.period import DEFAULT_SPAN


@dataclass(frozen=True)
class PageLinks:
    """Relative, so that they hold behind a proxy's path. Each keeps the period that `query` chose."""

    query: Mapping[str, str]

    @property
    def span(self) -> str:
        return self.query.get("last", DEFAULT_SPAN)

    def overview(self) -> str:
        return _address("./", self._period())

    def release(self, release: str, language: str | None = None, rule: str | None = None, **period: str | None) -> str:
        return _address("release", {"release": release, "language": language, "rule": rule} | self._period() | period)

    def here(self, **changed: str | None) -> str:
        return _address("release" if "release" in self.query else "./", dict(self.query) | changed)

    def _period(self) -> dict[str, str | None]:
        return {name: self.query.get(name) for name in ("last", "until")}


@dataclass(frozen=True)
class ReportLinks:
    sections: Sequence[Subject]

    def release(self, release: str, language: str | None = None, rule: str | None = None, **_: str | None) -> str:
        """Empty if the report has no such section."""
        for number, section in enumerate(self.sections, 1):
            if (section.release, section.language) == (release, language or "") and rule in (None, section.rule):
                return f"#review-{number}"
        return ""


def _address(path: str, parameters: Mapping[str, str | None]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path
