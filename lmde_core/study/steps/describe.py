"""The `Describe` step: how often listeners respond, and which cues come around their onsets."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.features.events import count_cues
from lmde_core.features.experts import EXPERTS
from lmde_core.features.spans import inside
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.description import BIN_SECONDS, LAGS, Description, Histogram, SessionCount
from lmde_core.study.steps.check_leaks import find_leaks, removal_notes
from lmde_core.study.training.extracted import ExtractedSessions

_CUES_TRIED, _CUES_KEPT = 60, 3  # an expert


class Describe(Step):
    extracts: tuple[Key, ...]

    def run(self, workspace: Workspace) -> Bundle:
        data = ExtractedSessions(self.extracts, workspace)
        sessions = {
            name: SessionCount(backchannels=len(onsets), seconds=float(np.diff(spans).sum()))
            for name, onsets, spans in zip(data.names, data.onsets, data.spans, strict=True)
        }
        histograms = [histogram for expert in EXPERTS for histogram in _histograms(data, expert)]
        leaks = find_leaks(self.extracts, workspace)
        description = Description(
            sessions=sessions,
            histograms=tuple(histograms),
            leaks=tuple(leaks),
            removals=() if leaks else tuple(removal_notes(self.extracts, workspace)),
        )
        return Bundle(description.model_dump())


def _histograms(data: ExtractedSessions, expert: str) -> list[Histogram]:
    """Of the expert's common cues, those whose timing is furthest from chance. A numeric track
    has no starts and ends, so it has no histogram."""
    present = [replace(session[expert], tracks={}) for session in data.events if expert in session]
    common = dict(count_cues(present).most_common(_CUES_TRIED))
    counts: dict[str, Floats] = defaultdict(lambda: np.zeros((2, len(LAGS) - 1)))
    chance: dict[str, float] = defaultdict(float)
    for session, onsets, spans in zip(data.events, data.onsets, data.spans, strict=True):
        if expert not in session or not len(onsets):
            continue
        events, edges = session[expert], onsets[:, None] + LAGS
        for kind, cue in enumerate(events.cues):
            if cue in common:
                times = [np.sort(t[events.kinds == kind]) for t in (events.starts, events.ends)]
                counts[cue] += [np.diff(np.searchsorted(t, edges)).sum(axis=0) for t in times]
                rate = inside(spans, times[0]).sum() / np.diff(spans).sum()
                chance[cue] += rate * BIN_SECONDS * len(onsets)
    found = [
        Histogram(
            expert=expert, cue=cue, starts=starts.tolist(), ends=ends.tolist(), chance=chance[cue]
        )
        for cue, (starts, ends) in counts.items()
    ]
    return sorted(found, key=Histogram.surprise, reverse=True)[:_CUES_KEPT]
