"""Set a release's shares beside its baseline's, by one property of the utterances at a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from monitor.adapters.store.review import Review
from monitor.counting.dimensions import HINTS, LENGTHS, LONGEST_MEDIUM, LONGEST_SHORT

_MOST_ROWS = 8
_CAUSES = {"script": "script", "letter": "letters", "punctuation": "punctuation"}
_NOTES = {
    "short": f"up to {LONGEST_SHORT} characters",
    "medium": f"up to {LONGEST_MEDIUM}",
    "long": f"over {LONGEST_MEDIUM}",
}
_BUILT_IN = {"length": ("Utterance length", LENGTHS), "hint": ("Hint scenario", HINTS)}


@dataclass(frozen=True)
class Share:
    found: int
    among: int

    @property
    def fraction(self) -> float:
        return self.found / self.among


@dataclass(frozen=True)
class Line:
    name: str
    note: str
    own: Share
    baseline: Share | None


@dataclass(frozen=True)
class Breakdown:
    title: str
    lines: list[Line]
    left_out: int

    @property
    def largest(self) -> float:
        return max(share.fraction for line in self.lines for share in (line.own, line.baseline) if share)


def utterances(review: Review, release: str | None) -> int:
    """Every utterance has one length."""
    return sum(r["utterances"] for r in review.dimensions if (r["release"], r["dimension"]) == (release, "length"))


def by_script(review: Review) -> Breakdown:
    """Each kind of violation, as a share of all utterances."""
    found = {(row["release"], _cause(row["script"], row["cause"])): row["violations"] for row in review.causes}
    names = [name for release, name in found if release == review.release]
    totals = {release: utterances(review, release) for release in (review.release, review.baseline) if release}
    shares = {
        (release, name): Share(found.get((release, name), 0), total)
        for release, total in totals.items()
        for name in names
        if total
    }
    return _breakdown("Scripts", review, shares, names)


def by_signal(review: Review) -> Breakdown:
    shares = {(row["release"], row["signal"]): Share(row["seen"], row["examined"]) for row in review.signals}
    return _breakdown("Signals", review, shares, sorted({row["signal"] for row in review.signals if row["seen"]}))


def by_dimension(review: Review) -> list[Breakdown]:
    """LAVR by length, by hint scenario and by each label, whose values with the most violations come first."""
    labels = sorted({row["dimension"] for row in review.dimensions} - set(_BUILT_IN))
    breakdowns = []
    for dimension in (*_BUILT_IN, *labels):
        rows = sorted((r for r in review.dimensions if r["dimension"] == dimension), key=lambda r: -r["violations"])
        shares = {(row["release"], row["value"]): Share(row["violations"], row["utterances"]) for row in rows}
        values = tuple(row["value"] for row in rows if row["release"] == review.release)
        title, names = _BUILT_IN.get(dimension, (dimension, values))
        breakdowns.append(_breakdown(title, review, shares, list(names), _NOTES if dimension == "length" else {}))
    return breakdowns


def _cause(script: str, cause: str) -> str:
    return f"{script} {_CAUSES[cause]}" if cause in _CAUSES else "Broken text"


def _breakdown(
    title: str,
    review: Review,
    shares: Mapping[tuple[str, str], Share],
    names: list[str],
    notes: Mapping[str, str] | None = None,
) -> Breakdown:
    lines = [
        Line(name, (notes or {}).get(name, ""), own, shares.get((review.baseline or "", name)))
        for name in names
        if (own := shares.get((review.release, name)))
    ]
    return Breakdown(title, lines[:_MOST_ROWS], max(len(lines) - _MOST_ROWS, 0))
