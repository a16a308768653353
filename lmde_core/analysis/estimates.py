"""What the analysis of cues reports. Rates are per minute, and intervals are at 95%."""

from itertools import pairwise
from typing import Literal

from lmde_core.record import Record

Anchor = Literal["start", "end"]
LAG_BINS = tuple(pairwise(half / 2 for half in range(-4, 7)))  # seconds after the anchor


class Estimate(Record):
    """Without a value the data say nothing. Without an interval there are too few groups."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class LagEffect(Record):
    """The rate of backchannels in one lag bin, as a ratio to the rate without the cue.

    Attributes:
        p: for this bin alone, by chance within the sessions.
        group_p: from the spread between groups. It agrees with the adjusted interval.
        p_adjusted: the greater of `group_p`, and of `p` adjusted for all cues and lags.
    """

    lag_from: float
    lag_to: float
    onsets: int
    seconds: float
    raw: Estimate
    adjusted: Estimate
    p: float
    group_p: float | None
    p_adjusted: float | None = None
    supported: bool = False  # never before the cue

    @property
    def is_before_cue(self) -> bool:
        return self.lag_to <= 0


class LagCurve(Record):
    expert: str
    cue: str
    anchor: Anchor
    occurrences: int
    groups: int  # in which it occurs
    is_timing: bool  # it is speech or a pause, and so is not adjusted for those
    lags: tuple[LagEffect, ...]


class Window(Record):
    """A cue's lags from an anchor or, without one, the time for which it lasts."""

    expert: str
    cue: str
    anchor: Anchor | None = None
    lag_from: float = 0.0
    lag_to: float = 0.0


class Example(Record):
    """A backchannel within an effect's window."""

    session: int
    cue_time: float
    onset: float


class Effect(Record):
    """Adjacent supported lags that point the same way. `peak` is the one with most evidence."""

    window: Window
    peak: LagEffect
    is_timing: bool
    is_anticipated: bool  # the rate is already changed in that way just before the cue
    twins: tuple[Window, ...] = ()  # other cues at the same times, as a pause is at speech's end
    examples: tuple[Example, ...] = ()


class Contrast(Record):
    ratio: Estimate
    p_adjusted: float | None
    supported: bool


class Combination(Record):
    """Rate ratios against the time with neither cue, and what both together add."""

    first: Window
    second: Window
    onsets: int  # with both
    first_alone: Estimate
    second_alone: Estimate
    both: Estimate
    over_stronger: Contrast  # both, against the stronger one alone
    over_product: Contrast  # both, against the product of the two alone: their interaction


class Level(Record):
    """One value of a column. A listener's interval is about that listener's sessions alone."""

    name: str
    sessions: int
    groups: int
    onsets: int
    estimate: Estimate


class Difference(Record):
    """A test between levels, with one value for each group and level.

    `ratio` is of the second level to the first, if there are two.
    """

    design: Literal["within groups", "between groups"]
    groups: int
    ratio: Estimate
    p: float
    p_adjusted: float = 1.0


class Breakdown(Record):
    """The rate of backchannels by a column of sessions.csv or, with `effect`, its rate ratio."""

    column: str
    effect: Window | None
    levels: tuple[Level, ...]
    difference: Difference | None


class CueFindings(Record):
    groups: int
    has_timing: bool  # something shows when the speaker speaks
    rare_cues: int  # left out
    curves: tuple[LagCurve, ...]
    effects: tuple[Effect, ...]  # with the most evidence first
    combinations: tuple[Combination, ...]
    breakdowns: tuple[Breakdown, ...]
