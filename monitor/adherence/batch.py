"""Judge a batch of texts. It agrees with `check` on every text, at a small fraction of the cost."""

from __future__ import annotations

from array import array
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from numpy.typing import NDArray

from monitor.adherence import signals
from monitor.adherence.flags import MAY_CHANGE_OFFENDERS, MAY_CHANGE_VERDICT, OFFENDS, FlagTable
from monitor.adherence.loops import looping
from monitor.adherence.markers import read_output
from monitor.adherence.rule import CAUSES, DEFAULT, Profile, Rule
from monitor.adherence.scan import SCRIPTS, Scan, scan
from monitor.adherence.sieve import Sieve
from monitor.adherence.tags import LONGEST_TAG
from monitor.adherence.texts import Texts

__all__ = ["CAUSES", "SCRIPTS", "Judge", "Verdicts"]

# Repetition is looked for in a share of a batch, within these bounds.
SAMPLED_TEXTS, FEWEST_SAMPLED_CHARACTERS, MOST_SAMPLED_CHARACTERS = 1_000, 20_000, 50_000
SAMPLED_SHARE = 0.05

_NOT_DECLARED, _OWN, _OTHER = range(3)
_MAY_CHANGE = MAY_CHANGE_VERDICT | MAY_CHANGE_OFFENDERS
_ALWAYS_EXAMINED = signals.EMPTY | signals.ASCII_ONLY | signals.MARKUP
_CONTENT_SIGNALS = np.array(
    [signals.content_signals(content, beyond) for beyond in (False, True) for content in range(signals.CONTENTS)],
    np.uint8,
)


@dataclass(frozen=True)
class Verdicts:
    """An entry for each text. Where the profile is not usable, all but `length` is zero."""

    usable: NDArray[np.bool_]
    scored: NDArray[np.bool_]  # usable and not empty
    violation: NDArray[np.bool_]
    cause: NDArray[np.uint8]  # into CAUSES
    script: NDArray[np.uint8]  # into SCRIPTS
    characters: NDArray[np.uint32]  # the first three distinct offenders, padded with zeros; never a surrogate
    signals: NDArray[np.uint8]  # bit i is SIGNALS[i]
    examined: NDArray[np.uint8]  # the signals that were looked for
    length: NDArray[np.intp]  # characters, as the text arrived


