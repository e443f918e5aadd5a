"""Fine-tuning examples that teach a model to use a language hint without trusting it blindly."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Any, TypeVar

from monitor.adherence.markers import declare
from monitor.adherence.tags import english_name
from monitor.errors import InputError
from monitor.offline.hints import Wording
from monitor.offline.languages import known_languages, spoken_as
from monitor.offline.rows import Values, audio_of, languages_of, transcript_of
from monitor.offline.scenarios import CORRECT, DISTRACTOR, MIX, NO_HINT, SCENARIOS, scenario_name
from monitor.records.batches import Tags

T = TypeVar("T")

MIXTURE = {NO_HINT: 10.0, CORRECT: 40.0, DISTRACTOR: 35.0, MIX: 15.0}
THINKING_MIXTURE = {NO_HINT: 10.0, DISTRACTOR: 90.0}
DISTRACTOR_COUNTS = {1: 60.0, 2: 30.0, 3: 10.0}
_POOL = (
    "af am ar bg bn ca cs da de el en es et fa fi fil fr gu he hi hr hu hy id is it ja ka kk km kn ko lt lv ml mr ms "
    "nb nl pl pt ro ru sk sl sr sv sw ta te th tr uk ur vi zh"
)
POOL = tuple(_POOL.split())  # as many as the paper draws from; the choice is this project's

AUDIO_TAG = "<audio>"
_DECK = 100
_NO_OFFSET = (None, 0, "", "0", "0.0")


def read_mixture(text: str) -> dict[str, float]:
    """Shares by scenario, from `no-hint=10,correct=40,...`."""
    shares = {scenario_name(name) or "": share for name, share in _shares(text).items()}
    if unknown := sorted(shares.keys() - set(SCENARIOS)):
        raise InputError(f"unknown scenario {unknown[0]!r} in the mixture; choose from {', '.join(SCENARIOS)}")
    return shares


def read_counts(text: str) -> dict[int, float]:
    """Shares by number of distractors, from `1=60,2=30,3=10`."""
    shares = _shares(text)
    if not all(count.isdecimal() and int(count) for count in shares):
        raise InputError(f"a number of distractors is a whole number from 1, as in 1=60,2=30,3=10; got {text!r}")
    return {int(count): share for count, share in shares.items()}


def _shares(text: str) -> dict[str, float]:
    pairs = [item.partition("=") for item in text.split(",")]
    try:
        shares = {name.strip(): float(share.strip().removesuffix("%")) for name, _, share in pairs}
    except ValueError:
        raise InputError(f"shares are written NAME=NUMBER,NAME=NUMBER; got {text!r}") from None
    if min(shares.values()) < 0 or not any(math.isclose(sum(shares.values()), whole) for whole in (1, 100)):
        raise InputError(f"shares cannot be negative and must add up to 100 or to 1; got {text!r}")
    return {name: share for name, share in shares.items() if share}


def deal(shares: Mapping[T, float], random: Random) -> Iterator[T]:
    """Endless draws from shuffled decks, so that each hundred holds every share to within one draw."""
    total = sum(shares.values())
    while True:
        offset = random.random()
        deck: list[T] = []
        for choice, so_far in zip(shares, accumulate(shares.values()), strict=True):
            deck += [choice] * (math.floor(_DECK * so_far / total + offset) - len(deck))
        random.shuffle(deck)
        yield from deck


class Examples:
    """Turns manifest rows into chat examples. The same seed and rows give the same examples."""

    def __init__(
        self,
        wording: Wording,
        seed: int,
        mixture: Mapping[str, float] | None = None,
        counts: Mapping[int, float] = DISTRACTOR_COUNTS,
        pool: Sequence[str] = POOL,
        content_parts: bool = False,
    ) -> None:
        mixture = mixture or (THINKING_MIXTURE if wording.think else MIXTURE)
        self._wording = wording
        self._content_parts = content_parts
        self._random = Random(seed)
        self._scenarios = deal(dict(sorted(mixture.items())), self._random)
        self._counts = deal(dict(sorted(counts.items())), self._random)
        self._most = max(counts) if mixture.keys() & {DISTRACTOR, MIX} else 0
        self._pool = [(name, spoken_as(name)) for name in known_languages(pool)]
        if len(self._pool) < self._most:
            raise InputError(f"a hint can hold {self._most} distractors, but the pool has {len(self._pool)}")

    def make(self, values: Values, default_tags: Tags = ()) -> dict[str, Any]:
        """One example. A bad row raises InputError before anything is drawn, so it does not shift the mixture."""
        _, spoken = languages_of(values, default_tags)
        audio, transcript = audio_of(values), transcript_of(values)
        if transcript is None:
            raise InputError("the field 'text' is missing or empty")
        if values.get("offset") not in _NO_OFFSET:
            raise InputError("the row has an offset, but a chat example takes a whole audio file; cut the clip out")
        if AUDIO_TAG in transcript and not self._content_parts:
            raise InputError(f"the transcript holds {AUDIO_TAG}, which a trainer would take for a second clip")
        scenario, hint = self._draw(spoken)
        answer = declare(map(english_name, spoken), transcript) if self._wording.think else transcript
        chat = self._chat(audio, self._wording.prompt(hint), answer)
        return chat | {"languages": spoken, "scenario": scenario, "hint": hint}

    def _draw(self, spoken: Tags) -> tuple[str, list[str]]:
        heard = set(map(spoken_as, spoken))
        unspoken = [name for name, sound in self._pool if sound not in heard]
        if len(unspoken) < self._most:
            raise InputError(f"the pool has fewer than {self._most} languages that this row does not speak")
        scenario = next(self._scenarios)
        hint = list(spoken) if scenario in (CORRECT, MIX) else []
        if scenario in (DISTRACTOR, MIX):
            hint += self._random.sample(unspoken, next(self._counts))
        self._random.shuffle(hint)  # or the model learns that the first name is the right one
        return scenario, hint

    def _chat(self, audio: str, prompt: str, answer: str) -> dict[str, Any]:
        if self._content_parts:
            asked = [{"type": "audio", "audio": audio}, {"type": "text", "text": prompt}]
            return {"messages": _turns(asked, [{"type": "text", "text": answer}])}
        return {"messages": _turns(AUDIO_TAG + prompt, answer), "audios": [audio]}


def _turns(asked: object, answered: object) -> list[dict[str, object]]:
    return [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
