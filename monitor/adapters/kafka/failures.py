"""aiokafka's errors as ours."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from aiokafka import errors

from monitor.errors import InputError, UnavailableError

_REFUSALS = (
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.InvalidTopicError,
    errors.InconsistentGroupProtocolError,
    errors.UnsupportedSaslMechanismError,
    errors.SaslAuthenticationFailed,
    errors.AuthenticationFailedError,
)


@contextmanager
def kafka_errors() -> Iterator[None]:
    """Raise a refusal as InputError, and whatever may pass as UnavailableError."""
    try:
        yield
    except _REFUSALS as error:
        raise InputError(f"Kafka refused: {error}") from None
    except (errors.KafkaError, TimeoutError, OSError) as error:
        raise UnavailableError(f"Kafka: {error!r}") from None
