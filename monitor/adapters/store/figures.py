"""The figures behind an alert, from the views."""

from __future__ import annotations

from dataclasses import replace

from monitor.adapters.store.database import Database, Row
from monitor.adapters.store.report import WINDOW, Window
from monitor.alerting.episodes import Episode
from monitor.alerting.figures import Figures, Rates, interval, leading_share, pooled

_EARLIER_SECONDS = 7 * 86_400  # stand in for a baseline that has no traffic beside the release
_CHARACTERS = 5
_OURS = "rule = {rule:String} AND release = {release:String} AND {language:String} IN ('', language)"
_LEADING = f"""
SELECT script, cause FROM causes_between({WINDOW}) WHERE {_OURS} GROUP BY script, cause
ORDER BY script = {{script:String}} DESC, sum(violations) DESC, script, cause LIMIT 1"""
_COMMONEST = f"""
SELECT point FROM violations ARRAY JOIN code_points AS point
WHERE time >= toDateTime({{since:UInt32}}) AND time < toDateTime({{until:UInt32}}) AND {_OURS}
    AND script = {{script:String}} AND cause = {{cause:String}} AND point > 0
GROUP BY point ORDER BY count() DESC, point LIMIT {_CHARACTERS}"""
_LABEL_KEYS = f"""
SELECT arraySort(groupUniqArrayArray(JSONExtractKeys(toString(labels)))) AS keys
FROM (SELECT DISTINCT labels FROM counts_between({WINDOW}) WHERE {_OURS})"""


def figures(database: Database, episode: Episode) -> Figures | None:
    """None for an alert on the monitor itself, and when the counts have expired."""
    if episode.release is None:
        return None
    queries = _Queries(database, episode)
    return queries.of_regression() if episode.kind == "regression" else queries.of_signal()


class _Queries:
    def __init__(self, database: Database, episode: Episode) -> None:
        self._database, self._episode = database, episode
        self._during = Window(episode.since, max(episode.last_evidence, episode.fired_at))
        self._earlier = Window(max(episode.since - _EARLIER_SECONDS, 0), episode.since)

    def of_regression(self) -> Figures | None:
        rows = self._rows(f"SELECT * FROM changes_between({WINDOW}) WHERE {_OURS}")
        if not rows:
            return None
        by_the_view = all(row["baseline"] == self._episode.baseline != self._episode.release for row in rows)
        if by_the_view:
            found = self._summed({row["language"]: _rates(row) for row in rows})
        else:
            found = self._compared(f"SELECT language, utterances, violations FROM lavr_between({WINDOW}) WHERE {_OURS}")
        if by_the_view and len(rows) == 1:
            found = replace(found, low=rows[0]["relative_change_low"], high=rows[0]["relative_change_high"])
        elif found.relative_change is not None:
            [row] = self._rows(f"SELECT max(clustering) AS worst FROM violators_between({WINDOW}) WHERE {_OURS}")
            low, high = interval(found.rates, found.relative_change, row["worst"] or 1)
            found = replace(found, low=low, high=high)
        users = sum(row["affected_users"] or 0 for row in rows)
        return self._with_causes(self._with_splits(replace(found, affected_users=users or None)))

    def of_signal(self) -> Figures | None:
        found = self._compared(
            f"SELECT language, examined AS utterances, seen AS violations FROM signals_between({WINDOW}) "
            f"WHERE {_OURS} AND signal = {{kind:String}}"
        )
        return found if found.rates.utterances else None

    def _compared(self, query: str) -> Figures:
        """The release against the alert's baseline: at the same time if that was running, else just before."""
        baseline = self._episode.baseline
        theirs = self._rows(query, release=baseline) if self._episode.comparison == "concurrent" else []
        theirs = theirs or self._rows(query, self._earlier, release=baseline)
        others = {row["language"]: (row["utterances"], row["violations"]) for row in theirs}
        ours = {row["language"]: (row["utterances"], row["violations"]) for row in self._rows(query)}
        return self._summed({language: Rates(*own, *others.get(language, ())) for language, own in ours.items()})

    def _summed(self, parts: dict[str, Rates]) -> Figures:
        worst = sorted((name for name in parts if parts[name].excess), key=lambda name: -parts[name].excess)
        return Figures(*pooled([Rates(0, 0), *parts.values()]), languages=() if self._episode.language else worst)

    def _with_splits(self, found: Figures) -> Figures:
        query = f"SELECT * FROM lavr_split({WINDOW}, by = {{by:Array(String)}}) WHERE {_OURS}"
        shares = (
            leading_share(name, [(row["split"][0], _rates(row)) for row in self._rows(query, by=[name])])
            for name in ("length", *self._rows(_LABEL_KEYS)[0]["keys"])
        )
        return replace(found, leading=[share for share in shares if share])

    def _with_causes(self, found: Figures) -> Figures:
        for leading in self._rows(_LEADING, script=self._episode.script):
            characters = "".join(chr(row["point"]) for row in self._rows(_COMMONEST, **leading))
            return replace(found, **leading, characters=characters)
        return found

    def _rows(self, query: str, window: Window | None = None, **parameters: object) -> list[Row]:
        episode = self._episode
        ours = {"rule": episode.rule, "release": episode.release, "language": episode.language or ""}
        return (window or self._during).rows(self._database, query, kind=episode.kind, **(ours | parameters))


def _rates(row: Row) -> Rates:
    return Rates(row["utterances"], row["violations"], row["baseline_utterances"] or 0, row["baseline_violations"] or 0)
