"""The traffic that is simulated. Every number is an assumption, not a measurement of a real product."""

from __future__ import annotations

from dataclasses import dataclass, replace

from monitor.detection.counts import DAY


@dataclass(frozen=True)
class Scenario:
    users: int = 16_000  # who might speak on a day, in all languages together
    utterances: float = 10.0  # a user a day, on average
    rate: float = 0.01
    clustered: bool = True  # uneven activity, sessions, personal rates and bilingual users
    diurnal: bool = True  # volume swings by 70% and the rate by 30%, and the rate drifts
    drift: float = 0.05  # the standard deviation of the log rate from day to day, and again from hour to hour
    ramp: tuple[tuple[int, float], ...] = ((0, 0.1),)  # minutes after the release, and the canary's share from then
    days_before: int = 0  # whole days of the stable release, beyond the half day that every run has
    onset: int = 0  # minutes from the release to the fault
    length: int = DAY  # minutes from the release to the end
    accounts: int = 0  # new, all in the canary, two utterances a minute
    account_rate: float = 0.6
    speak_once: bool = False  # every utterance has a user of its own
    languages: int = 1
    even: bool = False  # the languages are of one size; otherwise the nth has 1/n of the users of the first
    signals: bool = False

    @property
    def released(self) -> int:
        """The minute of the release, at noon."""
        return self.days_before * DAY + DAY // 2

    @property
    def end(self) -> int:
        return self.released + self.length


@dataclass(frozen=True)
class Fault:
    ratio: float = 1.0  # of the canary's violation rate
    script: int | None = None  # of the extra violations; None spreads them as usual
    languages: int | None = None  # only the first so many


HEALTHY = Fault()
SCRIPT_SHARES = (0.35, 0.25, 0.15, 0.1, 0.05, 0.05, 0.03, 0.02)
PLANTINGS = {"rare script": 4, "commonest script": 0, "spread as usual": None}

CUTOVER = Scenario(users=6_000, ramp=((0, 1.0),), days_before=3)
CORE = {
    "steady": Scenario(clustered=False, diurnal=False),
    "clustered": Scenario(diurnal=False),
    "diurnal": Scenario(),
    "ramp": Scenario(ramp=((0, 0.01), (240, 0.05), (480, 0.25), (1080, 1.0))),
    "bot": Scenario(accounts=1),
    "low volume": Scenario(users=1_600, ramp=((0, 0.25),)),
    "step": Scenario(onset=480),
    "cutover": CUTOVER,
    "cutover step": replace(CUTOVER, onset=480),
}
ACCOUNTS = {
    f"{count} at {rate:.0%}": Scenario(accounts=count, account_rate=rate) for count in (1, 10) for rate in (0.1, 0.6)
}
DRIFTING = {
    "usual volume": replace(CUTOVER, drift=0.15),
    "8 times the volume": replace(CUTOVER, drift=0.15, users=8 * CUTOVER.users),
}
SPEAK_ONCE = Scenario(speak_once=True)
TEN_LANGUAGES = Scenario(users=160_000, languages=10, even=True, length=DAY // 2)
FIFTY_LANGUAGES = Scenario(users=32_000, languages=50, signals=True)
