"""Groups of options that several commands take. Each group reaches the command as one argument."""

from __future__ import annotations

import functools
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from monitor.cli.check import load_rule, rule_option

if TYPE_CHECKING:
    from monitor.adapters.kafka.broker import Broker
    from monitor.adapters.store.location import Location
    from monitor.config import Config
    from monitor.service.setup import Setup
    from monitor.web.access import Listener

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def group(name: str, *options: Decorator) -> Callable[[Callable[..., Any]], Decorator]:
    """Make a decorator of `options`. `build` turns their values, and `config` if it asks, into the argument `name`."""

    def declare(build: Callable[..., Any]) -> Decorator:
        wanted = build.__code__.co_varnames[: build.__code__.co_argcount]

        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(function)
            def call(**given: Any) -> Any:
                values = {key: given[key] if key == "config" else given.pop(key) for key in wanted}
                return function(**given, **{name: build(**values)})

            decorated: Callable[..., Any] = call
            for option in reversed(options):
                decorated = option(decorated)
            return decorated

        return decorate

    return declare


def secret(name: str, meaning: str) -> Decorator:
    """`--NAME`, and `--NAME-file` for a secret that is mounted as a file."""
    variable = f"LAVR_{name.upper().replace('-', '_')}"
    key = name.replace("-", "_")

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @click.option(f"--{name}", metavar="SECRET", help=f"{meaning} Prefer {variable} or the file.")
        @click.option(f"--{name}-file", type=FILE, help=f"A file that holds --{name}.")
        @functools.wraps(function)
        def call(**given: Any) -> Any:
            if file := given.pop(f"{key}_file"):
                given[key] = file.read_text(encoding="utf-8-sig", errors="replace").strip()
            return function(**given)

        return call

    return decorate


@group(
    "store",
    click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="The embedded store. [lavr-data]"),
    click.option("--clickhouse", metavar="URL", help="A server instead: http[s]://[USER@]HOST:PORT[/DATABASE]."),
    secret("clickhouse-password", "The server's password."),
    click.option("--clickhouse-ca", type=FILE, help="The authority that signed the server's certificate."),
)
def store_options(
    data: Path | None, clickhouse: str | None, clickhouse_password: str | None, clickhouse_ca: Path | None
) -> Location:
    from monitor.adapters.store.location import Location

    if data and clickhouse:  # the one given more directly wins: a flag, then a variable, then the file
        source = click.get_current_context().get_parameter_source
        order = ["COMMANDLINE", "ENVIRONMENT", "DEFAULT_MAP"]
        data_rank, server_rank = (order.index(getattr(source(name), "name", "")) for name in ("data", "clickhouse"))
        if data_rank == server_rank:
            raise click.UsageError("give --data or --clickhouse, not both")
        clickhouse = clickhouse if server_rank < data_rank else None
    return Location(data or Path("lavr-data"), clickhouse, clickhouse_password, clickhouse_ca)


@group(
    "broker",
    click.option("--kafka", metavar="HOST:PORT", required=True, help="Brokers, with commas between."),
    click.option("--kafka-tls", is_flag=True, help="Connect with TLS."),
    click.option("--kafka-ca", type=FILE, help="The authority that signed the brokers' certificates. Implies TLS."),
    click.option("--kafka-certificate", type=FILE, help="A client certificate with its key, as PEM. Implies TLS."),
    click.option(
        "--kafka-mechanism",
        type=click.Choice(["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"]),
        default="SCRAM-SHA-512",
        show_default=True,
        help="The SASL mechanism.",
    ),
    click.option("--kafka-username", help="Log in with SASL."),
    secret("kafka-password", "The SASL password."),
    click.option(
        "--kafka-session-seconds",
        type=click.IntRange(1, 300),
        default=10,
        show_default=True,
        help="How long the group waits for a silent worker.",
    ),
)
def kafka_options(
    kafka: str,
    kafka_tls: bool,
    kafka_ca: Path | None,
    kafka_certificate: Path | None,
    kafka_mechanism: str,
    kafka_username: str | None,
    kafka_password: str | None,
    kafka_session_seconds: int,
) -> Broker:
    from monitor.adapters.kafka.broker import Broker

    login = kafka_mechanism, kafka_username, kafka_password
    return Broker(kafka, kafka_tls, kafka_ca, kafka_certificate, *login, kafka_session_seconds)


events_topic_option = click.option("--events-topic", default="asr.events", show_default=True, help="The ASR output.")
settings_topic_option = click.option(
    "--settings-topic", default="user.settings", show_default=True, help="Users' languages; '' for none."
)
secret_option = secret("secret", "The key that user ids are hashed with; by default one is made and stored.")
mix_option = click.option("--mix", is_flag=True, help="Let replayed files and live topics share one store.")


@group(
    "setup",
    rule_option,
    click.option("--labels", metavar="KEYS", default="", help="Event labels to count by, with commas between."),
    click.option("--baseline", metavar="RELEASE", help="Pin the release that others are compared with."),
    secret_option,
)
def setup_options(config: Config, rule: str, labels: str, baseline: str | None, secret: str | None) -> Setup:
    from monitor.service.setup import Setup

    keys = tuple(dict.fromkeys(key.strip() for key in labels.split(",") if key.strip()))
    return Setup.read(config, load_rule(rule, config), keys, baseline, secret)


@group(
    "listener",
    click.option(
        "--listen", metavar="HOST:PORT", default="127.0.0.1:8686", show_default=True, help="The HTTP address."
    ),
    secret("token", "Guards the page and the API. Needed beyond loopback."),
    click.option("--no-token", is_flag=True, help="Listen beyond loopback without a token."),
)
def listen_options(listen: str, token: str | None, no_token: bool) -> Listener:
    from monitor.web.access import Listener

    chosen = click.get_current_context().get_parameter_source("listen") is not ParameterSource.DEFAULT
    return Listener.parse(listen, token, no_token, chosen)


class Time(click.ParamType):
    """Epoch seconds, from an ISO 8601 time (UTC unless it says otherwise) or a span before now, such as 2h."""

    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if span := re.fullmatch(r"(\d+)([mhdw])", value):
            return int(time.time()) - int(span[1]) * {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}[span[2]]
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            self.fail(f"{value!r} is neither a time such as 2027-01-31T09:00Z nor a span such as 90m, 2h or 7d")
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


since_option = click.option("--since", type=Time(), help="From this event time: ISO 8601, or a span such as 2h.")
until_option = click.option("--until", type=Time(), help="Up to this event time.")
