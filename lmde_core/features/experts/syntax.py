"""Each word's role in its sentence. It is not live, since a parse needs the whole sentence."""

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.encodings import Encoding, steps
from lmde_core.features.expert import Expert
from lmde_core.features.experts import Speaker


def _cues(speaker: Speaker) -> list[Annotation]:
    return speaker.mapped_events("syntax") if speaker.tiers.syntax else speaker.parsed["syntax"]


EXPERT = Expert(
    name="syntax",
    title="Syntax",
    description="Cues in each word’s role in its sentence, and in the word that it depends on, its "
    "head. Their names are the parser’s own tags.",
    reads=("syntax",),
    cues=_cues,
    encodings=(Encoding(), *steps("end", 0, 0.5)),
    by_default=True,
    parses=True,
    per_word=True,
    order=5,
)
