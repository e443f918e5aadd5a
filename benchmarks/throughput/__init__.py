"""Kafka to stored counts: the product beside its peers. docs/development.md has the method."""
