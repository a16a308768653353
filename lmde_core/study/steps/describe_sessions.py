"""The step that gives a dataset's descriptives, and checks that its files are aligned."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lmde_core.analysis.descriptives import describe
from lmde_core.analysis.misalignment import Marked, misalignments
from lmde_core.arrays import Floats
from lmde_core.features.cues.table import TIMING_CUES
from lmde_core.features.events import count_cues
from lmde_core.features.space import SessionEvents
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.results import SessionInfo
from lmde_core.study.session_checks import MisalignedFile, SessionChecks, SwappedSession, TargetFile
from lmde_core.study.training.extracted import ExtractedSessions
from lmde_core.study.training.observed import clock_of

_CUES_FOR_ALIGNMENT = 6


class DescribeSessions(Step):
    """Roles are checked in planning, which has both people's tiers."""

    extracts: tuple[Key, ...]
    sessions: tuple[SessionInfo, ...]
    targets: tuple[TargetFile | None, ...]
    roles_checked: int
    swapped: tuple[SwappedSession, ...]

    def run(self, workspace: Workspace) -> Bundle:
        data = ExtractedSessions(self.extracts, workspace)
        observed = clock_of(data, [each.group or 0 for each in self.sessions]).sessions
        listeners = [s.listener if "listener" in s.columns else None for s in self.sessions]
        cues = _commonest_cues(data.events)
        marked = [
            Marked(own.duration, own.scored, own.onsets, _marks(target, own.speech, events, cues))
            for own, events, target in zip(observed, data.events, self.targets, strict=True)
        ]
        return Bundle(
            {
                "descriptives": describe(observed, data.ends, listeners).model_dump(mode="json"),
                "checks": self._checks(marked).model_dump(mode="json"),
            }
        )

    def _checks(self, marked: Sequence[Marked]) -> SessionChecks:
        verdicts = misalignments(marked)
        found: dict[str, MisalignedFile] = {}  # both directions may have one file
        for index, shift in verdicts.items():
            target = self.targets[index]
            if not (shift and target):
                continue
            if target.key not in found or shift.fit > found[target.key].shift.fit:
                found[target.key] = MisalignedFile(
                    session=self.sessions[index].recording,
                    file=target.key,
                    shift=shift,
                    offset=round(target.offset + shift.seconds, 6),
                )
        return SessionChecks(
            roles_checked=self.roles_checked,
            alignment_checked=len({self.sessions[index].recording for index in verdicts}),
            swapped=self.swapped,
            misaligned=tuple(found.values()),
        )


def _commonest_cues(sessions: Sequence[SessionEvents]) -> list[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for expert in ("prosody", "visual"):
        present = [session[expert] for session in sessions if expert in session]
        left_out = TIMING_CUES | {track for events in present for track in events.tracks}
        for cue, count in count_cues(present).items():
            if cue not in left_out:
                counts[expert, cue] = count
    return [name for name, _ in counts.most_common(_CUES_FOR_ALIGNMENT)]


def _marks(
    target: TargetFile | None,
    speech: Floats | None,
    session: SessionEvents,
    cues: Sequence[tuple[str, str]],
) -> dict[str, Floats]:
    if target is None:
        return {}
    marks = {}
    if speech is not None and target.has_speech_apart:
        marks = {"speech starts": speech[:, 0], "speech ends": speech[:, 1]}
    for expert, cue in cues:
        events = session.get(expert)
        if events and expert in target.experts and cue in events.cues:
            marks[f"{expert}/{cue}"] = np.sort(
                events.starts[events.kinds == events.cues.index(cue)]
            )
    return marks
