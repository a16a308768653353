"""The steps that read some sessions' files into events."""

from functools import partial

import numpy as np

from lmde_core.annotations.mapping import TierMapping
from lmde_core.collector import collector_paused
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.storage import Store
from lmde_core.features.backchannels import backchannel_spans, scored_spans
from lmde_core.features.events import Events
from lmde_core.features.experts import Speaker
from lmde_core.features.recording import Loader
from lmde_core.features.replay import live_events
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import inside
from lmde_core.interruption import checkpoint
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.steps.check_leaks import Evidence
from lmde_core.study.steps.measure_audio import stored_acoustics
from lmde_core.study.training.extracted import put_events


class _Extraction(Step):
    directions: tuple[Direction, ...]
    mapping: TierMapping
    cues: CueSettings

    def _bundle(self, events: list[dict[str, Events]]) -> Bundle:
        bundle = Bundle({"directions": [(each.name, each.duration) for each in self.directions]})
        put_events(bundle, events)
        return bundle


class Extract(_Extraction):
    """Gives the events, the backchannels' times, the scored spans and any evidence of leaks."""

    parsers: dict[str, str]  # for each language that is parsed, its model and version

    @collector_paused()
    def run(self, workspace: Workspace) -> Bundle:
        acoustics = partial(stored_acoustics, cues=self.cues, workspace=workspace)
        loader, evidence = Loader(Store.of(workspace), acoustics), Evidence(self.mapping, self.cues)
        onsets, ends, gestures, spans, events = [], [], [], [], []
        for direction in self.directions:
            checkpoint()
            recording = loader.recording(direction)
            speaker = Speaker(recording, self.mapping.speaker, self.cues)
            events.append(speaker.events(direction.language in self.parsers))
            scored = scored_spans(recording, self.mapping, speaker.speech, self.cues)
            spans.append(np.reshape(scored, (-1, 2)))
            backchannels, kinds = backchannel_spans(recording, self.mapping.target, self.cues)
            counts = inside(spans[-1], backchannels[:, 0])
            onsets.append(backchannels[counts, 0])
            ends.append(backchannels[counts, 1])
            gestures.append(kinds[counts])
            evidence.add(direction, recording, backchannels[counts])
        bundle = self._bundle(events)
        evidence.put_into(bundle)
        bundle.put_list("onsets", onsets)
        bundle.put_list("ends", ends)
        bundle.put_list("gestures", gestures)
        bundle.put_list("spans", spans)
        return bundle


class ExtractLive(_Extraction):
    """Gives only the events, and only as a live listener gets them."""

    @collector_paused()
    def run(self, workspace: Workspace) -> Bundle:
        loader = Loader(Store.of(workspace), None)
        recordings = map(loader.recording, self.directions)
        return self._bundle(
            [live_events(recording, self.mapping.speaker, self.cues) for recording in recordings]
        )
