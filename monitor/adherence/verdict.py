"""Judge one text."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from monitor.adherence import signals
from monitor.adherence.characters import script_name
from monitor.adherence.markers import read_output, split_output
from monitor.adherence.reader import Reader
from monitor.adherence.repetition import repeats
from monitor.adherence.rule import CAUSES, DEFAULT, Profile, Rule

_NO_OFFENDERS: dict[str, str] = {}


class Verdict:
    """What the rule says of one text. Everything but `violation` is worked out when it is read."""

    __slots__ = ("_detected", "_offenders", "_profile", "_text", "violation")

    violation: bool | None
    """Whether a character is outside every language's alphabet. None if the text is unscored."""

    def __init__(
        self, violation: bool | None, offenders: dict[str, str], text: str, profile: Profile, detected: str | None
    ) -> None:
        self.violation = violation
        self._offenders = offenders
        self._text = text
        self._profile = profile
        self._detected = detected

    @property
    def characters(self) -> tuple[str, ...]:
        """The distinct offenders, in order of appearance."""
        return tuple(self._offenders)

    @property
    def cause(self) -> str | None:
        """The gravest among the offenders: `broken`, `script`, `letter` or `punctuation`."""
        return max(self._offenders.values(), key=CAUSES.index) if self._offenders else None

    @property
    def script(self) -> str | None:
        """The English name of the script of the first offender with that cause."""
        cause = self.cause
        for char, own_cause in self._offenders.items():
            if own_cause == cause:
                return script_name(char)
        return None

    @property
    def signals(self) -> tuple[str, ...]:
        """Signs of wrong output that are not violations. None are looked for without a usable language."""
        if self._profile.reason:
            return ()
        transcript, declared, marked = read_output(self._text)
        content = 0
        for bits in set(map(signals.content_of, set(transcript))):
            content |= bits
        heard = (*declared, self._detected) if self._detected else declared
        other = heard and signals.declares_other(heard, self._profile.languages)
        return signals.signal_names(
            signals.content_signals(content, self._profile.alphabets[0].beyond_ascii)
            | signals.MARKUP * marked
            | signals.REPETITION * repeats(transcript)
            | signals.DECLARED_OTHER * bool(other)
        )

    @property
    def reason(self) -> str | None:
        """Why the text is unscored: `no_language`, `unknown_language` or `empty`."""
        return (self._profile.reason or "empty") if self.violation is None else None

    @property
    def unknown(self) -> str | None:
        """The tag behind `unknown_language`."""
        return self._profile.unknown or None

    @property
    def language(self) -> str | None:
        """The name that the text is counted under."""
        return self._profile.language or None

    @property
    def languages(self) -> frozenset[str]:
        """The names of all the languages that it was checked against."""
        return self._profile.languages

    @property
    def declared(self) -> str | None:
        """The language that a prefix such as `<|ko|>` declares."""
        return split_output(self._text)[0]

    @property
    def transcript(self) -> str:
        """The text as it was judged: without markers, in NFC."""
        return read_output(self._text).transcript

    def as_dict(self) -> dict[str, Any]:
        """The verdict as `lavr check --json` prints it."""
        return {
            "violation": self.violation,
            "characters": self.characters,
            "script": self.script,
            "cause": self.cause,
            "signals": self.signals,
            "reason": self.reason,
            "unknown": self.unknown,
            "language": self.language,
            "declared": self.declared,
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().values()))

    def __repr__(self) -> str:
        return f"Verdict({', '.join(f'{name}={value!r}' for name, value in self.as_dict().items())})"


def check(
    text: str, languages: Iterable[str], *, rule: Rule = DEFAULT, detected_language: str | None = None
) -> Verdict:
    """Judge a transcript against a user's languages, of which the first is the one that it is counted under."""
    profile, reader = _prepare(rule, (languages,) if isinstance(languages, str) else tuple(languages))
    if reader is None:
        return Verdict(None, _NO_OFFENDERS, text, profile, detected_language)
    if reader.clean.fullmatch(text):
        return Verdict(False, _NO_OFFENDERS, text, profile, detected_language)
    offenders = reader.offenders(text)
    violation = None if offenders is None else bool(offenders)
    return Verdict(violation, offenders or _NO_OFFENDERS, text, profile, detected_language)


@lru_cache(maxsize=4096)
def _prepare(rule: Rule, languages: tuple[str, ...]) -> tuple[Profile, Reader | None]:
    profile = rule.profile(languages)
    return profile, None if profile.reason else _reader(rule, profile.alphabets)


_reader = lru_cache(maxsize=4096)(Reader)