class Judge:
    """Judges batches under one rule. It is not safe to share between threads."""

    def __init__(self, rule: Rule = DEFAULT) -> None:
        self.rule = rule
        self.profiles: list[Profile] = []
        self._table = FlagTable(rule)
        self._sieve = Sieve(self._table)
        self._ids: dict[tuple[str, ...], int] = {}
        self._facts = array("q")  # three for each profile: usable, its set of alphabets, its row of _CONTENT_SIGNALS
        self._table.set_id(rule.profile(["en"]).alphabets)  # set 0 stands in where a profile has none
        self.profile(())

    def profile(self, tags: tuple[str, ...]) -> int:
        """Number a list of languages: `profiles[id]` describes it. Ids are dense, and 0 is the empty list."""
        known = self._ids.get(tags)
        if known is not None:
            return known
        profile = self.rule.profile(tags)
        if profile.reason:
            self._facts.extend((False, 0, 0))
        else:
            beyond_ascii = profile.alphabets[0].beyond_ascii
            self._facts.extend((True, self._table.set_id(profile.alphabets), beyond_ascii * signals.CONTENTS))
        self._ids[tags] = len(self.profiles)
        self.profiles.append(profile)
        return self._ids[tags]

    def __call__(
        self, texts: list[str] | Texts, profiles: NDArray[np.integer], detected: list[str | None] | None = None
    ) -> Verdicts:
        """Judge each text against its profile. `detected` holds the languages that the model says it heard."""
        facts = np.frombuffer(self._facts, np.intp).reshape(-1, 3).take(profiles, axis=0)
        usable, sets, content_rows = facts[:, 0].astype(bool), facts[:, 1], facts[:, 2]
        texts = texts if isinstance(texts, Texts) else Texts.of(texts)
        found = scan(self._sieve, texts, sets)
        sample = np.arange(0, len(texts), _stride(texts.length))
        loops = _looping(texts.take(sample), found.flags[sample])
        declarations = self._read_again(found, texts, sets, usable)

        seen = _CONTENT_SIGNALS.take(content_rows + (found.flags & (signals.CONTENTS - 1)))
        seen[sample[loops]] |= signals.REPETITION
        examined = np.full(len(texts), _ALWAYS_EXAMINED, np.uint8)
        examined[sample] |= signals.REPETITION
        if declarations:
            seen[list(declarations)] |= signals.MARKUP
        if detected is not None or declarations:
            other = self._declared_other(profiles, detected, declarations)
            examined[other != _NOT_DECLARED] |= signals.DECLARED_OTHER
            seen[other == _OTHER] |= signals.DECLARED_OTHER

        scored = usable & (seen & signals.EMPTY == 0)
        violation = scored & (found.cause != 0)
        found.characters[~violation & (found.cause != 0)] = 0
        return Verdicts(
            usable=usable,
            scored=scored,
            violation=violation,
            cause=found.cause * violation,
            script=found.script * violation,
            characters=found.characters,
            signals=seen * usable,
            examined=examined * usable,
            length=texts.length,
        )

    def _read_again(
        self, found: Scan, texts: Texts, sets: NDArray[np.intp], usable: NDArray[np.bool_]
    ) -> dict[int, tuple[str, ...]]:
        """Correct the scan where removing markers or NFC matters. Returns what each text with markers declares."""
        doubts = np.where(found.flags >= OFFENDS, _MAY_CHANGE, MAY_CHANGE_VERDICT)
        declarations, transcripts = {}, {}
        doubtful = ((found.flags & doubts).astype(bool) & usable).nonzero()[0]
        for index, text in zip(doubtful.tolist(), texts.take(doubtful), strict=True):
            transcript, declared, marked = read_output(text)
            if transcript != text:
                transcripts[index] = transcript
            if marked:
                declarations[index] = declared
        if transcripts:
            changed = np.fromiter(transcripts, np.intp)
            found.replace(changed, scan(self._sieve, Texts.of(list(transcripts.values())), sets[changed]))
        return declarations

    def _declared_other(
        self, profiles: NDArray[np.integer], detected: list[str | None] | None, declarations: dict[int, tuple[str, ...]]
    ) -> NDArray[np.uint8]:
        """For each text, the larger of what its detected and its declared languages say."""
        answers = np.zeros(len(profiles), np.uint8)
        if detected is not None:
            tags = list(set(detected))
            numbers = {tag: number for number, tag in enumerate(tags)}
            pairs = np.fromiter(map(numbers.__getitem__, detected), np.int64, len(detected)) * len(self.profiles)
            distinct, inverse = np.unique(pairs + profiles, return_inverse=True)
            asked = (divmod(pair, len(self.profiles)) for pair in distinct.tolist())
            said = [
                _compare(((tags[tag] or "")[: LONGEST_TAG + 1],), self.profiles[profile].languages)
                for tag, profile in asked
            ]
            answers = np.array(said, np.uint8).take(inverse)
        marked = np.fromiter(declarations, np.intp)
        languages = [self.profiles[profile].languages for profile in profiles[marked].tolist()]
        answers[marked] = np.maximum(answers[marked], list(map(_compare, declarations.values(), languages)))
        return answers


def _stride(lengths: NDArray[np.intp]) -> int:
    """How far apart the texts are in which repetition is looked for. In a small batch that is every text."""
    total = int(lengths.sum())
    sampled = min(max(total * SAMPLED_SHARE, FEWEST_SAMPLED_CHARACTERS), MOST_SAMPLED_CHARACTERS)
    return max(ceil(total / sampled), ceil(len(lengths) / SAMPLED_TEXTS), 1)


def _looping(texts: list[str], flags: NDArray[np.uint16]) -> NDArray[np.bool_]:
    transcripts = list(texts)
    for index in (flags & _MAY_CHANGE).nonzero()[0].tolist():
        transcripts[index] = read_output(texts[index]).transcript
    return looping(transcripts)


@lru_cache(maxsize=65_536)
def _compare(declared: tuple[str, ...], languages: frozenset[str]) -> int:
    return {None: _NOT_DECLARED, False: _OWN, True: _OTHER}[signals.declares_other(declared, languages)]
