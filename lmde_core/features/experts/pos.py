"""Each word's part of speech. It is not live, since a tag depends on the words that follow."""

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.encodings import AFTER_WORDS
from lmde_core.features.expert import Expert
from lmde_core.features.experts import Speaker


def _cues(speaker: Speaker) -> list[Annotation]:
    return speaker.mapped_events("pos") if speaker.tiers.pos else speaker.parsed["pos"]


EXPERT = Expert(
    name="pos",
    title="Part of speech",
    abbreviation="POS",
    plural="parts of speech",
    description="Cues in the class of each word, such as noun or verb. Their names are the "
    "tagger’s own tags.",
    reads=("pos",),
    cues=_cues,
    encodings=AFTER_WORDS,
    by_default=True,
    parses=True,
    per_word=True,
    order=4,
)
