"""The paper's four hint scenarios for each clip of a test manifest."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from monitor.errors import InputError
from monitor.offline.hints import Wording
from monitor.offline.languages import known_languages, spoken_as
from monitor.offline.rows import NEMO_OUTPUT, Values, clip_of, languages_of, transcript_of
from monitor.records.batches import Tags

SCENARIOS = NO_HINT, CORRECT, DISTRACTOR, MIX = ("no-hint", "correct", "distractor", "mix")

PAPER_DISTRACTORS = {"ko": "ja", "fr": "es", "hi": "es"}
FALLBACK_DISTRACTORS = ("es", "fr", "ja", "ko", "de", "ru")  # the first that is not spoken

_ENGLISH = "en"
_SPELLINGS = {"none": NO_HINT} | {name.replace("-", ""): name for name in SCENARIOS}
_REPLACED = frozenset({"text", NEMO_OUTPUT, "model"})


def scenario_name(name: str | None) -> str | None:
    """One of the four under its usual spelling (the monitor's `none` is `no-hint`). Any other name is kept."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name or "").lower()))
    return _SPELLINGS.get(letters, name)


def read_distractors(pairs: Iterable[str]) -> dict[str, str]:
    """Distractors by language, from pairs such as `de=nl`."""
    chosen = {}
    for pair in pairs:
        names = known_languages(side.strip() for side in pair.split("=", 1))
        if len({spoken_as(name) for name in names}) != 2:
            raise InputError(f"a distractor is written SPOKEN=OTHER with two different languages, not {pair!r}")
        chosen[spoken_as(names[0])] = names[1]
    return chosen


def hints_for(spoken: Tags, distractors: Mapping[str, str]) -> dict[str, Tags]:
    """Each scenario's hint. Where speech switches with English, the other language decides all but `correct`."""
    others = tuple(name for name in spoken if spoken_as(name) != _ENGLISH) or spoken
    main, heard = spoken_as(others[0]), set(map(spoken_as, spoken))
    choices = (distractors.get(main), PAPER_DISTRACTORS.get(main), *FALLBACK_DISTRACTORS)
    wrong = next((name for name in choices if name and spoken_as(name) not in heard), None)
    if wrong is None:
        raise InputError(f"every distractor is spoken; choose one with --distractor {main}=LANGUAGE")
    return {NO_HINT: (), CORRECT: spoken, DISTRACTOR: (wrong,), MIX: (*others, wrong)}


def expand(
    values: Values, line: int, wordings: Sequence[Wording], distractors: Mapping[str, str], default_tags: Tags = ()
) -> list[dict[str, Any]]:
    """A row for each wording and scenario, with the manifest's other fields.

    The transcript moves to `reference` and `text` is left for the model, so that a row which was never run cannot
    score as perfect.
    """
    tags, spoken = languages_of(values, default_tags)
    hints = hints_for(spoken, distractors)
    clip = {field: value for field, value in values.items() if field not in _REPLACED}
    clip |= {"clip": clip_of(values) or f"line-{line}", "languages": tags, "reference": transcript_of(values)}
    return [
        clip
        | {
            "style": "template" if wording.template else wording.style,
            "scenario": scenario,
            "hint": hint,
            "prompt": wording.prompt(hint),
        }
        for wording in wordings
        for scenario, hint in hints.items()
    ]
