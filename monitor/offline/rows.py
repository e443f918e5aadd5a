"""The fields of manifests and of models' output, under their usual names. A bad row raises InputError."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from monitor.errors import InputError
from monitor.offline.languages import known_languages
from monitor.records.batches import Tags
from monitor.records.values import as_tags

T = TypeVar("T")
Values = Mapping[str, Any]

LANGUAGES = ("languages", "language", "lang", "locale")
AUDIO = ("audio", "audio_filepath", "audio_path", "path", "file_name")
TRANSCRIPT = ("reference", "transcript", "transcription", "sentence", "text")
CLIP = ("clip", *AUDIO, "id")
NEMO_AUDIO, NEMO_OUTPUT = "audio_filepath", "pred_text"


class Output(NamedTuple):
    """What a model wrote for one clip."""

    line: int
    clip: str | None
    tags: Tags  # as given: a region can widen an alphabet
    languages: Tags
    model: str | None
    style: str | None
    scenario: str | None
    text: str
    reference: str | None


def read_output_row(values: Values, line: int, default_tags: Tags = (), default_model: str | None = None) -> Output:
    """A row for `lavr eval`. In a NeMo manifest `pred_text` is the output and `text` the reference."""
    reference = values.get("reference")
    if NEMO_OUTPUT in values or (NEMO_AUDIO in values and reference is None and "scenario" not in values):
        text = _text(values.get(NEMO_OUTPUT), NEMO_OUTPUT)
        reference = values.get("text") if reference is None else reference
    else:
        text = _text(values.get("text"), "text")
    tags, languages = languages_of(values, default_tags)
    return Output(
        line,
        clip_of(values),
        tags,
        languages,
        _name(values.get("model"), "model") or default_model,
        _name(values.get("style"), "style"),
        _name(values.get("scenario"), "scenario"),
        text,
        None if reference is None else _text(reference, "reference") or None,
    )


def languages_of(values: Values, default: Tags = ()) -> tuple[Tags, Tags]:
    """A row's language tags, and the names that they are counted under. All are known, and there is at least one."""
    tags = _first(values, LANGUAGES, _tags) or default
    if languages := known_languages(tags):
        return tags, languages
    raise InputError("the field 'languages' is missing or names no language")


def audio_of(values: Values) -> str:
    if audio := _first(values, AUDIO, _path):
        return audio
    raise InputError("the field 'audio' is missing")


def transcript_of(values: Values) -> str | None:
    """What was said, in a manifest."""
    return _first(values, TRANSCRIPT, _text)


def clip_of(values: Values) -> str | None:
    """What tells a row's clip from others. NeMo cuts several clips from one file, each at its `offset`."""
    for field in CLIP:
        if field in values:
            clip = _unwrapped(values[field])
            if isinstance(clip, (str, int)) and clip != "":
                return f"{clip}@{values['offset']}" if field in AUDIO and values.get("offset") else str(clip)
    return None


def _first(values: Values, fields: Sequence[str], read: Callable[[Any, str], T]) -> T | None:
    for field in fields:
        if (value := values.get(field)) is not None and (found := read(value, field)):
            return found
    return None


def _text(value: object, field: str) -> str:
    if isinstance(value, str):
        return value
    raise InputError(f"the field {field!r} {'is missing' if value is None else 'must be a string'}")


def _path(value: object, field: str) -> str:
    return _text(_unwrapped(value), field).strip()


def _unwrapped(audio: object) -> object:
    """Hugging Face's audio column holds the path in an object."""
    return audio.get("path") if isinstance(audio, dict) else audio


def _name(value: object, field: str) -> str | None:
    if value is None:
        return None
    if isinstance(value, (str, int, float)):
        return unicodedata.normalize("NFC", str(value)).strip() or None
    raise InputError(f"the field {field!r} must be a string or a number")


def _tags(value: object, field: str) -> Tags:
    try:
        return as_tags(value)
    except InputError as error:
        raise InputError(f"the field {field!r} {error}") from None
