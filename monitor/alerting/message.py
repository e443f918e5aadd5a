"""An alert in words. It holds no transcript and no user id."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from urllib.parse import quote, urlencode

from monitor.alerting.episodes import Episode, rfc3339
from monitor.alerting.figures import Figures, Share

_WORD_BREAK = "\N{ZERO WIDTH SPACE}"
_CHAT_MARKUP = re.compile(r"<(?=[!@#]|\w+:)|(?<![^\W_])@|@(?=channel|here|everyone|all|room)|\](?=\()", re.IGNORECASE)
_MOST_LANGUAGES = 5
_SUBJECTS = {
    "regression": "LAVR",
    "empty": "Empty output",
    "ascii_only": "ASCII-only output",
    "markup": "Leaked markup",
    "repetition": "Repetition",
    "declared_other": "Output declared as another language",
}


@dataclass(frozen=True)
class Links:
    public_url: str = ""
    runbook_url: str = ""

    def dashboard(self, episode: Episode) -> str:
        if not self.public_url or episode.release is None:
            return self.public_url
        query = {"release": episode.release} | ({"language": episode.language} if episode.language else {})
        return f"{self.public_url.rstrip('/')}/release?{urlencode(query, quote_via=quote)}"

    def runbook(self, episode: Episode) -> str:
        return f"{self.runbook_url or 'docs/runbook.md'}#{episode.kind}"


@dataclass(frozen=True)
class Message:
    episode: Episode
    figures: Figures | None
    title: str
    description: str
    dashboard: str
    runbook: str
    ended: int | None = None  # when the receiver was told that it is over; None while it is to fire

    def as_json(self) -> dict[str, object]:
        words = {"title": self.title, "description": self.description}
        links = {"dashboard_url": self.dashboard or None, "runbook_url": self.runbook}
        status = {"status": "firing" if self.ended is None else "resolved"}
        return status | self.episode.as_json() | words | links | {"figures": self.figures and asdict(self.figures)}


def plain(text: str) -> str:
    """Users' text on one line, in which no chat service finds a mention or a link with a hidden target."""
    escaped = "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
    return _CHAT_MARKUP.sub(rf"\g<0>{_WORD_BREAK}", escaped)


def compose(episode: Episode, figures: Figures | None, links: Links) -> Message:
    """Without `figures` the message says so, since a page must not wait for them."""
    if episode.release is None:
        title = f"lavr-monitor: {episode.kind.replace('_', ' ')}"
        lines = [plain(episode.summary)]
    else:
        where = f"in {episode.language}" if episode.language else "across languages"
        title = f'{_SUBJECTS.get(episode.kind, episode.kind)} is up {where} on release "{plain(episode.release)}"'
        lines = list(_findings(episode, figures)) if figures else [f"Against {_baseline(episode)}; no figures yet."]
    ended = "" if episode.resolved_at is None else f"; resolved at {rfc3339(episode.resolved_at)}"
    lines.append(f"Since {rfc3339(episode.since)}; fired at {rfc3339(episode.fired_at)}{ended}.")
    if episode.kind == "regression":
        lines.append(f"The records: lavr offenders --alert {episode.id}")
    return Message(episode, figures, title, "\n".join(lines), links.dashboard(episode), links.runbook(episode))


def _findings(episode: Episode, figures: Figures) -> Iterator[str]:
    rates = figures.rates
    theirs = _rate(rates.baseline_violations, rates.baseline_utterances)
    yield f"{_rate(rates.violations, rates.utterances)}, against {theirs} for {_baseline(episode)}."
    if change := _change(figures):
        yield f"Relative change: {change}."
    if figures.affected_users is not None:
        yield f"Affected users: {figures.affected_users:,}."
    if figures.languages:
        yield f"Most of the rise is in {', '.join(figures.languages[:_MOST_LANGUAGES])}."
    if figures.cause:
        characters = ", ".join(f"{plain(char)} (U+{ord(char):04X})" for char in figures.characters)
        yield f"Leading script: {figures.script}. Cause: {figures.cause}. Characters: {characters or 'unknown'}."
    confined = [share for share in figures.leading if share.confines]
    for share in confined:
        yield f"Confined to {_named(share)}: {share.of_rise:.0%} of the rise in {share.of_traffic:.0%} of the traffic."
    if figures.leading and not confined:
        yield f"Not confined to one {' or '.join(plain(share.dimension) for share in figures.leading)}."


def _baseline(episode: Episode) -> str:
    if episode.comparison == "own_history":
        return "its own earlier days"
    return f'baseline "{plain(episode.baseline)}"' + (" on earlier days" if episode.comparison == "history" else "")


def _rate(violations: int, utterances: int) -> str:
    return f"{violations / utterances:.2%} ({violations:,} of {utterances:,} utterances)" if utterances else "no data"


def _change(figures: Figures) -> str:
    change, low, high = (
        None if value is None else f"{value:+,.0%}" for value in (figures.relative_change, figures.low, figures.high)
    )
    if change is None:
        return f"at least {low}, with 95% confidence" if low else ""
    return f"{change} (95% interval {low} {f'to {high}' if high else 'or more'})" if low else change


def _named(share: Share) -> str:
    if share.dimension == "length":
        return f"{share.value} utterances"
    return f'{plain(share.dimension)} "{plain(share.value)}"'
