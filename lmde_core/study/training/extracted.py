"""What `Extract` steps store, as the later steps read it."""

from collections.abc import Sequence
from functools import cached_property

from lmde_core.features.events import Events
from lmde_core.features.frames import frame_count
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key
from lmde_core.pipeline.workspace import Workspace

_EVENTS = "events"  # starts the names of their arrays, whatever the experts are called


class ExtractedSessions:
    """Lists with an item for each session. Each direction of a dialogue counts as one."""

    def __init__(
        self, extracts: Sequence[Key], workspace: Workspace, live: Sequence[Key] = ()
    ) -> None:
        bundles = [workspace.load(key, "onsets", "ends", "spans", "gestures") for key in extracts]
        directions = [each for bundle in bundles for each in bundle.facts["directions"]]
        self.names: list[str] = [name for name, _ in directions]
        self.durations: list[float] = [duration for _, duration in directions]
        self.lengths = [frame_count(duration) for _, duration in directions]
        self.onsets = [onsets for bundle in bundles for onsets in bundle.get_list("onsets")]
        self.ends = [ends for bundle in bundles for ends in bundle.get_list("ends")]
        self.spans = [spans for bundle in bundles for spans in bundle.get_list("spans")]
        self.gestures = [kinds for bundle in bundles for kinds in bundle.get_list("gestures")]
        self.extract_sizes = [len(bundle.facts["directions"]) for bundle in bundles]
        self._workspace, self._with_events = workspace, live or extracts

    @cached_property
    def events(self) -> list[dict[str, Events]]:
        """Of each installed expert that the session has."""
        bundles = (self._workspace.load(key, _EVENTS) for key in self._with_events)
        return [session for bundle in bundles for session in _get_events(bundle)]


def put_events(bundle: Bundle, sessions: list[dict[str, Events]]) -> None:
    bundle.facts[_EVENTS] = [
        [(expert, events.cues, list(events.tracks)) for expert, events in session.items()]
        for session in sessions
    ]
    found = [events for session in sessions for events in session.values()]
    bundle.put_list(f"{_EVENTS}/kinds", [events.kinds for events in found])
    bundle.put_list(f"{_EVENTS}/starts", [events.starts for events in found])
    bundle.put_list(f"{_EVENTS}/ends", [events.ends for events in found])
    tracks = [track for events in found for track in events.tracks.values()]
    bundle.put_list(f"{_EVENTS}/tracks", tracks)


def _get_events(bundle: Bundle) -> list[dict[str, Events]]:
    kinds, starts, ends, values = (
        iter(bundle.get_list(f"{_EVENTS}/{name}")) for name in ("kinds", "starts", "ends", "tracks")
    )
    sessions = []
    for experts in bundle.facts[_EVENTS]:
        session = {}
        for expert, cues, track_cues in experts:
            tracks = {cue: next(values) for cue in track_cues}
            session[expert] = Events(cues, next(kinds), next(starts), next(ends), tracks)
        sessions.append(session)
    return sessions
