import pytest

from tests.support.topics import unique


class Inputs:
    """Fresh topics, and the options that point a worker at them."""

    def __init__(self, kafka):
        self.events, self.settings = kafka.create_inputs(partitions=3)
        self.topics = "--events-topic", self.events, "--settings-topic", self.settings, "--group", unique("group")
        self.options = "--kafka", kafka.address, *self.topics


@pytest.fixture
def inputs(kafka):
    return Inputs(kafka)


@pytest.fixture
def store(tmp_path):
    return "--data", tmp_path / "store"
