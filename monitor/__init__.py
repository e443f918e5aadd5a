"""Language adherence monitoring for speech recognition."""

from monitor.adherence.rule import Adjustment, Rule
from monitor.adherence.verdict import Verdict, check

__all__ = ["Adjustment", "Rule", "Verdict", "check"]
