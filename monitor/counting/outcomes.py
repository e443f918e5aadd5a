"""Every record ends in exactly one outcome. All but `scored` have a reason."""

from __future__ import annotations

from monitor.records.batches import Fault

OUTCOMES = ("scored", "unscored", "skipped", "rejected")

OUTCOME_BY_REASON = {
    "": "scored",
    # A fault's number is its reason's index.
    **{fault.name.lower(): "skipped" if fault is Fault.INTERIM else "rejected" for fault in Fault if fault},
    "repeated_event_id": "skipped",
    "empty": "unscored",
    "no_settings": "unscored",
    "no_language": "unscored",
    "unknown_language": "unscored",
    "too_many_language_lists": "unscored",
    "too_many_users": "unscored",
}
REASONS = tuple(OUTCOME_BY_REASON)
