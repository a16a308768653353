"""What a dataset's page says before any experiment: counts of backchannels, and nearby cues."""

import numpy as np

from lmde_core.record import Record

BIN_SECONDS = 0.25
LAGS = np.arange(-3.0, 2.0 + BIN_SECONDS, BIN_SECONDS)  # bin edges, from a backchannel's onset


class SessionCount(Record):
    backchannels: int
    seconds: float  # that are scored

    @property
    def per_minute(self) -> float:
        return 60 * self.backchannels / self.seconds if self.seconds else 0.0


class Histogram(Record):
    """How often a cue starts and ends in each bin, and how often it would by chance."""

    expert: str
    cue: str
    starts: tuple[int, ...]
    ends: tuple[int, ...]
    chance: float

    def surprise(self) -> float:
        counts = np.array([self.starts, self.ends])
        return float(((counts - self.chance) ** 2).sum() / (self.chance + 1))


class Description(Record):
    sessions: dict[str, SessionCount]
    histograms: tuple[Histogram, ...]
    leaks: tuple[str, ...] = ()  # why experiments would be refused
    removals: tuple[str, ...] = ()

    def total(self) -> SessionCount | None:
        counts = self.sessions.values()
        backchannels, seconds = sum(c.backchannels for c in counts), sum(c.seconds for c in counts)
        return SessionCount(backchannels=backchannels, seconds=seconds) if counts else None
