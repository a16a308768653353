"""The `Analyse` and `Extract` steps, and their outputs as the other steps see them."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

import numpy as np

from lmde_core.annotations.sessions import Source
from lmde_core.collector import collector_paused
from lmde_core.features.acoustics import Acoustics
from lmde_core.features.events import Events
from lmde_core.features.experts import EXPERTS, Speaker
from lmde_core.features.frames import frame_count
from lmde_core.features.listener import backchannel_spans, scored_spans
from lmde_core.features.live.replay import live_events
from lmde_core.features.recording import Loader, analyse_source
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import inside
from lmde_core.interruption import checkpoint
from lmde_core.study.bundle import Bundle
from lmde_core.study.leak_check import Evidence
from lmde_core.study.steps import Analyse, Extract, Key
from lmde_core.study.workspace import Workspace

_EVENT_ARRAYS = ("kinds", "starts", "ends")


def analyse_audio(step: Analyse, workspace: Workspace) -> Bundle:
    heard = analyse_source(step.source, workspace, step.pitch_floor, step.pitch_ceiling)
    arrays = asdict(heard)
    return Bundle({"without_bleed": arrays.pop("without_bleed")}, arrays)


def stored_acoustics(source: Source, cues: CueSettings, workspace: Workspace) -> Acoustics:
    stored = workspace.load(Analyse.of(source, cues).key)
    return Acoustics(**stored.arrays, without_bleed=stored.facts["without_bleed"])


@collector_paused()
def extract(step: Extract, workspace: Workspace) -> Bundle:
    if step.live:
        loader = Loader(workspace, None)
        speaker_tiers = step.mapping.speaker
        return _with_events(
            step, [live_events(loader.recording(v), speaker_tiers, step.cues) for v in step.views]
        )
    loader = Loader(workspace, lambda source: stored_acoustics(source, step.cues, workspace))
    onsets, gestures, spans, events = [], [], [], []
    evidence = Evidence(step.mapping, step.cues)
    for view in step.views:
        checkpoint()
        recording = loader.recording(view)
        speaker = Speaker(recording, step.mapping.speaker, step.cues)
        events.append(speaker.events(view.language in step.parsers))
        spans.append(
            np.reshape(scored_spans(recording, step.mapping, speaker.speech, step.cues), (-1, 2))
        )
        every, kinds = backchannel_spans(recording, step.mapping.target, step.cues)
        scored = inside(spans[-1], every[:, 0])
        onsets.append(every[scored, 0])
        gestures.append(kinds[scored])
        evidence.add(view, recording, every[scored])
    bundle = _with_events(step, events)
    evidence.put_into(bundle)
    bundle.put_list("onsets", onsets)
    bundle.put_list("gestures", gestures)
    bundle.put_list("spans", spans)
    return bundle


def _with_events(step: Extract, events: list[dict[str, Events]]) -> Bundle:
    bundle = Bundle({"views": [(view.name, view.duration) for view in step.views]})
    for expert in EXPERTS:
        present = [session[expert] for session in events if expert in session]
        bundle.facts[expert] = [s[expert].cues if expert in s else None for s in events]
        for name in _EVENT_ARRAYS:
            bundle.put_list(f"{expert}.{name}", [getattr(session, name) for session in present])
    return bundle


class Extraction:
    """Every extracted session, by its index. `sessions` holds each built-in expert's events."""

    def __init__(
        self, extracts: Sequence[Key], workspace: Workspace, live: Sequence[Key] = ()
    ) -> None:
        bundles = [workspace.load(key, "onsets", "spans", "gestures") for key in extracts]
        self.names: list[str] = [name for b in bundles for name, _ in b.facts["views"]]
        self.lengths = [frame_count(duration) for b in bundles for _, duration in b.facts["views"]]
        self.onsets = [onsets for bundle in bundles for onsets in bundle.get_list("onsets")]
        self.spans = [spans for bundle in bundles for spans in bundle.get_list("spans")]
        self.gestures = [kinds for bundle in bundles for kinds in bundle.get_list("gestures")]
        self._workspace, self._with_events = workspace, live or extracts

    @cached_property
    def sessions(self) -> list[dict[str, Events]]:
        return [
            s for key in self._with_events for s in _events(self._workspace.load(key, *EXPERTS))
        ]


def _events(bundle: Bundle) -> list[dict[str, Events]]:
    sessions: list[dict[str, Events]] = [{} for _ in bundle.facts["views"]]
    for expert in EXPERTS:
        arrays = zip(*(bundle.get_list(f"{expert}.{name}") for name in _EVENT_ARRAYS), strict=True)
        for session, cues in zip(sessions, bundle.facts[expert], strict=True):
            if cues is not None:
                session[expert] = Events(cues, *next(arrays))
    return sessions
