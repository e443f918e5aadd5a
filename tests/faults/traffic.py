"""Seeded traffic that knows, without the product's help, what should be counted."""

import threading
import time
from collections import Counter
from random import Random

USERS = 3000
CLEAN = {"de": "Grüß Gott", "ko": "안녕하세요", "hi": "नमस्ते जी", "en": "good morning"}
FOREIGN = "สวัสดี"
POISON = (b"", b"not json", b"[1, 2]", b'{"user_id": "u1"}', b"[" * 5000, b"\x00\x00\x00\x00\x07avro", b"\xff\xfe{")


def language_of(user):
    return list(CLEAN)[user % len(CLEAN)]


class Traffic:
    """Keyed by event id, so each user's utterances are spread over all partitions."""

    def __init__(self, kafka, events, settings, seed):
        self.expected = Counter()  # by outcome, and by (language, release, "utterances" or "violations")
        self._kafka, self._topic, self._random = kafka, events, Random(seed)
        self._sent = 0
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._flow, daemon=True)
        self._producer = kafka.producer({"linger.ms": 20})
        kafka.produce(settings, ({"user_id": f"u{n}", "languages": [language_of(n)]} for n in range(USERS)))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        assert self._producer.flush(120) == 0

    def poison(self):
        with self._lock:
            for value in POISON:
                self._send(None, value, ["rejected"])

    def _flow(self):
        while not self._stop.wait(0.1):
            with self._lock:
                for _ in range(50):
                    self._event()
            self._producer.poll(0)

    def _event(self):
        random = self._random
        self._sent += 1
        user, release, draw = random.randrange(USERS + 50), random.choice(["r1", "r2"]), random.random()
        language, violates = language_of(user), random.random() < 0.05
        ts = time.time_ns() // 1_000_000 - random.choice([0, 0, 0, 0, 0, 0, 0, 0, 0, 86_400_000])
        fields = f'"event_id": "e{self._sent}", "ts": {ts}, "user_id": "u{user}", "release": "{release}"'
        value = f'{{{fields}, "text": "{FOREIGN if violates else CLEAN[language]}"}}'
        counts = ["scored", (language, release, "utterances"), *([(language, release, "violations")] * violates)]
        key = f"e{self._sent}"
        if draw < 0.05:
            self._send(key, f'{{{fields}, "text": "par", "is_final": false}}', ["skipped"])
        self._send(key, value, counts if user < USERS else ["unscored"])
        if draw > 0.95:
            self._send(key, value, ["skipped"])

    def _send(self, key, value, counts):
        def delivered(error, _):
            self.expected.update(counts if error is None else ["undelivered"])

        self._producer.produce(self._topic, value, key, on_delivery=delivered)
