"""When evidence becomes a warning or a page, and whether that is for one language or for the release."""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

from monitor.detection.alerts import Incident
from monitor.detection.counts import DAY, HOUR, KINDS, REGRESSION, Now
from monitor.detection.evidence import BETS, Rise
from monitor.detection.panel import TOTAL, Panel
from monitor.detection.recovery import Recovery
from monitor.detection.release import Failure, Release
from monitor.detection.settings import Settings

_POOL_FACTOR = 2  # the pool is one more test on the same votes, so its warning asks for more
_SIGNAL_FACTOR = 2 * (len(KINDS) - 1)  # the signals share one budget: half for the pools, half for the languages
_CHANCE = 3.0  # standard deviations of excess users that chance explains
_SAME_FAULT = 3 * HOUR  # a fault that began before this long after an open page is covered by that page


class Finding(NamedTuple):
    """Evidence that is worth a warning at least."""

    evidence: float
    rise: Rise
    ratio: float  # of all the channel's votes, also when one script leads
    script: str
    proven: bool  # worth a page


def escalate(release: Release, channel: int, languages: Iterable[str], settings: Settings, now: Now) -> None:
    """Open or raise incidents, after blocks of a channel have closed in `languages`."""
    count, warn = len(release.watches), settings.warn_evidence
    if channel == REGRESSION:
        alone, pooled = warn, warn * _POOL_FACTOR
    else:
        alone, pooled = warn * _SIGNAL_FACTOR * count, warn * _SIGNAL_FACTOR
    page = max(settings.page_evidence, warn * count)

    findings = {}
    for language in languages:
        panel = release.watches[language].panel
        if finding := _finding(panel, channel, alone, page, settings, now):
            findings[language] = finding
    overall = _finding(release.pool, channel, pooled, settings.page_evidence, settings, now)
    if not findings and not overall:
        return

    if release.pool.wide(channel):
        unpaged = [finding for language, finding in findings.items() if not _proven(release, language)]
        strongest = max([overall, *unpaged] if overall else unpaged, key=_strength, default=None)
        if strongest:
            _record(release, channel, None, strongest, now)
    spanning = release.incident(channel, None)
    for language, finding in sorted(findings.items(), key=lambda item: _strength(item[1]), reverse=True):
        if not spanning or release.incident(channel, language) or (finding.proven and not spanning.proven):
            _record(release, channel, language, finding._replace(proven=finding.proven and not _proven(release)), now)


def page(release: Release, now: Now) -> None:
    """Page for each proven incident, unless an open page already stands for the same fault."""
    for incident in release.incidents:
        if incident.proven and incident.paged_at is None:
            pages = [other.paged_at for other in release.incidents if other.paged_at is not None]
            if all(incident.since > paged_at + _SAME_FAULT for paged_at in pages):
                incident.paged_at = now.minute


def _finding(panel: Panel, channel: int, warn: float, page: float, settings: Settings, now: Now) -> Finding | None:
    """What the leading wager shows. A script's rise that is too small to matter must not hide one in the total."""
    if panel.evidence[channel] < warn:
        return None
    for leader, evidence in ((panel.leader(channel), panel.evidence[channel]), (TOTAL, panel.total_evidence(channel))):
        rise = panel.rise(channel, leader, now)
        excess = rise.votes - rise.expected
        usual = rise.expected if leader == TOTAL else max(rise.usual - excess, rise.expected)
        least = min(settings.min_change, BETS[0] - 1) * usual  # the reference's margin holds the rest
        if evidence >= warn and excess > least:
            users = (excess - _CHANCE * sqrt(rise.expected)) / max(rise.minutes / DAY, 1)
            proven = channel == REGRESSION and evidence >= page and users >= settings.page_users
            script = leader or panel.leading_script(channel, settings.warn_evidence)
            return Finding(evidence, rise, 1 + excess / max(usual, 1), script, proven)
    return None


def _strength(finding: Finding) -> tuple[bool, float]:
    return finding.proven, finding.evidence


def _proven(release: Release, language: str | None = None) -> bool:
    incident = release.incident(REGRESSION, language)
    return incident is not None and incident.proven


def _record(release: Release, channel: int, language: str | None, finding: Finding, now: Now) -> None:
    incident = release.incident(channel, language)
    if incident is None:
        watch = release.watches[language or release.pool.worst(channel) or release.main_language()]
        incident = Incident(
            channel=channel,
            language=language,
            warned_at=now.minute,
            since=finding.rise.since,
            baseline=watch.baseline or release.name,
            comparison=watch.comparison,
            recovery=Recovery.begin(finding.ratio, now),
            evidence=0.0,
        )
        release.incidents.append(incident)
    if finding.evidence > incident.evidence:
        incident.evidence, incident.script, incident.recovery.ratio = finding.evidence, finding.script, finding.ratio
        incident.recovery.support(now)
    if finding.proven and not incident.proven:
        incident.proven = True
        release.failures = [failure for failure in release.failures if failure.language != language]
        release.failures.append(Failure(language, finding.evidence))
        if language is not None and not release.incident(channel, None):
            release.pool.forget(channel)  # from here on the pool is about the other languages
