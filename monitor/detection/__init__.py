"""Pure: closed minutes of counts to alerts, standings and the gate's verdict."""

from monitor.detection.alerts import Alert
from monitor.detection.counts import Counts, History
from monitor.detection.detector import Detector
from monitor.detection.settings import Settings
from monitor.detection.standings import Standing

__all__ = ["Alert", "Counts", "Detector", "History", "Settings", "Standing"]
