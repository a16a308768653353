"""Which words the speaker says."""

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.cues.words import LiveWords, last_word_events, word_events
from lmde_core.features.encodings import AFTER_WORDS, steps
from lmde_core.features.expert import Expert
from lmde_core.features.experts import Speaker


def _cues(speaker: Speaker) -> list[Annotation]:
    words = speaker.words or []
    events = word_events(words)
    if speaker.settings.phrasing:
        events += last_word_events(words, speaker.speech)
    return events


EXPERT = Expert(
    name="lexical",
    title="Lexical",
    description="Cues in which words the speaker says.",
    reads=("words",),
    cues=_cues,
    encodings=(*AFTER_WORDS, *steps("end", 0, 4), *steps("start", -1.5, 0)),
    by_default=True,
    live=LiveWords,
    per_word=True,
    order=3,
)
