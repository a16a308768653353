"""The `Analyse` and `Extract` steps, and their outputs as the other steps see them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np

from lmde_core.annotations.sessions import Source
from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.collector import collector_paused
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import Candidates, Truth
from lmde_core.features.acoustics import Acoustics
from lmde_core.features.events import Events
from lmde_core.features.experts import EXPERTS, Speaker
from lmde_core.features.frames import frame_count, frame_slices, label_frames
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.listener import backchannel_onsets, scored_spans
from lmde_core.features.recording import Loader, analyse_source
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import inside
from lmde_core.interruption import checkpoint
from lmde_core.study.bundle import Bundle
from lmde_core.study.steps import Analyse, Extract, Key, Labelled
from lmde_core.study.workspace import Workspace

_EVENT_ARRAYS = ("kinds", "starts", "ends")


def analyse_audio(step: Analyse, workspace: Workspace) -> Bundle:
    heard = analyse_source(step.source, workspace, step.pitch_floor, step.pitch_ceiling)
    return Bundle(arrays=asdict(heard))


def stored_acoustics(source: Source, cues: CueSettings, workspace: Workspace) -> Acoustics:
    return Acoustics(**workspace.load(Analyse.of(source, cues).key).arrays)


@collector_paused()
def extract(step: Extract, workspace: Workspace) -> Bundle:
    loader = Loader(workspace, lambda source: stored_acoustics(source, step.cues, workspace))
    onsets, spans, events = [], [], []
    for view in step.views:
        checkpoint()
        recording = loader.recording(view)
        speaker = Speaker(recording, step.mapping.speaker, step.cues)
        events.append(speaker.events(view.language in step.parsers))
        spans.append(
            np.reshape(scored_spans(recording, step.mapping, speaker.speech, step.cues), (-1, 2))
        )
        every = backchannel_onsets(recording, step.mapping.target, step.cues)
        onsets.append(every[inside(spans[-1], every)])
    bundle = Bundle({"views": [(view.name, view.duration) for view in step.views]})
    bundle.put_list("onsets", onsets)
    bundle.put_list("spans", spans)
    for expert in EXPERTS:
        present = [session[expert] for session in events if expert in session]
        bundle.facts[expert] = [s[expert].cues if expert in s else None for s in events]
        for name in _EVENT_ARRAYS:
            bundle.put_list(f"{expert}.{name}", [getattr(session, name) for session in present])
    return bundle


class Extraction:
    """Every extracted session, by its index. `sessions` holds each built-in expert's events."""

    def __init__(self, extracts: Iterable[Key], workspace: Workspace) -> None:
        bundles = [workspace.load(key) for key in extracts]
        self.names: list[str] = [name for b in bundles for name, _ in b.facts["views"]]
        self.lengths = [frame_count(duration) for b in bundles for _, duration in b.facts["views"]]
        self.onsets = [onsets for bundle in bundles for onsets in bundle.get_list("onsets")]
        self.spans = [spans for bundle in bundles for spans in bundle.get_list("spans")]
        self.sessions = [session for bundle in bundles for session in _events(bundle)]


def _events(bundle: Bundle) -> list[dict[str, Events]]:
    sessions: list[dict[str, Events]] = [{} for _ in bundle.facts["views"]]
    for expert in EXPERTS:
        arrays = zip(*(bundle.get_list(f"{expert}.{name}") for name in _EVENT_ARRAYS), strict=True)
        for session, cues in zip(sessions, bundle.facts[expert], strict=True):
            if cues is not None:
                session[expert] = Events(cues, *next(arrays))
    return sessions


class Extracted(Extraction):
    """The same, with an experiment's labels and hit window."""

    def __init__(self, data: Labelled, workspace: Workspace) -> None:
        super().__init__(data.extracts, workspace)
        self._data = data

    def events(self, design: ExpertDesign) -> list[Events | None]:
        return [design.select(session) for session in self.sessions]

    def training(
        self, X: Sequence[Frames], sessions: Iterable[int]
    ) -> tuple[list[Frames], list[Integers]]:
        """Sequences and labels to fit on: one for each scored span of the given sessions."""
        pieces, labels = [], []
        for index in sessions:
            whole = label_frames(self.onsets[index], self.lengths[index], self._data.label_duration)
            for frames in frame_slices(self.spans[index]):
                labels.append(whole[frames])
                uncut = X[index] is None or len(labels[-1]) == len(whole)
                pieces.append(X[index] if uncut else X[index][frames])
        if all(piece is None for piece in pieces):
            raise InputError(
                "The spans that training is limited to leave a fold without any data for one of "
                "the experts. Widen them in the tier mapping, or leave that expert out."
            )
        return pieces, labels

    def truth(self, session: int) -> Truth:
        return Truth(self.onsets[session], self.spans[session], self._data.hit_window)

    def candidates(self, sessions: Iterable[int], probabilities: list[Floats]) -> list[Candidates]:
        return [
            Candidates.of_curve(frames[:, 1], self.truth(index))
            for index, frames in zip(sessions, probabilities, strict=True)
        ]

    def require_backchannels(self, sessions: Sequence[int]) -> None:
        if not any(len(onsets) for onsets in self.onsets):
            raise InputError(
                "No annotation on the target tier counts as a backchannel, so there is "
                "nothing to learn. Check the target in the tier mapping."
            )
        if not any(len(self.onsets[i]) for i in sessions):
            raise InputError(
                "All backchannels lie in sessions that are tested together, which leaves none to "
                "learn from. Add sessions with backchannels, or use smaller groups."
            )
