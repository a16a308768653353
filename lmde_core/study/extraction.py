"""The `Extract` step, and its output as the other steps see it."""

from collections.abc import Iterable, Sequence

from lmde_core.arrays import Floats, Integers
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import Candidates
from lmde_core.features.events import Events
from lmde_core.features.experts import backchannel_onsets, extract_events, sources
from lmde_core.features.frames import frame_count, label_frames
from lmde_core.study.bundle import Bundle
from lmde_core.study.steps import Extract, Labelled
from lmde_core.study.workspace import Workspace

_EVENT_ARRAYS = ("kinds", "starts", "ends")


def extract(step: Extract, workspace: Workspace) -> Bundle:
    onsets, events = [], []
    for session in step.sessions:
        tiers = session.read(workspace.locate)
        onsets.append(backchannel_onsets(tiers, step.mapping.target, session.duration))
        events.append(
            extract_events(tiers, step.mapping.speaker, session.duration, step.shortest_pause)
        )
    bundle = Bundle({"durations": [session.duration for session in step.sessions]})
    bundle.put_list("onsets", onsets)
    for expert in sources(step.mapping.speaker):
        present = [session[expert] for session in events if expert in session]
        bundle.facts[expert] = [s[expert].cues if expert in s else None for s in events]
        for name in _EVENT_ARRAYS:
            bundle.put_list(f"{expert}.{name}", [getattr(session, name) for session in present])
    return bundle


class Extracted:
    """Every session of an experiment, by its index."""

    def __init__(self, data: Labelled, workspace: Workspace) -> None:
        self._data = data
        self._bundles = [workspace.load(key) for key in data.extracts]
        self.durations: list[float] = [d for b in self._bundles for d in b.facts["durations"]]
        self.lengths = [frame_count(duration) for duration in self.durations]
        self.onsets = [onsets for b in self._bundles for onsets in b.get_list("onsets")]

    def events(self, expert: str) -> list[Events | None]:
        result: list[Events | None] = []
        for bundle in self._bundles:
            lists = (bundle.get_list(f"{expert}.{name}") for name in _EVENT_ARRAYS)
            arrays = zip(*lists, strict=True)
            result += [
                None if c is None else Events(c, *next(arrays)) for c in bundle.facts[expert]
            ]
        return result

    def labels(self, sessions: Iterable[int]) -> list[Integers]:
        duration = self._data.label_duration
        return [label_frames(self.onsets[i], self.lengths[i], duration) for i in sessions]

    def candidates(self, sessions: Iterable[int], probabilities: list[Floats]) -> list[Candidates]:
        return [
            Candidates.of_curve(frames[:, 1], self.onsets[i], self._data.hit_window)
            for i, frames in zip(sessions, probabilities, strict=True)
        ]

    def require_backchannels(self, sessions: Sequence[int]) -> None:
        if not any(len(onsets) for onsets in self.onsets):
            raise InputError(
                "No annotation on the target tier has one of the chosen values, so there is "
                "nothing to learn. Check the target in the tier mapping."
            )
        if not any(len(self.onsets[i]) for i in sessions):
            raise InputError(
                "All backchannels lie in sessions that are tested together, which leaves none to "
                "learn from. Add sessions with backchannels, or use smaller groups."
            )
