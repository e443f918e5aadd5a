"""Evaluation, hints and training data: the work between an alert and the next release."""
