"""Which tier plays which part. Audio channels and numeric tracks are named like tiers."""

from typing import Literal, Self

from pydantic import Field, model_validator

from lmde_core.annotations.naming import tier_key
from lmde_core.annotations.tiers import normalise
from lmde_core.record import Names, Record
from lmde_core.wording import quoted

SPOKEN = "spoken"
SINGLE_PARTS = ("words", "audio", "pitch", "intensity", "face")  # each takes one tier


class Target(Record):
    """The listener's backchannels.

    They are the annotations on `tier` with one of `values`, or the listed `words` in it, or with
    neither, all of its annotations. `during` and `not_during` keep or drop them by overlap.
    """

    tier: Names = Field(min_length=1)
    values: Names = ()
    words: Names = ()
    whole_utterance: bool = False
    during: str | None = None
    not_during: str | None = None

    def gestures(self) -> list[str]:
        """Its kinds of backchannel: the listed values and "spoken", or else the tiers."""
        kinds = list(dict.fromkeys(map(normalise, self.values)))
        if self.words:
            kinds.append(SPOKEN)
        return kinds if len(kinds) > 1 else list(self.tier)


class Threshold(Record):
    """A numeric track gives an event while it lies between the bounds that are given."""

    track: str
    above: float | None = None
    below: float | None = None
    expert: Literal["visual", "prosody"] = "visual"

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.above is None and self.below is None:
            raise ValueError(f"the track {quoted(self.track)} needs a threshold")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"no value of {quoted(self.track)} is both above and below its bounds")
        return self


class SpeakerTiers(Record):
    words: str | None = None
    audio: str | None = None
    pitch: str | None = None
    intensity: str | None = None
    face: str | None = None
    prosody: Names = ()
    visual: Names = ()
    pos: Names = ()
    syntax: Names = ()
    thresholds: tuple[Threshold, ...] = ()

    def parts(self) -> dict[str, tuple[str, ...]]:
        """The tiers of each part."""
        parts: dict[str, tuple[str, ...]] = {}
        for part, value in self:
            if part == "thresholds":
                parts[part] = tuple(rule.track for rule in value)
            elif isinstance(value, str):
                parts[part] = (value,)
            else:
                parts[part] = value or ()
        return parts

    def transcripts(self) -> tuple[str, ...]:
        """The tiers that have an annotation for each word."""
        return (*self.parts()["words"], *self.pos, *self.syntax)

    def tiers(self) -> list[str]:
        return list(dict.fromkeys(tier for tiers in self.parts().values() for tier in tiers))


class Scope(Record):
    """Limits training and scoring to a tier's spans, or to where the speaker holds the floor."""

    tier: str | None = None
    values: Names = ()
    floor: bool = False


class TierMapping(Record):
    """`counterparts` pairs each person's tier with the other person's, to swap roles and to take
    the listener out of an input. `same_person` pairs two names that files have for one person.
    """

    target: Target
    speaker: SpeakerTiers
    scope: Scope = Scope()
    language: str = ""
    counterparts: dict[str, str] = {}
    both_directions: bool = False
    allow_listener_inputs: bool = False
    same_person: dict[str, str] = {}

    def names_of(self, person: str) -> set[str]:
        """All that a person is called, normalised."""
        names = {normalise(person)}
        pairs = [{normalise(one), normalise(other)} for one, other in self.same_person.items()]
        while more := {name for pair in pairs if pair & names for name in pair} - names:
            names |= more
        return names - {""}

    def counterpart(self, tier: str) -> str | None:
        pairs = [*self.counterparts.items(), *((b, a) for a, b in self.counterparts.items())]
        return next((other for one, other in pairs if tier_key(one) == tier_key(tier)), None)

    def listener_words(self) -> str | None:
        """The listener's transcript, if it is known."""
        other = self.counterpart(self.speaker.words) if self.speaker.words else None
        return other or (self.target.tier[0] if self.target.words else None)

    def conditions(self) -> list[str]:
        """The tiers that decide what counts, without being a target or an input."""
        named = (self.target.during, self.target.not_during, self.scope.tier)
        return [tier for tier in named if tier]

    @model_validator(mode="after")
    def _has_honest_inputs(self) -> Self:
        inputs = {tier_key(tier) for tier in self.speaker.tiers()}
        if not inputs:
            raise ValueError("no tier of the speaker is given to predict from")
        for tier in self.target.tier:
            if tier_key(tier) in inputs:
                raise ValueError(f"the target tier {quoted(tier)} cannot also be an input")
        paired = [tier_key(tier) for pair in self.counterparts.items() for tier in pair]
        if len(set(paired)) < len(paired):
            raise ValueError("a tier can have only one counterpart, and not itself")
        for one, other in self.counterparts.items():
            if {tier_key(one), tier_key(other)} <= inputs and not self.allow_listener_inputs:
                raise ValueError(f"{quoted(one)} and {quoted(other)} are not both the speaker's")
        return self
