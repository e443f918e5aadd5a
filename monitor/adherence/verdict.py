"""Judge one text."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from monitor.adherence import signals
from monitor.adherence.characters import reportable, script_name, traits_of
from monitor.adherence.markers import read_output, split_output
from monitor.adherence.repetition import repeats
from monitor.adherence.rule import CAUSES, DEFAULT, Profile, Rule

_FIELDS = ("violation", "characters", "script", "cause", "signals", "reason", "language", "declared")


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
        return max(self._offenders.values(), key=CAUSES.index, default=None)

    @property
    def script(self) -> str | None:
        """The English name of the script of the first offender with that cause."""
        cause = self.cause
        return next((script_name(traits_of(c).script) for c, own in self._offenders.items() if own == cause), None)

    @property
    def signals(self) -> tuple[str, ...]:
        """Signs of wrong output that are not violations. None are looked for without a usable language."""
        if self._profile.reason:
            return ()
        transcript, declared, marked = read_output(self._text)
        content = 0
        for bits in set(map(_content_of, set(transcript))):
            content |= bits
        other = signals.declares_other((*declared, self._detected or ""), self._profile.languages)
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
    def declared(self) -> str | None:
        """The language that a prefix such as `<|ko|>` declares."""
        return split_output(self._text)[0]

    @property
    def transcript(self) -> str:
        """The text as it was judged: without markers, in NFC."""
        return read_output(self._text).transcript

    def as_dict(self) -> dict[str, Any]:
        """The verdict as `lavr check --json` prints it."""
        return {name: getattr(self, name) for name in _FIELDS} | {"unknown": self.unknown}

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
    profile, known = _reader(rule, (languages,) if isinstance(languages, str) else tuple(languages))
    transcript = read_output(text).transcript
    if profile.reason or not any(map(_content_of, transcript)):
        return Verdict(None, {}, text, profile, detected_language)
    offenders = {}
    for char in dict.fromkeys(transcript):
        if char not in known:
            known[char] = rule.offence(char, profile.alphabets)
        if known[char]:
            offenders[reportable(char)] = known[char]
    return Verdict(bool(offenders), offenders, text, profile, detected_language)


_content_of = lru_cache(maxsize=65_536)(signals.content_of)


@lru_cache(maxsize=1024)
def _reader(rule: Rule, languages: tuple[str, ...]) -> tuple[Profile, dict[str, str]]:
    return rule.profile(languages), {}
