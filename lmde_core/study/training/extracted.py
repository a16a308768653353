"""What `Extract` steps store, as the later steps read it."""

from collections.abc import Sequence
from functools import cached_property

from lmde_core.features.events import Events
from lmde_core.features.experts import EXPERTS
from lmde_core.features.frames import frame_count
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key
from lmde_core.pipeline.workspace import Workspace

_EVENT_ARRAYS = ("kinds", "starts", "ends")


class ExtractedSessions:
    """Lists with an item for each session. Each direction of a dialogue counts as one."""

    def __init__(
        self, extracts: Sequence[Key], workspace: Workspace, live: Sequence[Key] = ()
    ) -> None:
        bundles = [workspace.load(key, "onsets", "spans", "gestures") for key in extracts]
        directions = [each for bundle in bundles for each in bundle.facts["directions"]]
        self.names: list[str] = [name for name, _ in directions]
        self.lengths = [frame_count(duration) for _, duration in directions]
        self.onsets = [onsets for bundle in bundles for onsets in bundle.get_list("onsets")]
        self.spans = [spans for bundle in bundles for spans in bundle.get_list("spans")]
        self.gestures = [kinds for bundle in bundles for kinds in bundle.get_list("gestures")]
        self.extract_sizes = [len(bundle.facts["directions"]) for bundle in bundles]
        self._workspace, self._with_events = workspace, live or extracts

    @cached_property
    def events(self) -> list[dict[str, Events]]:
        """Of each built-in expert that the session has."""
        bundles = (self._workspace.load(key, *EXPERTS) for key in self._with_events)
        return [session for bundle in bundles for session in _get_events(bundle)]


def put_events(bundle: Bundle, sessions: list[dict[str, Events]]) -> None:
    for expert in EXPERTS:
        found = [session.get(expert) for session in sessions]
        bundle.facts[expert] = [events.cues if events else None for events in found]
        for name in _EVENT_ARRAYS:
            arrays = [getattr(events, name) for events in found if events]
            bundle.put_list(f"{expert}.{name}", arrays)


def _get_events(bundle: Bundle) -> list[dict[str, Events]]:
    sessions: list[dict[str, Events]] = [{} for _ in bundle.facts["directions"]]
    for expert in EXPERTS:
        arrays = zip(*(bundle.get_list(f"{expert}.{name}") for name in _EVENT_ARRAYS), strict=True)
        for session, cues in zip(sessions, bundle.facts[expert], strict=True):
            if cues is not None:
                session[expert] = Events(cues, *next(arrays))
    return sessions
