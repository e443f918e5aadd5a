"""The rule: which characters offend against a list of languages, and why. Every path takes its answers from here."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from monitor.adherence import additions, markers
from monitor.adherence.alphabets import Alphabet, alphabet_of, every_letter, lower
from monitor.adherence.characters import Kind, own_script, spelling, traits_of
from monitor.adherence.normal_form import may_replace, nfc
from monitor.adherence.tables import cldr, unicode
from monitor.adherence.tags import ALIASES, LONGEST_TAG, Locale, locale_of, names_no_language, split_tags
from monitor.errors import InputError

RULES = ("default", "literal")
CAUSES = ("", "punctuation", "letter", "script", "broken")
"""From the mildest to the gravest. A text's cause is the gravest among its offenders."""

_REVISION = 1  # raise it with any change of code that changes a verdict; changes of data are seen without it


@dataclass(frozen=True)
class Adjustment:
    """Characters that one language gains or loses, in either case: a table `[alphabets.<tag>]`."""

    allow: str = ""
    forbid: str = ""


@dataclass(frozen=True, slots=True)
class Profile:
    """A list of languages as a rule reads it."""

    language: str = ""  # the name it is counted under; empty if it cannot be scored
    languages: frozenset[str] = frozenset()
    alphabets: tuple[Alphabet, ...] = ()  # the first language's comes first
    reason: str = ""  # why it cannot be scored: `no_language` or `unknown_language`
    unknown: str = ""  # the first unknown tag


class Rule:
    """The default or the literal rule, with adjustments by language tag. Raises InputError on a bad name or tag."""

    def __init__(self, name: str = "default", alphabets: Mapping[str, Adjustment] | None = None) -> None:
        if name not in RULES:
            raise InputError(f"unknown rule {name!r}; choose {' or '.join(RULES)}")
        self.name = name
        self._adjustments = [_read_adjustment(tag, adjustment) for tag, adjustment in (alphabets or {}).items()]

    def __repr__(self) -> str:
        return f"<Rule {self.version}>"

    @cached_property
    def version(self) -> str:
        """A short name, such as `default-1f0c2a9e`, that changes whenever verdicts could."""
        from hashlib import sha256

        adjustments = sorted(
            repr((at, sorted(allow), sorted(forbid))) for at, allow, forbid in self._adjustments if allow or forbid
        )
        added = (additions.LETTERS, additions.EITHER_SCRIPT)
        data = (replace(cldr(), source={}), replace(unicode(), source={}), added, ALIASES)
        everything = ascii((_REVISION, data, markers.MARKER.pattern, adjustments))
        return f"{self.name}-{sha256(everything.encode()).hexdigest()[:8]}"

    @cached_property
    def _named(self) -> frozenset[str]:
        """The characters, in lower case, that an alphabet or an adjustment names."""
        return every_letter().union(*(allow | forbid for _, allow, forbid in self._adjustments))

    @cached_property
    def _named_scripts(self) -> frozenset[str]:
        return frozenset(map(own_script, self._named))

    def profile(self, languages: Iterable[str]) -> Profile:
        """Read a list of tags. One unknown language makes it unusable: any offender might be that language's."""
        locales = []
        for tag in (tag for value in languages for tag in split_tags(value)):
            if locale := locale_of(tag):
                locales.append(locale)
            elif not names_no_language(tag):
                return Profile(reason="unknown_language", unknown="".join(map(_encodable, tag[:LONGEST_TAG])))
        if not locales:
            return Profile(reason="no_language")
        alphabets = tuple(dict.fromkeys(map(self._alphabet, locales)))
        return Profile(locales[0].name, frozenset(locale.name for locale in locales), alphabets)

    def offence(self, char: str, alphabets: Iterable[Alphabet]) -> str:
        """Why a character of NFC text offends against all of the alphabets; empty if one of them allows it."""
        return min((self._offence(char, alphabet) for alphabet in alphabets), key=CAUSES.index)

    def likeness(self, char: str) -> Hashable:
        """A key that two characters share only if `offence` treats them alike under every alphabet."""
        spelled = spelling(char) or char
        return traits_of(char), lower(char) in self._named and lower(char), self._named.issuperset(spelled) and spelled

    def is_settled(self, char: str) -> bool:
        """Whether a character can be judged as it stands: it opens no marker, and NFC cannot change its verdict.

        NFC keeps a character within its script, so it matters only where the script is not allowed whole.
        """
        if not may_replace(char):
            return char not in markers.OPENERS
        traits = traits_of(char)
        return traits.kind is Kind.OF_SCRIPT and traits.scripts.isdisjoint(self._named_scripts)

    def _offence(self, char: str, alphabet: Alphabet) -> str:
        traits = traits_of(char)
        in_script = not traits.scripts.isdisjoint(alphabet.scripts)
        if lower(char) not in alphabet.forbidden and (
            lower(char) in alphabet.letters
            or traits.kind is Kind.UNIVERSAL
            or (traits.kind is Kind.NEUTRAL and self.name != "literal")
            or (traits.kind is Kind.OF_SCRIPT and in_script)
            or (traits.kind is Kind.LISTED and alphabet.letters.issuperset(spelling(char) or char))
            or not traits.charsets.isdisjoint(alphabet.charsets)
        ):
            return ""
        if traits.kind is Kind.BROKEN:
            return "broken"
        if traits.category in ("punctuation", "emoji", "blank") or traits.kind is Kind.NEUTRAL:
            return "punctuation"
        return "letter" if in_script or (traits.category == "mark" and traits.kind is Kind.LISTED) else "script"

    def _alphabet(self, locale: Locale) -> Alphabet:
        alphabet = alphabet_of(locale.language, locale.systems, locale.region)
        for scope, allow, forbid in self._adjustments:
            shares_script = not set(scope.systems).isdisjoint(locale.systems)
            if scope.language == locale.language and shares_script and scope.region in ("", locale.region):
                alphabet = replace(alphabet, letters=alphabet.letters | allow, forbidden=alphabet.forbidden | forbid)
        return alphabet


def _encodable(char: str) -> str:
    return char if char.isprintable() else "\ufffd"


def _read_adjustment(tag: str, adjustment: Adjustment) -> tuple[Locale, frozenset[str], frozenset[str]]:
    locale = locale_of(tag)
    if locale is None:
        raise InputError(f"unknown language {tag!r} in [alphabets]")
    allow, forbid = (frozenset(map(lower, nfc(chars))) - {" "} for chars in (adjustment.allow, adjustment.forbid))
    if allow & forbid:
        raise InputError(f"[alphabets.{tag}] both allows and forbids {min(allow & forbid)!r}")
    return locale, allow, forbid


DEFAULT = Rule()
