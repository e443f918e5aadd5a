"""The report and the alert history as tables for a person."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from monitor.cli.output import print_table, printable

if TYPE_CHECKING:
    from monitor.alerting.episodes import Episode

Row = Mapping[str, Any]
_FIGURES = ("utterances", "violations", "LAVR", "with habit", "change", "users")


def print_report(report: Row, by: Sequence[str] = ()) -> None:
    if not any(report["records"].values()):
        print("No records.")
        return
    rows = report["rows"]
    leading: dict[tuple[str, ...], str] = {}
    for cause in report["causes"]:
        leading.setdefault(_key(cause), f"{cause['script']} ({cause['cause']})")
    columns: dict[str, list[Any]] = {name: [row[name] or None for row in rows] for name in ("language", "release", *by)}
    if len({row["rule"] for row in rows}) > 1:
        columns["rule"] = [row["rule"] for row in rows]
    columns |= {name: [f"{row[name]:,}" for row in rows] for name in ("utterances", "violations")}
    columns["LAVR"] = [f"{row['lavr']:.2%}" for row in rows]
    if any(row.get("lavr_with_habit", row["lavr"]) != row["lavr"] for row in rows):
        columns["with habit"] = [f"{row['lavr_with_habit']:.2%}" for row in rows]
    columns["baseline"] = [_baseline(row) for row in rows]
    columns["change"] = [_change(row["relative_change"]) for row in rows]
    if not by:
        columns["95% interval"] = [_interval(row) for row in rows]
        columns["status"] = [row["status"] for row in rows]
        columns["mostly"] = [leading.get(_key(row)) for row in rows]
    if rows:
        print_table(list(columns), zip(*columns.values(), strict=True), _FIGURES)
    _print_signals(report["signals"])
    if unset := report["unset_languages"]:
        print("\nLanguages that users seem to speak but have not set")
        cells = ([row["language"], row["script"], row["seems_to_speak"], f"{row['users']:,}"] for row in unset[:20])
        print_table(["set to", "writes", "seems to speak", "users"], cells, _FIGURES)
    print(f"\nRecords: {describe_records(report['records'], report['reasons'])}")


def warn_of_unscored(scored: int, reasons: Sequence[Row]) -> None:
    """On standard error, so that it also reaches someone who asked for JSON."""
    from monitor.alerting.diagnosis import warning

    counts = Counter({"": scored})
    for row in reasons:
        counts[row["reason"]] += row["records"]
    if text := warning(counts):
        print(f"lavr: warning: {text}", file=sys.stderr)


def describe_records(records: Mapping[str, int], reasons: Sequence[Row]) -> str:
    why = defaultdict(list)
    for row in reasons:
        tag = f" {printable(row['tag'])!r}" if row.get("tag") else ""
        why[row["outcome"]].append(f"{row['records']:,} {row['reason']}{tag}")
    counts = (
        f"{n:,} {outcome}" + (f" ({', '.join(why[outcome])})" if why[outcome] else "") for outcome, n in records.items()
    )
    return ", ".join(counts)


def print_alerts(episodes: Sequence[Episode]) -> None:
    if not episodes:
        print("No alerts.")
        return
    rows = (
        [
            _time(alert.fired_at),
            "still firing" if alert.resolved_at is None else _time(alert.resolved_at),
            alert.severity,
            alert.kind,
            alert.release,
            alert.language or ("all" if alert.release else None),
            alert.summary or ", ".join(filter(None, [_against(alert), alert.script and f"mostly {alert.script}"])),
        ]
        for alert in episodes
    )
    print_table(["fired (UTC)", "resolved", "severity", "kind", "release", "language", "detail"], rows)


def _print_signals(signals: Sequence[Row]) -> None:
    seen: Counter[tuple[str, str]] = Counter()
    examined: Counter[tuple[str, str]] = Counter()
    for row in signals:
        seen[row["release"], row["signal"]] += row["seen"]
        examined[row["release"], row["signal"]] += row["examined"]
    if names := list(dict.fromkeys(signal for _, signal in +seen)):
        print("\nSignals, as a share of the output examined")
        rows = (
            [
                release,
                *(f"{seen[release, n] / examined[release, n]:.2%}" if examined[release, n] else None for n in names),
            ]
            for release in sorted({release for release, _ in examined})
        )
        print_table(["release", *names], rows, names)


def _key(row: Row) -> tuple[str, ...]:
    return row["rule"], row["language"], row["release"]


def _baseline(row: Row) -> str | None:
    if row["comparison"] == "own_history":
        return "its own history"
    return row["baseline"] and row["baseline"] + (" (earlier)" if row["comparison"] == "history" else "")  # type: ignore[no-any-return]


def _against(alert: Episode) -> str:
    if alert.comparison == "own_history":
        return "against its own history"
    return f"against {'earlier days of ' if alert.comparison == 'history' else ''}{alert.baseline}"


def _change(change: float | None) -> str | None:
    return None if change is None else f"{change:+,.0%}"


def _interval(row: Row) -> str | None:
    low, high = _change(row["relative_change_low"]), _change(row["relative_change_high"])
    return low and (f"{low} to {high}" if high else f"{low} or more")


def _time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"
