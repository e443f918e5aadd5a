"""Up to three workers under a seeded series of faults. At the end the store must hold exactly what was produced."""

import json
import time
from collections import Counter
from random import Random

from tests.faults.proxy import STEPS, LoseReply, Proxy
from tests.faults.traffic import Traffic
from tests.support.processes import wait_for
from tests.support.product import Worker, lavr
from tests.support.topics import unique

SESSION_SECONDS = 3
TOKEN_WINDOW = 2
PATIENCE = 180

FAULTS = (
    *(("kill_at", step) for step in STEPS),
    ("freeze_past_session",),
    ("freeze_past_token_window",),
    ("join_or_leave",),
    ("restart_clickhouse",),
    ("kill_clickhouse_in_commit",),
    ("lose_reply",),
    ("restart_broker",),
    ("poison",),
)


class Suite:
    def __init__(self, kafka, clickhouse, directory, seed, deduplicate=True):
        self.kafka, self.clickhouse, self.random = kafka, clickhouse, Random(seed)
        self.database = unique("faults")
        events, settings = kafka.create_inputs(partitions=6)
        self.traffic = Traffic(kafka, events, settings, seed)
        source = ["--kafka", kafka.address, "--events-topic", events, "--settings-topic", settings]
        options = [*source, "--group", unique("group"), "--kafka-session-seconds", SESSION_SECONDS]
        self.proxies = {}
        for _ in range(3):
            proxy = Proxy(clickhouse.port, deduplicate)
            self.proxies[Worker(directory, *options, "--clickhouse", f"{proxy.url}/{self.database}")] = proxy
        self.workers = list(self.proxies)
        self._meant_to_run = set()

    def run(self, faults, note=lambda *_: None):
        """Returns what was expected and what is stored."""
        try:
            with self.traffic:
                self._start(*self.workers[:2])
                for name, *arguments in faults:
                    self._all_working()
                    note(name, *arguments)
                    getattr(self, name)(*arguments)
                self._all_working()
            total = sum(self.traffic.expected[outcome] for outcome in ("scored", "unscored", "skipped", "rejected"))
            wait_for(
                lambda: (
                    self._value("SELECT sum(n) FROM (SELECT max(next) AS n FROM ranges GROUP BY partition)") >= total
                ),
                PATIENCE,
                0.5,
            )
            return self.traffic.expected, self._stored()
        finally:
            for worker, proxy in self.proxies.items():
                worker.kill()
                proxy.close()

    def shuffled(self, count):
        """`count` faults, each kind as often as the others."""
        faults = [FAULTS[n % len(FAULTS)] for n in range(count)]
        self.random.shuffle(faults)
        return faults

    def kill_at(self, step):
        worker = self._victim()
        self._strike(worker, step, worker.kill)
        worker.start(wait=False)

    def freeze_past_session(self):
        worker = self._victim(needs_peer=True)
        worker.freeze()
        time.sleep(SESSION_SECONDS + self.random.uniform(1, 4))
        worker.thaw()

    def freeze_past_token_window(self):
        """The worker's insert reaches the server only when its token has long been forgotten."""
        worker = self._victim(needs_peer=True)
        self._value(f"ALTER TABLE commits MODIFY SETTING non_replicated_deduplication_window = {TOKEN_WINDOW}")

        def sleep():
            worker.freeze()
            time.sleep(SESSION_SECONDS)
            self._commits(3 * TOKEN_WINDOW)

        self._strike(worker, STEPS[0], sleep)
        worker.thaw()

    def join_or_leave(self):
        stopped = [worker for worker in self.workers if not worker.running]
        if stopped and (len(stopped) > 1 or self.random.random() < 0.5):
            self._start(stopped[0])
        else:
            worker = self._victim()
            self._meant_to_run.remove(worker)
            assert worker.stop() == 0, worker.log

    def restart_clickhouse(self):
        self.clickhouse.kill()
        time.sleep(self.random.uniform(0, 2 * SESSION_SECONDS))
        self.clickhouse.start()

    def kill_clickhouse_in_commit(self):
        delay = self.random.uniform(0, 0.03)
        self._strike(self._victim(), STEPS[0], lambda: None)
        time.sleep(delay)
        self.restart_clickhouse()

    def lose_reply(self):
        def lose():
            raise LoseReply

        self._strike(self._victim(), STEPS[1], lose)

    def restart_broker(self):
        self.kafka.kill()
        self.kafka.start()

    def poison(self):
        self.traffic.poison()

    def _start(self, *workers):
        self._meant_to_run.update(workers)
        for worker in workers:
            worker.start(wait=False)

    def _victim(self, needs_peer=False):
        if needs_peer and len(self._meant_to_run) < 2:
            self._start(next(worker for worker in self.workers if not worker.running))
            self._all_working()
        return self.random.choice([worker for worker in self.workers if worker in self._meant_to_run])

    def _strike(self, worker, step, action):
        assert self.proxies[worker].arm(step, action).wait(PATIENCE), f"never came to '{step}':\n{worker.log[-3000:]}"

    def _all_working(self):
        """No worker may die of a fault that was not aimed at it."""
        for worker in self._meant_to_run:
            worker.wait_ready(PATIENCE)

    def _commits(self, count):
        first = self._value("SELECT max(seq) FROM commits")
        wait_for(lambda: self._value("SELECT max(seq) FROM commits") >= first + count, PATIENCE, 0.3)

    def _value(self, sql):
        return next((value for row in self.clickhouse.query(sql, self.database) for value in row.values()), None)

    def _stored(self):
        report = json.loads(
            lavr("report", "--clickhouse", self.clickhouse.database_url(self.database), "--json").stdout
        )
        stored = Counter(report["records"])
        for row in report["rows"]:
            stored.update({(row["language"], row["release"], what): row[what] for what in ("utterances", "violations")})
        # Each of these should be 0, and so absent.
        stored["second votes"] = self._value(
            "SELECT count() - uniqExact(user, toDate(time)) FROM violations WHERE vote"
        )
        stored["stray votes"] = abs(
            self._value("SELECT countIf(vote) FROM violations") - self._value("SELECT sum(votes) FROM minute_counts")
        )
        stored["minutes unlike hours"] = abs(
            self._value("SELECT sum(records) FROM minute_counts") - self._value("SELECT sum(records) FROM hour_counts")
        )
        return +stored
