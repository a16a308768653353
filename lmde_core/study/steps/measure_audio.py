"""The step that measures the pitch, intensity and waveform of one audio channel."""

from dataclasses import asdict

from lmde_core.corpus.sessions import Source
from lmde_core.corpus.storage import Store
from lmde_core.features.recording import analyse_source
from lmde_core.features.settings import CueSettings
from lmde_core.media.acoustics import Acoustics
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Step
from lmde_core.pipeline.workspace import Workspace


class MeasureAudio(Step):
    source: Source
    pitch_floor: float
    pitch_ceiling: float

    @classmethod
    def of(cls, source: Source, cues: CueSettings) -> "MeasureAudio":
        """The offset is applied later, so that aligning a file does not measure it again."""
        unaligned = source.unaligned()
        return cls(source=unaligned, pitch_floor=cues.pitch_floor, pitch_ceiling=cues.pitch_ceiling)

    def run(self, workspace: Workspace) -> Bundle:
        store = Store.of(workspace)
        arrays = asdict(analyse_source(self.source, store, self.pitch_floor, self.pitch_ceiling))
        return Bundle({"without_bleed": arrays.pop("without_bleed")}, arrays)


def stored_acoustics(source: Source, cues: CueSettings, workspace: Workspace) -> Acoustics:
    stored = workspace.load(MeasureAudio.of(source, cues).key)
    return Acoustics(**stored.arrays, without_bleed=stored.facts["without_bleed"])
