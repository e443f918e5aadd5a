"""Prompts that tell a speech model which languages to expect."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from monitor.adherence.markers import declare
from monitor.adherence.tags import english_name
from monitor.errors import InputError
from monitor.offline.languages import known_languages

PLACEHOLDER = "{languages}"
STYLES = {
    "P1": "Transcribe this recording in {languages}.",
    "P2": "Transcribe this recording. The speaker knows {languages}.",
    "P3": "Transcribe this recording. It may contain a mix of {languages} and other languages.",
}
NO_HINT = "Transcribe this recording."

_OPEN, _, _CLOSE = declare(["*"], "").partition("*")
_THINK = f"First decide which languages are spoken and name them between {_OPEN} and {_CLOSE}, then write the words."


def prompt(languages: Iterable[str], style: str = "P3", *, think: bool = False, template: str | None = None) -> str:
    """The prompt for some language tags, with their English names. With no language it gives no hint.

    `template` replaces the style's wording, and holds `{languages}`. `think` adds the chain-of-thought request, unless
    the template makes its own. An unknown language or style, or a template with no place for names, raises InputError.
    """
    return Wording(style, think, template).prompt(languages)


@dataclass(frozen=True)
class Wording:
    """A way of writing prompts, checked once. See `prompt`."""

    style: str = "P3"
    think: bool = False
    template: str | None = None
    no_hint: str | None = None  # replaces NO_HINT

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise InputError(f"unknown prompt style {self.style!r}; choose from {', '.join(STYLES)}")
        if self.template is not None and PLACEHOLDER not in self.template:
            raise InputError(f"the template needs {PLACEHOLDER} where the names of the languages go")

    def prompt(self, languages: Iterable[str]) -> str:
        names = [english_name(name) for name in known_languages(languages)]
        if names:
            template = self.template or STYLES[self.style]
            text = template.replace(PLACEHOLDER, _listed(names, goes_on=f"{PLACEHOLDER} and " in template))
        else:
            text = self.no_hint or NO_HINT
        return f"{text} {_THINK}" if self.think and _OPEN not in text else text


def _listed(names: list[str], goes_on: bool) -> str:
    """`A, B and C`, or `A, B, C` where the sentence brings its own "and"."""
    return ", ".join(names) if goes_on or len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
