from tests.offline.json_lines import dumps, loads
from tests.support.product import lavr

CLIP = {"audio": "a.wav", "text": "Danke schön", "languages": "de"}
OWN_WORDS = ("--mixture", "correct=100", "--template", "In {languages}.")


def test_the_seed_alone_decides_the_file():
    first, again, other = (
        lavr("training-set", "-", "--seed", seed, input=dumps([CLIP] * 200), env={"PYTHONHASHSEED": hashing}).stdout
        for seed, hashing in ((7, "1"), (7, "2"), (8, "1"))
    )
    assert first == again != other
    assert len(loads(first)) == 200


def test_text_beside_audios():
    [example] = loads(lavr("training-set", "-", *OWN_WORDS, input=dumps([CLIP])).stdout)
    assert example["audios"] == ["a.wav"]
    assert example["messages"] == [
        {"role": "user", "content": "<audio>In German."},
        {"role": "assistant", "content": "Danke schön"},
    ]


def test_content_parts_from_a_common_voice_table():
    table = "path\tsentence\tlocale\na.mp3\tHallo\tde\n"
    [example] = loads(lavr("training-set", "-", "--content-parts", *OWN_WORDS, input=table).stdout)
    assert [message["content"] for message in example["messages"]] == [
        [{"type": "audio", "audio": "a.mp3"}, {"type": "text", "text": "In German."}],
        [{"type": "text", "text": "Hallo"}],
    ]


def test_bad_rows_are_named_and_change_no_other_example():
    faults = [{"audio": None}, {"text": ""}, {"languages": "xx"}, {"text": "<audio>"}, {"offset": 2.5}]
    done = lavr("training-set", "-", input=dumps([CLIP | fault for fault in faults] + [CLIP] * 20))
    assert done.returncode == 2
    assert all(f"line {line}:" in done.stderr for line in range(1, 6))
    assert done.stdout == lavr("training-set", "-", input=dumps([CLIP] * 20)).stdout
