"""Seeded users and events, with the counts that a correct monitor must find in them."""

from __future__ import annotations

import random
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson

from benchmarks.throughput.phrases import UNSPACED, WORDS
from monitor import check

EVENTS_PER_SECOND = 1e9 / 86_400
RELEASES = ("2027.01", "2027.02")
CANARY_SHARE = 0.1
BILINGUAL_SHARE = 0.3
ACTIVITY_SIGMA = 2.0  # log-normal: the busiest 1% of users say over a third of everything
ENGLISH = "en-US"
WORD_SECONDS = 0.32

Counts = Counter[tuple[str, str, bool]]  # by language, release, and whether it is a violation


@dataclass(frozen=True)
class Shape:
    violations: float = 0.01
    words: tuple[int, int] = (2, 14)
    nested: bool = False
    compression: str = "none"
    share: float = 1  # of --events, so that large records take about as long as small ones


SHAPES = {
    "plain": Shape(),
    "violations": Shape(violations=0.5),
    "long": Shape(words=(100, 300), share=0.2),
    "nested": Shape(nested=True, share=0.5),
    "compressed": Shape(compression="zstd"),
}


@dataclass(frozen=True)
class Traffic:
    shape: Shape
    records: list[tuple[str, bytes]]
    truth: list[tuple[str, str, bool]]

    def first(self, share: float) -> Traffic:
        size = max(1, round(len(self.records) * share))
        return Traffic(self.shape, self.records[:size], self.truth[:size])

    def counts(self) -> Counts:
        return Counter(self.truth)


def _script(tag: str) -> str:
    return unicodedata.name(WORDS[tag][0][0]).split()[0]


_COUNTED_AS = {tag: str(check(words[0], [tag]).language) for tag, words in WORDS.items()}
_INTRUDERS = {
    tag: [other for other in ("ru-RU", "ar", "hi-IN", "th", "ko-KR") if _script(other) != _script(tag)] for tag in WORDS
}


class Population:
    def __init__(self, size: int, seed: int) -> None:
        self._seed = seed
        rng = random.Random(seed)
        self._ids = [f"{rng.getrandbits(64):016x}" for _ in range(size)]
        self._languages = [
            (tag, ENGLISH) if tag != ENGLISH and rng.random() < BILINGUAL_SHARE else (tag,)
            for tag in rng.choices(list(WORDS), [1 / rank for rank in range(1, len(WORDS) + 1)], k=size)
        ]
        activity = np.random.default_rng(seed).lognormal(sigma=ACTIVITY_SIGMA, size=size)
        self._activity = activity / activity.sum()

    def settings(self, ts: int) -> Iterator[dict[str, Any]]:
        for user, languages in zip(self._ids, self._languages, strict=True):
            yield {"user_id": user, "languages": languages, "ts": ts}

    def traffic(self, shape: Shape, size: int, end_ms: int) -> Traffic:
        """Events keyed by user, at the pace of a billion a day, up to `end_ms`. The seed decides all but the times."""
        rng = random.Random(f"events {self._seed}")
        speakers = np.random.default_rng([self._seed, 1]).choice(len(self._ids), size, p=self._activity)
        records, truth = [], []
        for number, speaker in enumerate(speakers.tolist()):
            languages = self._languages[speaker]
            violation = rng.random() < shape.violations
            release = RELEASES[rng.random() < CANARY_SHARE]
            spoken = rng.choice(languages)
            words = rng.choices(WORDS[spoken], k=rng.randint(*shape.words))
            if violation:  # from some word onwards, in a script that none of the user's languages has
                start = rng.randrange(len(words))
                words[start:] = rng.choices(WORDS[rng.choice(_INTRUDERS[languages[0]])], k=len(words) - start)
            text = ("" if spoken in UNSPACED else " ").join(words) + rng.choice(("", ".", "?"))
            event = {
                "event_id": f"{rng.getrandbits(128):032x}",
                "ts": end_ms - int((size - number) * 1000 / EVENTS_PER_SECOND),
                "user_id": self._ids[speaker],
                "release": release,
                **({"payload": _deepgram(text, words, rng)} if shape.nested else {"text": text}),
            }
            # orjson's result keeps its spare capacity; a copy does not.
            records.append((self._ids[speaker], bytes(memoryview(orjson.dumps(event)))))
            truth.append((_COUNTED_AS[languages[0]], release, violation))
        return Traffic(shape, records, truth)


def _deepgram(text: str, words: list[str], rng: random.Random) -> dict[str, Any]:
    """A final result of Deepgram's streaming API, with its timing for each word."""
    times = [round(index * WORD_SECONDS, 2) for index in range(len(words) + 1)]
    timed = [
        {"word": word, "start": start, "end": end, "confidence": round(rng.random(), 4)}
        for word, start, end in zip(words, times, times[1:], strict=False)
    ]
    return {
        "type": "Results",
        "channel_index": [0, 1],
        "start": 0.0,
        "duration": times[-1],
        "is_final": True,
        "speech_final": True,
        "channel": {"alternatives": [{"transcript": text, "confidence": round(rng.random(), 4), "words": timed}]},
        "metadata": {"request_id": f"{rng.getrandbits(128):032x}", "model_info": {"name": "general", "arch": "nova-3"}},
    }
