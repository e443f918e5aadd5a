"""One release's minute: settle its wagers, raise its incidents, and end those that are over."""

from __future__ import annotations

from collections.abc import Mapping

from monitor.detection.alerts import Incident
from monitor.detection.counts import CHANNELS, EMPTY, REGRESSION, Now, Tally
from monitor.detection.escalation import escalate
from monitor.detection.evidence import Block, Outcome
from monitor.detection.release import GONE_AFTER, Release, Spell
from monitor.detection.settings import Settings
from monitor.detection.watch import Reference

_CLOSE_EVERY = 5  # minutes, unless a block is striking
_CLOSE_SLOWLY = 15  # for the signals, and for a release with many languages, where closing costs most
_MANY_LANGUAGES = 20
_SUSPECT = 0.1  # of a warning's evidence: from here until there is an alert, blocks close every minute
_USUAL_GAPS = 20  # a release has left a language after this many of its usual gaps there
_MOST_SPELLS = 500

Compared = Mapping[str, tuple[Tally, Reference]]  # by language


def weigh(release: Release, compared: Compared, settings: Settings, now: Now) -> None:
    """Add a minute to the evidence for and against the release."""
    striking: set[int] = set()
    established = release.took_over or not release.arrival or release.name == settings.baseline
    reassurance = accompanied = 0.0
    suspect = _SUSPECT * settings.warn_evidence
    for language, (own, reference) in compared.items():
        watch = release.watches[language]
        watch.compare(own, reference, now.minute, striking)
        if suspect <= watch.panel.evidence[REGRESSION] < settings.warn_evidence:
            striking.add(REGRESSION)
        if not reference.rough and (established or reference.comparison != "own_history"):
            reassurance += watch.reassure(own, reference, settings)
        accompanied += own.traffic if reference.comparison == "concurrent" else -own.traffic
    if reassurance:
        had_passed = release.pool.within_margin
        release.pool.reassure(reassurance)
        if release.pool.within_margin and not had_passed:  # no pass while bad news waits in a block
            striking.update(CHANNELS)
    if accompanied >= 0:
        release.accompanied_at = now.clock
    if suspect <= release.pool.evidence[REGRESSION] < settings.page_evidence or _striking_together(release):
        striking.add(REGRESSION)
    # All languages close together. If only the striking ones did, the pool would see the bad news first.
    for channel in CHANNELS:
        every = _CLOSE_EVERY if channel == REGRESSION and len(release.watches) < _MANY_LANGUAGES else _CLOSE_SLOWLY
        if channel in striking or now.clock % every == 0:
            _close_blocks(release, channel, settings, now)


def finished(release: Release, compared: Compared, now: Now) -> list[tuple[Incident, bool]]:
    """The incidents that end in this minute, each with whether the release recovered, rather than left."""
    ended = []
    for incident in release.incidents:
        if incident.language is None:
            covered = compared
        else:
            covered = {incident.language: compared[incident.language]} if incident.language in compared else {}
        if covered:
            incident.recovery.follow(incident.channel, covered, now)
        if release.gone or (incident.language is not None and _has_left(release, incident.language, now)):
            ended.append((incident, False))
        elif incident.recovery.over(now):
            ended.append((incident, True))
    return ended


def resolve(release: Release, incident: Incident, recovered: bool, now: Now) -> None:
    release.incidents.remove(incident)
    spell = Spell(incident.channel, incident.language, incident.since, now.minute)
    release.spells = [*release.spells, spell][-_MOST_SPELLS:]
    release.forget(incident.channel, incident.language)
    if incident.proven or incident.channel == EMPTY or not recovered:
        release.doubt(incident.language)


def acquit(release: Release) -> None:
    """Drop each failure whose alert is over, if the release has passed since, where it failed."""
    release.failures = [
        failure
        for failure in release.failures
        if release.incident(REGRESSION, failure.language)
        or not (release.pool if failure.language is None else release.watches[failure.language].panel).within_margin
    ]


def _close_blocks(release: Release, channel: int, settings: Settings, now: Now) -> None:
    closed = []
    pooled: dict[str, dict[str, Outcome]] = {}
    apart = {one.language for one in release.incidents if one.proven and one.channel == channel}
    for language, watch in release.watches.items():
        if watch.blocks[channel].full and (outcomes := watch.close(channel, now)):
            closed.append(language)
            if language not in apart or None in apart:
                for script, outcome in outcomes.items():
                    pooled.setdefault(script, {})[language] = outcome
    if pooled:
        release.pool.gather(channel, pooled, now)
    if closed:
        escalate(release, channel, closed, settings, now)


def _striking_together(release: Release) -> bool:
    """Many small languages can show a blatant fault that none of them shows alone."""
    together = Block()
    for watch in release.watches.values():
        if (block := watch.blocks[REGRESSION]).full:
            share, votes = block.share, block.votes + block.others
            together.exposure += share * votes
            together.other_exposure += (1 - share) * votes
            together.votes += block.votes
            together.others += block.others
    return together.striking()


def _has_left(release: Release, language: str, now: Now) -> bool:
    watch = release.watches[language]
    usual_gap = (watch.last_seen.clock - watch.first_seen.clock + 1) / watch.minutes
    return now.clock - watch.last_seen.clock >= max(GONE_AFTER, _USUAL_GAPS * usual_gap)
