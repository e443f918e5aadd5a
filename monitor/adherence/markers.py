"""The control tokens and tags that speech models leak, and the prefixes in which they declare a language."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from monitor.adherence.normal_form import nfc
from monitor.adherence.tags import counted_as, split_tags

OPENERS = "<[("
"""Every marker holds one of these, so a text without them needs no search."""

_LONGEST_DECLARATION = 400  # characters
_TOKENS = "unk|s|pad|blank|blk|eps|bos|eos|sos|sos/eos|sil|silence|noise|spoken_noise|asr_text|think|end|fin|eou"
_SOUNDS = (
    "blank[ _]audio|no[ _]speech|silence|music|music playing|noise|background noise|inaudible|unintelligible"
    "|applause|laughter|laughs|laughing|crosstalk|unk|speaker_turn|foreign|speaking (?:in )?(?:a )?foreign language"
)
MARKER = re.compile(
    rf"<\|lang\|>(?P<list>[^<]{{0,{_LONGEST_DECLARATION}}})<\|/lang\|>"
    r"|(?:\A\s*language (?P<named>[^<\n]{1,100}))<asr_text>"
    r"|\A\s*<think>.*?</think>"
    r"|<\|(?!bos\||sot\|)(?P<tag>(?-i:[a-z]{2,3}(?:[-_][A-Za-z]{2,4})?))\|>"  # not Bosnian and Sotho
    r"|<\|[^<>|]{1,64}\|>"
    rf"|</?(?:{_TOKENS})>"
    rf"|\[ ?(?:{_SOUNDS}|_[A-Z]+_\d*) ?\]"
    rf"|\( ?(?:{_SOUNDS}) ?\)",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


class Output(NamedTuple):
    """A model's output, taken apart."""

    transcript: str  # as it is judged: without markers, in NFC
    declared: tuple[str, ...]  # tags or names
    marked: bool


def declare(languages: Iterable[str], transcript: str) -> str:
    """The chain-of-thought target: the languages, as English names or tags, and then the transcript."""
    return f"<|lang|>{', '.join(languages)}<|/lang|>{transcript}"


def split_output(text: str) -> tuple[str | None, str]:
    """The first language that a model's output declares, as it is counted, and the output without its markers."""
    declared, transcript = _without_markers(text)
    return next(filter(None, map(counted_as, declared)), None) if declared else None, transcript


def read_output(text: str) -> Output:
    declared, bare = _without_markers(text)
    return Output(nfc(bare), declared, bare is not text)


def _without_markers(text: str) -> tuple[tuple[str, ...], str]:
    pieces = MARKER.split(text) if "<" in text or "[" in text or "(" in text else []
    if len(pieces) <= 1:
        return (), text
    transcript = "".join(pieces[:: MARKER.groups + 1]).strip()
    del pieces[:: MARKER.groups + 1]  # what is left are the groups
    return _declared_tags(",".join(filter(None, pieces))[:_LONGEST_DECLARATION]), transcript


_declared_tags = lru_cache(maxsize=1024)(split_tags)
