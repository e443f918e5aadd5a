"""Small streams of events for tests, and reading the results back."""

import json
from random import Random

from tests.support.product import lavr

START = 1_767_225_600_000  # 2026-01-01, in epoch milliseconds
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
GERMAN, KOREAN = "Schöne Grüße", "안녕하세요"


def event(user, text=GERMAN, ts=START, release="r1", **more):
    return {"user_id": f"u{user}", "text": text, "ts": ts, "release": release, **more}


def german(users):
    return [{"user_id": f"u{user}", "languages": ["de-DE"]} for user in range(users)]


def traffic(release, minutes, rate, *, start=START, each=40, seed=0):
    """`each` events a minute, from users who speak once. They carry their languages."""
    random = Random(f"{release} {seed}")
    return [
        event(
            f"{release}-{minute}-{nth}",
            KOREAN if random.random() < rate else GERMAN,
            start + minute * MINUTE + nth * MINUTE // each,
            release,
            languages=["de"],
        )
        for minute in minutes
        for nth in range(each)
    ]


def in_order(*streams):
    return sorted((record for stream in streams for record in stream), key=lambda record: record["ts"])


def write_lines(path, records):
    path.write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records), encoding="utf-8")
    return path


def ask(*args, **options):
    """The JSON that a command prints."""
    result = lavr(*args, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*args, **options):
    """The one line with which a command exits 2."""
    result = lavr(*args, **options)
    assert result.returncode == 2, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


def totals(report):
    return {(row["language"], row["release"]): (row["utterances"], row["violations"]) for row in report["rows"]}
