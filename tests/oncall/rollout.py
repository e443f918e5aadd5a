"""Traffic with a faulty canary, placed against the wall clock."""

import time

from tests.support.streams import MINUTE, in_order, traffic
from tests.support.topics import unique

AWKWARD = 'v2/<!channel> & "it\'s"\n@channel <b>'


class Rollout:
    """Minutes are counted from the present one. `stable` runs throughout, and the canary from minute -30."""

    def __init__(self, canary=None):
        self.canary = canary or unique("canary")
        self.start = int(time.time()) // 60 * MINUTE

    def stable(self, minutes, each=100):
        return traffic("stable", minutes, 0.01, start=self.start, each=each)

    def faulty(self, until=-8, shift=0):
        """Blatant, and still going on if `until` is within 15 minutes of the present."""
        canary = traffic(self.canary, range(shift - 30, shift + until), 0.3, start=self.start, each=60)
        return in_order(self.stable(range(shift - 45, shift + until)), canary)

    def rolled_back(self, since=-8, shift=0):
        """Long enough for the alert to resolve, which takes event time past the present."""
        return self.stable(range(shift + since, shift + since + 20))

    def healthy(self, shift=0):
        canary = traffic(self.canary, range(shift - 40, shift), 0.01, start=self.start, each=400)
        return in_order(self.stable(range(shift - 50, shift), each=600), canary)
