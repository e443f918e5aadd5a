"""Each preset, fed the messages that its vendor sends for an utterance, yields that utterance once."""

import json

import pytest

from monitor.records.batches import Fault
from monitor.records.fields import presets
from tests.records.decoding import NOON, events, faults

TEXTS = ["Danke schön", "null", "", "Спасибо"]


def alternatives(text):
    return [{"transcript": text, "confidence": 0.9, "words": [{"word": "a", "start": 0.1}]}, {"transcript": "worse"}]


def turn(text, order, end, formatted=False, start=80):
    words = [{"text": "a", "start": start}]
    flags = {"end_of_turn": end, "turn_is_formatted": formatted}
    return {"type": "Turn", "turn_order": order, "transcript": text, "words": words, "language_code": "de", **flags}


def aws(*results):
    results = [{"IsPartial": partial, "Alternatives": [{"Transcript": text}]} for text, partial in results]
    return {"Transcript": {"Results": [result | {"LanguageCode": "de"} for result in results]}}


MESSAGES = {
    "openai": lambda text, n: [{"text": text, "language": "de"}],
    "openai-realtime": lambda text, n: [
        {"type": "conversation.item.input_audio_transcription.delta", "delta": "Da"},
        {"type": "conversation.item.input_audio_transcription.completed", "transcript": text},
        {"type": "response.output_audio_transcript.done", "transcript": "The assistant's answer"},
        {"type": "response.mcp_call.completed"},
    ],
    "deepgram": lambda text, n: [
        {"type": "SpeechStarted", "channel": [0, 1]},
        {"type": "Results", "is_final": False, "channel": {"alternatives": alternatives("Da")}},
        {"type": "Results", "is_final": True, "channel": {"alternatives": [{"transcript": text, "languages": ["de"]}]}},
        {"type": "Metadata", "channels": 1},
    ],
    "deepgram-file": lambda text, n: [
        {"results": {"channels": [{"alternatives": alternatives(text), "detected_language": "de"}]}}
    ],
    "assemblyai": lambda text, n: [
        {"type": "Begin", "id": "a"},
        turn("da", n, end=False),
        turn(text, n, end=True),
        turn(f"{text}.", n, end=True, formatted=True),
    ],
    "google": lambda text, n: [
        {"speechEventType": "SPEECH_ACTIVITY_BEGIN"},
        {"results": [{"alternatives": alternatives("Da")}]},
        {"results": [{"alternatives": alternatives("Da")}, {"alternatives": alternatives("nke")}]},
        {
            "results": [
                {"alternatives": alternatives(text) if text else [{}], "isFinal": True, "languageCode": "de"},
                *[{"alternatives": alternatives("und")}] * (n % 2),
            ]
        },
    ],
    "google-file": lambda text, n: [
        {"results": [{"alternatives": alternatives(word), "language_code": "de"} for word in text.split(" ")]}
    ],
    "aws": lambda text, n: [aws(), aws(("Da", True)), aws((text, False), *[("und", True)] * (n % 2))],
    "azure": lambda text, n: [
        {"Text": "da", "Offset": 1},
        {"RecognitionStatus": "Success", "PrimaryLanguage": {"Language": "de"}}
        | ({"DisplayText": text} if n % 2 else {"NBest": [{"Display": text}]}),
        {"RecognitionStatus": "EndOfDictation", "DisplayText": ""},
    ],
    "nemo": lambda text, n: [{"text": "the reference", "pred_text": text}],
}
PLACES = {
    "nested": ("data.asr", lambda message: {"data": {"asr": message}}),
    "beside": ("", lambda message: message),
    "as a string": ("asr", lambda message: {"asr": json.dumps(message)}),
}


def envelope(n):
    return {"user_id": "u1", "release": "r1", "ts": NOON + n}


def utterances(batch):
    """The finals of a batch, without those that repeat an id."""
    first = {}
    for row, fault in enumerate(faults(batch)):
        if fault == Fault.NONE:
            identity = (batch.event_id and batch.event_id[row]) or row
            first.setdefault(identity, (batch.user_id[row], batch.release[row], batch.ts[row], batch.text[row]))
    return list(first.values())


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("preset", presets())
def test_a_preset_gives_the_same_utterances_as_the_native_form(preset, place):
    payload, wrap = PLACES[place]
    records = [envelope(n) | wrap(message) for n, text in enumerate(TEXTS) for message in MESSAGES[preset](text, n)]
    records = [record | {"event_id": row} for row, record in enumerate(records)]
    batch = events(records, {"preset": preset, "payload": payload})
    assert batch.problems == {}
    assert utterances(batch) == utterances(events([envelope(n) | {"text": text} for n, text in enumerate(TEXTS)]))
    if "detected_language" in presets()[preset]:
        assert {batch.detected_language[row] for row in (batch.fault == Fault.NONE).nonzero()[0]} == {"de"}


@pytest.mark.parametrize("preset", presets())
def test_a_payload_in_another_place_is_rejected_and_not_skipped(preset):
    records = [envelope(0) | {"asr": message} for message in MESSAGES[preset]("Danke", 0)]
    batch = events(records, {"preset": preset, "payload": "result"})
    assert set(faults(batch)) == {Fault.MISSING_FIELD}
    assert "'result." in batch.problems[0]


@pytest.mark.parametrize(
    "other",
    [
        {"user_id": "u2", **turn("b", 0, end=True)},
        {"session_id": "s2", **turn("b", 0, end=True)},
        turn("b", 0, end=True, start=960),
    ],
)
def test_the_same_turn_number_in_another_session_counts(other):
    batch = events([envelope(0) | turn("a", 0, end=True), envelope(0) | other], {"preset": "assemblyai"})
    assert len(utterances(batch)) == 2


def test_a_turn_with_no_words_and_no_session_still_counts_once():
    copies = [envelope(0) | turn("a", 3, end=True, formatted=formatted) | {"words": []} for formatted in (False, True)]
    assert len(utterances(events(copies, {"preset": "assemblyai"}))) == 1


def test_googles_python_spelling_is_read():
    result = {"alternatives": alternatives("Danke"), "is_final": True}
    assert events([envelope(0) | {"results": [result]}], {"preset": "google"}).text == ["Danke"]


def test_a_teams_own_field_wins_over_the_presets():
    batch = events([envelope(0) | {"pred_text": "raw", "clean": "Clean"}], {"preset": "nemo", "text": "clean"})
    assert batch.text == ["Clean"]
