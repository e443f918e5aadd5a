"""The rule's accuracy and speed on correct sentences: python benchmarks/check.py SENTENCES.jsonl

Each line of the file is `{"language": TAG, "text": SENTENCE}`. The comparison needs GlotScript.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from GlotScript import sp as glotscript

from monitor import Rule, check
from monitor.adherence.batch import Judge
from monitor.adherence.rule import RULES

PAIRS = ["zh-TW/zh-CN", "zh-CN/zh-TW", "zh-CN/ja", "ru/uk", "uk/ru", "fa/ar", "ar/fa", "fr/de", "ur/hi", "ja/ko"]
BATCH_LANGUAGES = 30
BATCHES = [(20_000, 0.01, 1), (20_000, 0.66, 1), (2_000, 0.01, 1), (100, 0.01, 1), (1, 0, 1), (1_000, 0.01, 100)]
"""Texts in a batch, the share in a wrong language, and sentences in a text."""

Sentences = dict[str, list[str]]


def seconds(job: Callable[[], object], rounds: int = 7, clock: Callable[[], float] = time.process_time) -> float:
    """The best of several rounds."""
    taken = []
    for _ in range(rounds):
        start = clock()
        job()
        taken.append(clock() - start)
    return min(taken)


def share_flagged(texts: list[str], language: str, rule: Rule) -> float:
    """Unscored texts count as flagged."""
    return sum(check(text, [language], rule=rule).violation is not False for text in texts) / len(texts)


def print_accuracy(sentences: Sentences) -> None:
    total = sum(map(len, sentences.values()))
    for rule in map(Rule, RULES):
        shares = {language: share_flagged(texts, language, rule) for language, texts in sentences.items()}
        overall = sum(shares[language] * len(texts) for language, texts in sentences.items()) / total
        worst = ", ".join(f"{tag} {shares[tag]:.2%}" for tag in sorted(shares, key=lambda tag: -shares[tag])[:3])
        print(f"{rule.version} flags {overall:.3%} of {total:,} sentences in {len(shares)} locales; most in {worst}")
    for written, expected in (pair.split("/") for pair in PAIRS):
        if written in sentences:
            print(
                f"{written} for a user of {expected}: {share_flagged(sentences[written], expected, Rule()):.1%} caught"
            )


def print_check_speed(sentences: Sentences) -> None:
    rows = [(text, [language]) for language, texts in sentences.items() for text in texts]

    def ours() -> object:
        return [check(text, languages).violation for text, languages in rows]

    set_up = seconds(lambda: [check("a", [language]) for language in sentences], rounds=1)
    print(f"set-up: {set_up / len(sentences) * 1e3:.1f} ms a language")
    first, later = seconds(ours, rounds=1), seconds(ours)
    theirs = seconds(lambda: [glotscript(text)[0] for text, _ in rows])
    whole = seconds(lambda: [check(text, languages).as_dict() for text, languages in rows], rounds=3)
    for name, taken in [
        ("GlotScript", theirs),
        ("check().violation", later),
        ("  first pass", first),
        ("check().as_dict()", whole),
    ]:
        print(f"{name:20} {taken / len(rows) * 1e6:6.2f} us a sentence, {theirs / taken:.1f} times GlotScript's speed")


def print_batch_speed(sentences: Sentences) -> None:
    chance = random.Random(0)
    languages = chance.sample(sorted(sentences), min(BATCH_LANGUAGES, len(sentences)))
    judge = Judge()
    for size, wrong, joined in BATCHES:
        users = [tuple(chance.sample(languages, min(chance.choice([1, 1, 2]), len(languages)))) for _ in range(size)]
        spoken = [chance.choice(languages) if chance.random() < wrong else user[0] for user in users]
        texts = [" ".join(chance.choices(sentences[language], k=joined)) for language in spoken]
        job = partial(judge, texts, np.array([judge.profile(user) for user in users]), None)
        violations, taken = job().violation.mean(), seconds(job, rounds=15)
        print(
            f"batch of {size:6,}, {violations:3.0%} violations: {taken / size * 1e6:6.2f} us a text, "
            f"{taken / sum(map(len, texts)) * 1e9:.1f} ns a character"
        )


def print_start_up() -> None:
    command = [sys.executable, "-m", "monitor", "check", "--languages", "de", "Danke schön"]
    taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True), clock=time.perf_counter)
    print(f"lavr check, from start to exit: {taken:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    sentences: Sentences = defaultdict(list)
    for row in map(json.loads, parser.parse_args().sentences.read_bytes().splitlines()):
        sentences[row["language"]].append(row["text"])
    print_check_speed(sentences)
    print_batch_speed(sentences)
    print_start_up()
    print_accuracy(sentences)


if __name__ == "__main__":
    main()
