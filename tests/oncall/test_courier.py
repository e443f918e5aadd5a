"""Couriers over a real store, with alerts written by hand."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from monitor.adapters.receivers.alertmanager import Alertmanager
from monitor.adapters.receivers.notifier import Notifier
from monitor.adapters.store import deliveries
from monitor.adapters.store.alerts import save_episodes
from monitor.adapters.store.log import Commit, Log, Range
from monitor.alerting import dispatch
from monitor.alerting.dispatch import Delivery
from monitor.alerting.episodes import Episode
from monitor.alerting.message import Links, compose
from monitor.errors import InputError, UnavailableError
from monitor.service.courier import Courier
from tests.support.processes import wait_for
from tests.support.topics import unique


@pytest.fixture
def page(database):
    now = int(time.time())
    episode = Episode("regression", "page", unique("r"), "de", now - 120, None, now - 600, now - 60)
    save_episodes(database, [episode])
    return episode


def courier(database, receiver):
    return Courier(database, receiver, lambda episode: compose(episode, None, Links()))


def deliver(*couriers):
    async def at_once():
        await asyncio.gather(*(one.deliver(leading=True) for one in couriers))

    asyncio.run(at_once())


def titles(chat):
    return [message["title"].split()[0] for message in chat.received]


def test_overlapping_leaders_send_each_change_once(database, page, chat):
    leaders = [courier(database, Notifier(chat.apprise, pages_only=False)) for _ in range(4)]
    for _ in range(2):
        deliver(*leaders)
    assert titles(chat) == ["[page]"]
    save_episodes(database, [replace(page, resolved_at=page.last_evidence)])
    for _ in range(2):
        deliver(*leaders)
    assert titles(chat) == ["[page]", "[resolved]"]


@pytest.mark.parametrize(("age", "expected"), [(0, []), (dispatch.CLAIM_SECONDS, ["[page]"])])
def test_the_claim_of_a_dead_leader_runs_out(database, page, chat, age, expected):
    receiver = Notifier(chat.apprise, pages_only=False)
    deliveries.record(database, receiver.name, Delivery(page.id, "owed", int(time.time()) - age, page.fired_at, 1, 7))
    deliver(courier(database, receiver))
    assert titles(chat) == expected


def test_a_chat_that_was_down_hears_once_of_an_alert_that_has_resolved(database, page, chat):
    receiver = Notifier(chat.apprise, pages_only=False)
    chat.status = 500
    with pytest.raises(UnavailableError):
        deliver(courier(database, receiver))
    save_episodes(database, [replace(page, resolved_at=page.last_evidence)])
    chat.status = 200
    for _ in range(2):
        deliver(courier(database, receiver))
    assert titles(chat) == ["[resolved]"]
    assert "fired at" in chat.received[0]["message"]


def test_an_alertmanager_that_was_down_fires_once_for_an_alert_that_has_resolved(
    database, page, own_alertmanager, monkeypatch
):
    monkeypatch.setattr(dispatch, "LATE_SECONDS", 3)
    own_alertmanager.kill()
    sender = courier(database, Alertmanager([own_alertmanager.url]))
    with pytest.raises(UnavailableError):
        deliver(sender)
    save_episodes(database, [replace(page, resolved_at=page.last_evidence)])
    own_alertmanager.start()

    def statuses():
        with suppress(UnavailableError):
            deliver(sender)
        return [alert["status"] for alert in own_alertmanager.delivered(release=page.release)]

    wait_for(lambda: "resolved" in statuses(), interval=0.3)
    assert statuses() == ["firing", "resolved"]


def test_news_waits_for_the_end_of_a_backlog(database, page, chat):
    sender = courier(database, Notifier(chat.apprise, pages_only=False))
    log = Log(database, lambda _: None, lambda: None)
    for lag, expected in ((5000, []), (0, ["[page]"])):
        log.append(Commit([Range("events@1", 0, 0, 0, lag=lag, event_time=int(time.time()) - 600)], []))
        for _ in range(2):
            deliver(sender)
        assert titles(chat) == expected


@pytest.mark.parametrize(
    "make",
    [
        lambda: Notifier("nonsense://user:hunter2@host", pages_only=False),
        lambda: Notifier("slack://hunter2", pages_only=False),
        lambda: Alertmanager(["user:hunter2@host:9093"]),
        lambda: Alertmanager(["http://user:hunter2@host:port"]),
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(make, caplog):
    with pytest.raises(InputError) as refusal:
        make()
    assert "hunter2" not in str(refusal.value) + caplog.text
