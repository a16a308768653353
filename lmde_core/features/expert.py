"""What a file in `features/experts/` says about its expert."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation
from lmde_core.features.cues.live import LiveCues
from lmde_core.features.encodings import Encoding
from lmde_core.features.tracks import Track

if TYPE_CHECKING:
    from lmde_core.features.experts import Speaker

_PARTS = [part for part in SpeakerTiers.model_fields if part != "thresholds"]


@dataclass(frozen=True, kw_only=True)
class Expert:
    """One kind of cue, which gets a model of its own.

    Attributes:
        name: in specs, patterns and files.
        title: on pages.
        description: its entry in the glossary, which also knows its `abbreviation` and `plural`.
        reads: parts of the tier mapping's `speaker`. A session with a tier of any has the expert.
            `prosody` and `visual` include the tracks of their thresholds.
        cues: gives a session's events, whose labels are the cues, and its numeric tracks.
        encodings: the default of `encodings.NAME` in a spec.
        by_default: whether a spec that lists no `experts` has it.
        live: gives its events as input arrives. Without it, live models leave the expert out.
        parses: if none of its tiers is mapped, it reads the parsed words.
        per_word: it has an event for each word, so timelines group its cues in few rows.
        cue_inputs: given a cue and the expert's inputs, those that the cue needs. Without it, a cue
            needs the tier that it is named after, or else all of them.
        order: its place in lists. Equal ones go by name.
    """

    name: str
    title: str
    description: str
    reads: tuple[str, ...]
    cues: Callable[["Speaker"], Iterable[Annotation | Track]]
    encodings: Sequence[Encoding] = (Encoding(),)
    by_default: bool = False
    live: type[LiveCues] | None = None
    parses: bool = False
    per_word: bool = False
    cue_inputs: Callable[[str, Sequence[str]], Sequence[str]] | None = None
    abbreviation: str = ""
    plural: str = ""
    order: int = 100

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ValueError(f"the expert's name {self.name!r} must be of a-z, digits and _")
        if not set(self.reads).issubset(_PARTS) or not (self.reads or self.parses):
            raise ValueError(f"the expert {self.name!r} must read some of {', '.join(_PARTS)}")

    def mapped_tiers(self, speaker: SpeakerTiers) -> tuple[str, ...]:
        parts = speaker.parts()
        tiers = [tier for part in self.reads for tier in parts[part]]
        tiers += [rule.track for rule in speaker.thresholds if rule.expert in self.reads]
        return tuple(tiers)

    def needs_parser(self, speaker: SpeakerTiers) -> bool:
        return self.parses and bool(speaker.words) and not self.mapped_tiers(speaker)
