"""Reads what `MeasureAudio` and `Extract` stored for a session's timeline."""

from lmde_core.corpus.sessions import Session
from lmde_core.features.settings import CueSettings
from lmde_core.pipeline.graph import Plan
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.steps.extract import Extract
from lmde_core.study.steps.measure_audio import stored_acoustics
from lmde_core.study.timeline import (
    ExtractedDirection,
    MeasuredChannel,
    TimelineOutputs,
    shown_channels,
)
from lmde_core.study.training.extracted import ExtractedSessions


def load_timeline_outputs(session: Session, plan: Plan, workspace: Workspace) -> TimelineOutputs:
    """`plan` is the session's `timeline_plan`, which has been run."""
    channels = [
        MeasuredChannel(name, source, stored_acoustics(source, CueSettings(), workspace))
        for name, source in shown_channels(session).items()
    ]
    directions = []
    for key, planned in plan.steps.items():
        step = planned.step
        if isinstance(step, Extract):
            data = ExtractedSessions([key], workspace)
            stored = zip(step.directions, data.onsets, data.spans, data.events, strict=True)
            for direction, onsets, spans, events in stored:
                directions.append(
                    ExtractedDirection(direction, step.mapping, onsets, spans, events)
                )
    return TimelineOutputs(channels, directions)
