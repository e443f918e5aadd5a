"""A large store for timing queries: a month of 50 languages and 5 live releases, written without the pipeline.

Every language and release has three lengths in every minute. Violations come in several scripts and cluster in a few
users. The last hour goes through the log: part of it is sealed into minutes alone, and the last minute is not sealed.
"""

from __future__ import annotations

from monitor.adapters.store.alerts import save_episodes, save_standings
from monitor.adapters.store.database import Database
from monitor.adapters.store.sealing import Retention, seal
from monitor.alerting.episodes import Episode
from monitor.detection.standings import Standing

LANGUAGES = (  # noqa: SIM905
    "en hi es pt zh-Hans ar ru ja de fr id ko tr it vi bn ur pl th uk fa nl ta te mr ro ms el cs sv hu he zh-Hant fil "
    "gu kn ml da fi nb sk bg hr sr lt sl lv et ca sw"
).split()
RELEASES = ["7.0.0", "7.0.1", "7.1.0", "7.1.1", "7.2.0-canary"]
RULE = "benchmark"
_VIOLATIONS_A_MINUTE = 70
_DAY_MINUTES = 1440
_LOGGED_MINUTES = 45
_NEVER = "toDateTime(4294967295)"

_MINUTE = "{start:UInt32} + intDiv(number, PER) AS minute, toDateTime(minute * 60, 'UTC') AS time"
_NAMES = f"'{RULE}' AS rule, {LANGUAGES}[l + 1] AS language, {RELEASES}[r + 1] AS release"

# The l-th language has traffic in proportion to 1 / (l + 1), and each release has half that of the one before.
_VIOLATIONS = f"""
WITH minute * PER + number % PER AS n, (salt -> cityHash64(n, salt) / 18446744073709551616.) AS random,
    toUInt8(pow(51, random(1))) - 1 AS l, toUInt8(-log2(1 - random(2) * 31 / 32)) AS r,
    toUInt8(pow(random(3), 2) * 6) + 1 AS kind
SELECT {_MINUTE}, {_NAMES}, ['Latin', 'Latin', 'Han', 'Cyrillic', 'Arabic', 'Thai'][kind] AS script,
    ['script', 'letter', 'script', 'script', 'script', 'script'][kind] AS cause,
    arrayMap(i -> toUInt32([97, 224, 19968, 1072, 1576, 3585][kind] + pow(random(i), 2) * 18), [4, 5, 6])
        AS code_points,
    cityHash64(l, r, toUInt32(pow(random(7), 3) * 1000000 / (l + 1) / exp2(r))) AS user,
    toFloat32(10) AS user_utterances, random(8) < 0.7 AS vote, 'kafka:asr.events' AS stream, n % 4 AS partition,
    n AS offset
FROM numbers(({{stop:UInt32}} - {{start:UInt32}}) * PER)""".replace("PER", str(_VIOLATIONS_A_MINUTE))

_COUNTS = f"""
WITH number % 750 AS cell, intDiv(cell, 15) AS l, intDiv(cell, 3) % 5 AS r
SELECT {_MINUTE.replace("PER", "750")}, {_NAMES}, ['short', 'medium', 'long'][cell % 3 + 1] AS length, 'none' AS hint,
    '{{}}' AS labels, 'scored' AS outcome, '' AS reason, '' AS tag, '' AS script, '' AS cause,
    toUInt64(1 + (200 + cityHash64(minute, cell) % 100) / (l + 1) / exp2(r)) AS records, records AS eligible,
    toUInt64(0) AS habitual, [0, intDiv(records, 15), 0, 0, 0] AS signals,
    [records, records, records, records, 0] AS signals_examined, signals_examined AS signals_eligible,
    signals AS signals_votes
FROM numbers(({{stop:UInt32}} - {{start:UInt32}}) * 750)
UNION ALL
SELECT minute, time, rule, language, release, ['short', 'short', 'medium', 'long'][offset % 4 + 1], 'none', '{{}}',
    'scored', '', '', script, cause, 1, vote, 0, [0, 0, 0, 0, 0], [1, 1, 1, 1, 0], [1, 1, 1, 1, 0], [0, 0, 0, 0, 0]
FROM ({_VIOLATIONS})"""

_HOURS = """
SELECT any(after), any(through), any(expires), toStartOfHour(time) AS hour, rule, language, release, length, hint,
    labels, outcome, reason, tag, script, cause, sum(records), sum(eligible), sum(habitual), sumForEach(signals),
    sumForEach(signals_examined), sumForEach(signals_eligible), sumForEach(signals_votes)
FROM sealed_minutes WHERE through = {seq:UInt64} GROUP BY ALL"""


def build(database: Database, present: int, days: int = 30) -> None:
    """Fill a migrated, empty store with the `days` before the epoch minute `present`."""
    logged = present - _LOGGED_MINUTES
    starts = range(present - days * _DAY_MINUTES, logged, _DAY_MINUTES)
    for seq, start in enumerate(starts, 1):
        _write_sealed(database, seq, start, min(start + _DAY_MINUTES, logged))
    for table in ("sealed_minutes", "sealed_hours", "sealed_violations"):
        database.execute(f"OPTIMIZE TABLE {table}")
    _write_log(database, len(starts) + 1, logged, present - 1)
    seal(database, Retention())
    _write_log(database, len(starts) + _LOGGED_MINUTES, present - 1, present)
    _write_verdicts(database, present)


def _write_sealed(database: Database, seq: int, start: int, stop: int) -> None:
    parameters = {"seq": seq, "start": start, "stop": stop}
    for table, rows in (("sealed_minutes", _COUNTS), ("sealed_violations", _VIOLATIONS)):
        columns = f"{{seq:UInt64}} - 1, {{seq:UInt64}}, {_NEVER}, * EXCEPT minute"
        database.execute(f"INSERT INTO {table} SELECT {columns} FROM ({rows})", parameters)
    database.execute(f"INSERT INTO sealed_hours {_HOURS}", parameters)


def _write_log(database: Database, seq: int, start: int, stop: int) -> None:
    """A commit for each minute, numbered from `seq`."""
    query = f"""
    INSERT INTO commits SELECT {{seq:UInt64}} + minute - {{start:UInt32}}, minute,
        now() - ({{stop:UInt32}} - minute) * 60,
        ['kafka:asr.events'], [0], [minute], [minute + 1], [0], [0], [toDateTime(minute * 60 + 59)], [false], [[]],
        counts.* EXCEPT minute, found.* EXCEPT minute
    FROM (SELECT minute, * EXCEPT minute APPLY groupArray FROM ({_COUNTS}) GROUP BY minute) AS counts
    JOIN (SELECT minute, * EXCEPT minute APPLY groupArray FROM ({_VIOLATIONS}) GROUP BY minute) AS found USING minute"""
    database.execute(query, {"seq": seq, "start": start, "stop": stop})


def _write_verdicts(database: Database, present: int) -> None:
    """What a detector might have concluded, so that the views find baselines and the page has an alert to show."""
    baseline, *others = RELEASES
    standings = [
        Standing(release, language, "candidate", baseline, "concurrent", "passed", 1, present - 1, True)
        if release in others
        else Standing(release, language, "baseline", None, "own_history", "inconclusive", 1, present - 1, True)
        for release in RELEASES
        for language in (None, *LANGUAGES)
    ]
    save_standings(database, ((RULE, standing) for standing in standings))
    then = (present - _DAY_MINUTES) * 60
    alert = Episode("regression", "warn", others[-1], "hi", then, then + 3600, then, then, RULE, baseline, "concurrent")
    save_episodes(database, [alert])
