"""`lavr eval` on a million rows: its memory against a tenth of them, and its time against jiwer alone.

    python -m benchmarks.evaluation [--rows N] [--sample FILE]

The command is timed whole, from start-up to JSON. jiwer is timed on its `wer` and `cer` calls alone, given text that is
already read and normalised, in lists short enough to keep the garbage collector out of its way. Times are CPU seconds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

import jiwer
import orjson

from monitor.adherence.markers import read_output
from monitor.offline.normalisation import normalise
from monitor.offline.scenarios import SCENARIOS

MOST_TIME = 1.5  # of jiwer's
MOST_MEMORY_GROWTH = 1.1
JIWER_BATCH = 100
WORD_ERRORS = 0.15
WORDS = {
    "en": "please remind me to call the dentist after lunch tomorrow and don't forget milk, bread or coffee",
    "de": "bitte erinnere mich morgen früh daran, die Tür zu schließen und später noch Brötchen fürs Büro zu holen",
    "fr": "rappelle-moi d'acheter du café demain matin, puis préviens l'école que nous serons un peu en retard",
    "ru": "напомни мне завтра утром позвонить врачу, купить хлеб и забрать посылку на почте после работы",
    "hi": "कल सुबह मुझे डॉक्टर को फ़ोन करने और बाज़ार से दूध लाने की याद दिला देना।",
    "ko": "내일 아침에 병원에 전화하고 퇴근 후에 우유와 빵을 사라고 알려 주세요.",
}


def generated_rows() -> Iterator[dict]:
    """Sentences of 3 to 20 words, in which some words are dropped, garbled or written in another language."""
    random = Random(0)
    vocabulary = {language: words.split() for language, words in WORDS.items()}
    everything = [word for words in vocabulary.values() for word in words]
    while True:
        language = random.choice(list(vocabulary))
        said = random.choices(vocabulary[language], k=random.randint(3, 20))
        heard = [
            random.choice(("", word[1:], word[::-1], random.choice(everything)))
            if random.random() < WORD_ERRORS
            else word
            for word in said
        ]
        labels = {"languages": [language], "model": random.choice("ab"), "scenario": random.choice(SCENARIOS)}
        yield labels | {"text": " ".join(heard), "reference": " ".join(said).capitalize()}


def write_rows(path: Path, count: int, sample: Path | None) -> None:
    rows = cycle(map(orjson.loads, sample.read_bytes().splitlines())) if sample else generated_rows()
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in islice(rows, count))


def run_eval(path: Path, count: int) -> tuple[float, float]:
    """The command's CPU seconds, and its peak memory in MiB."""
    with subprocess.Popen([sys.executable, "-m", "monitor", "eval", path, "--json"], stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status or sum(row["utterances"] for row in orjson.loads(output)["rows"]) != count:
        sys.exit("lavr eval did not score every row")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def run_jiwer(path: Path) -> float:
    seconds = 0.0
    with path.open("rb") as file:
        while rows := [orjson.loads(line) for line in islice(file, JIWER_BATCH)]:
            references, outputs = (
                [normalise(read_output(row[field]).transcript, row["languages"][0]) for row in rows]
                for field in ("reference", "text")
            )
            start = time.process_time()
            jiwer.wer(references, outputs)
            jiwer.cer(references, outputs)
            seconds += time.process_time() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument(
        "--sample", type=Path, help="repeat the rows of this JSON Lines file in place of generated ones"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        path, memory = Path(directory, "rows.jsonl"), []
        for count in (options.rows // 10, options.rows):
            write_rows(path, count, options.sample)
            seconds, peak = run_eval(path, count)
            memory.append(peak)
            print(f"lavr eval    {count:>9,} rows  {seconds:6.1f} s  {peak:4.0f} MiB", flush=True)
        alone = run_jiwer(path)
    print(f"jiwer alone  {options.rows:>9,} rows  {alone:6.1f} s")
    ratio, growth = seconds / alone, memory[1] / memory[0]
    print(f"time: {ratio:.2f} of jiwer's (at most {MOST_TIME}); memory: {growth:.2f} (at most {MOST_MEMORY_GROWTH})")
    sys.exit(ratio > MOST_TIME or growth > MOST_MEMORY_GROWTH)


if __name__ == "__main__":
    main()
