"""Lists of languages, as the offline tools read them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from monitor.adherence.tags import LONGEST_TAG, counted_as, locale_of, names_no_language
from monitor.errors import InputError
from monitor.offline.normalisation import UNSPACED_SCRIPTS
from monitor.records.batches import Tags

_MEASURED_BY_CHARACTER = frozenset({*UNSPACED_SCRIPTS, "Kore", "Jpan", "Hans", "Hant"})


def known_languages(tags: Iterable[str]) -> Tags:
    """The distinct names that tags are counted under, in order. `auto` and its like are left out.

    An unknown tag raises InputError.
    """
    return _known_languages(tuple(tags))


@lru_cache(maxsize=4096)
def _known_languages(tags: Tags) -> Tags:
    names = []
    for tag in tags:
        if name := counted_as(tag):
            names.append(name)
        elif not names_no_language(tag):
            raise InputError(f"unknown language {tag[:LONGEST_TAG]!r}")
    return tuple(dict.fromkeys(names))


def spoken_as(name: str) -> str:
    """A counted name without its script: `zh-Hant` and `zh` sound the same."""
    return name.partition("-")[0]


@lru_cache(maxsize=4096)
def headline_metric(languages: Tags) -> str:
    """`cer` if any language is Korean or is written without spaces, else `wer`."""
    systems = {system for locale in map(locale_of, languages) if locale for system in locale.systems}
    return "cer" if systems & _MEASURED_BY_CHARACTER else "wer"
