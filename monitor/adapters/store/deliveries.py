"""What each receiver has been told."""

from __future__ import annotations

from dataclasses import asdict

import orjson

from monitor.adapters.store.database import Database, race
from monitor.alerting.dispatch import FINISHED, Delivery

_ROWS = """
SELECT alert, state, toUInt32(d.at) AS at, toUInt32(d.fired_at) AS fired_at, step, holder FROM deliveries AS d
WHERE receiver = {receiver:String}"""


def current(database: Database, receiver: str, since: int) -> dict[str, Delivery]:
    """By alert: the deliveries that are unfinished, or were finished at or after an epoch second."""
    query = f"""
    SELECT * FROM ({_ROWS} ORDER BY step DESC LIMIT 1 BY alert)
    WHERE state NOT IN {{finished:Array(String)}} OR at >= {{since:UInt32}}"""
    rows = database.rows(query, receiver=receiver, finished=list(FINISHED), since=since)
    return {row["alert"]: Delivery(**row) for row in rows}


def record(database: Database, receiver: str, delivery: Delivery) -> Delivery:
    """Write a step unless another worker has taken it, and return the delivery as it then stands."""
    query = f"{_ROWS} AND alert = {{alert:String}} AND step >= {{step:UInt32}} ORDER BY step DESC LIMIT 1"
    data = orjson.dumps(asdict(delivery) | {"receiver": receiver})
    found: list[Delivery] = []

    def write(token: str) -> None:
        database.send("deliveries", data, "JSONEachRow", {"insert_deduplication_token": token})

    def decided() -> bool:
        rows = database.rows(query, receiver=receiver, alert=delivery.alert, step=delivery.step)
        found.extend(Delivery(**row) for row in rows)
        return bool(found)

    race(f"{receiver} {delivery.alert} {delivery.step}", write, decided)
    return found[0]
