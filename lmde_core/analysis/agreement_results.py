"""What a comparison of two coders is asked, and what it reports. Times are in seconds."""

from typing import Literal, NamedTuple

from lmde_core.analysis.estimates import Estimate
from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError
from lmde_core.record import Names, Record

TOLERANCE = 0.5
POINT_WIDTH = 0.5
LEAST_WIDTH, MOST_SECONDS = 0.001, 60.0


class AgreementSettings(Record):
    """
    Attributes:
        tolerance: how far apart two onsets may be, and still be one event.
        point_width: how long an event without duration is taken to last, for kappa over time.
        labels: if any are given, only the annotations with these count.
    """

    tolerance: float = TOLERANCE
    point_width: float = POINT_WIDTH
    labels: Names = ()

    @classmethod
    def checked(
        cls, tolerance: float, point_width: float, labels: tuple[str, ...]
    ) -> "AgreementSettings":
        """From a user's values."""
        if not 0 <= tolerance <= MOST_SECONDS:
            raise InputError(f"the tolerance must be from 0 to {MOST_SECONDS:g} seconds")
        if not LEAST_WIDTH <= point_width <= MOST_SECONDS:
            raise InputError(
                f"the width of a point must be from {LEAST_WIDTH} to {MOST_SECONDS:g} seconds"
            )
        return cls(tolerance=tolerance, point_width=point_width, labels=labels)


class TimingError(Record):
    """The second coder's time minus the first's, over matched events."""

    pairs: int
    mean: Estimate
    median_absolute: float | None
    sd: float | None


class AgreementScores(Record):
    """The scores by label are empty unless both coders use the same labels, and several.

    Attributes:
        seconds: that both tiers cover.
        first_matched, second_matched: the share of that coder's events that the other has too.
        time_agreement, kappa: over time, for event or no event.
        kappa_by_label: over time, with each label and "no event" as categories.
        label_agreement, label_kappa: among matched events.
        offset: only of pairs in which neither event is a point.
    """

    seconds: float
    first_events: int
    second_events: int
    matched: int
    f1: Estimate
    first_matched: Estimate
    second_matched: Estimate
    time_agreement: Estimate
    kappa: Estimate
    kappa_by_label: Estimate = Estimate()
    label_agreement: Estimate = Estimate()
    label_kappa: Estimate = Estimate()
    onset: TimingError
    offset: TimingError


class Disagreement(NamedTuple):
    """An event that one coder lacks, or a matched pair with different labels."""

    session: int
    first: Annotation | None
    second: Annotation | None

    @property
    def kind(self) -> Literal["only first", "only second", "label"]:
        if self.first and self.second:
            return "label"
        return "only first" if self.first else "only second"

    @property
    def start(self) -> float:
        return min(event.start for event in (self.first, self.second) if event)

    @property
    def end(self) -> float:
        return max(event.end for event in (self.first, self.second) if event)


class LabelPair(NamedTuple):
    first: str
    second: str
    events: int


class Agreement(Record):
    overall: AgreementScores
    sessions: tuple[AgreementScores, ...]
    points: int  # events without duration
    compares_labels: bool
    label_pairs: tuple[LabelPair, ...]  # of matched events, the commonest first
    disagreements: tuple[Disagreement, ...]  # by session and time
