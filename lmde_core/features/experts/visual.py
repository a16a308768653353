"""The speaker's gaze, face and gestures."""

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.cues.visual import LiveVisual, face_events
from lmde_core.features.encodings import AFTER_CHANGES
from lmde_core.features.expert import Expert
from lmde_core.features.experts import Speaker


def _cues(speaker: Speaker) -> list[Annotation]:
    events = speaker.mapped_events("visual")
    if speaker.recording.face:
        events += face_events(speaker.recording.face, speaker.settings)
    return events + speaker.gaps("visual")


EXPERT = Expert(
    name="visual",
    title="Visual",
    description="Cues in the speaker’s gaze, face and gestures.",
    reads=("visual", "face"),
    cues=_cues,
    encodings=AFTER_CHANGES,
    by_default=True,
    live=LiveVisual,
    order=2,
)
