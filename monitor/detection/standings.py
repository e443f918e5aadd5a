"""Where each release stands: the rows that the dashboards and the gate read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from monitor.detection.counts import KINDS, REGRESSION, Comparison
from monitor.detection.release import Release
from monitor.detection.roster import Roster
from monitor.detection.settings import Settings

Role = Literal["baseline", "candidate", "retired"]
Status = Literal["failing", "warning", "passed", "inconclusive"]


@dataclass(frozen=True)
class Standing:
    release: str
    language: str | None  # None for the release as a whole
    role: Role
    baseline: str | None  # None when it has only its own history to be compared with
    comparison: Comparison
    status: Status
    evidence: float  # of a regression
    last_seen: int  # epoch minute
    trusted: bool  # the release is the first seen, has passed or is pinned, and is not failing
    within_margin: bool = False  # the evidence for a pass is in, whatever the status
    margin: float = 0.0  # a pass means a rate under the baseline's times 1 + margin, plus tolerance
    tolerance: float = 0.0
    warnings: str = ""  # the kinds of the open alerts with exactly this language, joined by commas
    warned_at: int = 0  # the epoch minute at which the latest of those fired


def standings(releases: list[Release], roster: Roster, settings: Settings) -> list[Standing]:
    running = [release for release in releases if not release.gone]
    in_use = {(watch.baseline, language) for release in running for language, watch in release.watches.items()}
    rows = []
    for release in sorted(releases, key=lambda release: release.name):
        main = release.main_language()
        founder = not release.arrival and (release.succeeded or roster.leads(release))
        passed = _status(release, None, settings) == "passed" or release.took_over > 0
        trusted = (founder or passed or release.name == settings.baseline) and not release.failures
        for language in (None, *sorted(release.watches)):
            watch = release.watches[main if language is None else language]
            panel = release.pool if language is None else watch.panel
            incidents = [incident for incident in release.incidents if incident.language == language]
            proofs = [failure.evidence for failure in release.failures if language in (None, failure.language)]
            rows.append(
                Standing(
                    release=release.name,
                    language=language,
                    role=_role(release, main if language is None else language, roster, in_use),
                    baseline=None if watch.baseline == release.name else watch.baseline,
                    comparison=watch.comparison,
                    status=_status(release, language, settings),
                    evidence=max([panel.evidence[REGRESSION], *proofs]),
                    last_seen=(release if language is None else watch).last_seen.minute,
                    trusted=trusted,
                    within_margin=panel.within_margin,
                    margin=settings.pass_margin,
                    tolerance=settings.pass_tolerance,
                    warnings=",".join(KINDS[channel] for channel in sorted(one.channel for one in incidents)),
                    warned_at=max((incident.warned_at for incident in incidents), default=0),
                )
            )
    return rows


def _role(release: Release, language: str, roster: Roster, in_use: set[tuple[str | None, str]]) -> Role:
    first = roster.ranked(language)[0]
    if release.gone:
        return "baseline" if release is first and (release.name, language) in in_use else "retired"
    if release is first:
        return "baseline"
    if release.lingering:
        return "retired"
    on_its_own = first.gone and release.watches[language].comparison == "own_history"
    return "baseline" if on_its_own and not release.failed_in(language) else "candidate"


def _status(release: Release, language: str | None, settings: Settings) -> Status:
    """Under an alert that spans languages, a language shares its status if it has a warning's worth of evidence."""
    if language is None:
        panel, failing, warning = release.pool, bool(release.failures), bool(release.incidents)
        return "failing" if failing else "warning" if warning else "passed" if panel.within_margin else "inconclusive"
    own = release.watches[language].panel
    implicated = [evidence >= settings.warn_evidence for evidence in own.evidence]
    if any(one.language == language or (one.language is None and implicated[REGRESSION]) for one in release.failures):
        return "failing"
    if any(one.language == language or (one.language is None and implicated[one.channel]) for one in release.incidents):
        return "warning"
    return "passed" if own.within_margin else "inconclusive"
