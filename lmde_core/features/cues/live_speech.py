"""Speech, pauses and utterances from a voice that goes on and off."""

import math
from collections.abc import Callable

from lmde_core.features.cues.phrasing import pause_after, speech_after
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import TIME_SLACK
from lmde_core.features.words.transcript import UTTERANCE_SECONDS

Switch = Callable[[float, str, bool], None]  # a time, a cue, and whether it starts


class Speech:
    """A pause is known only once the voice has been off for `shortest_pause`."""

    def __init__(
        self,
        switch: Switch,
        settings: CueSettings,
        prefix: str = "",
        phrasing: bool = False,
        at_pause: Callable[[float], None] = lambda _: None,
    ) -> None:
        self._switch, self._prefix, self._at_pause = switch, prefix, at_pause
        self._shortest_pause, self._phrasing = settings.shortest_pause, phrasing
        self._voiced = self._speaking = False
        self._began = self._stopped = 0.0
        self._utterance_due = math.inf
        self._on: list[str] = []
        self._add(0.0, f"{prefix}pause")

    def voice(self, time: float, on: bool) -> None:
        self.pass_until(time)
        self._voiced = on
        if not on:
            self._stopped = time
        elif not self._speaking:
            self._speaking, self._began = True, time
            self._utterance_due = time + UTTERANCE_SECONDS
            self._turn(time, "speech", speech_after(time - self._stopped))

    def pass_until(self, time: float) -> None:
        silent = self._speaking and not self._voiced
        pause_due = self._stopped + self._shortest_pause - TIME_SLACK if silent else math.inf
        if self._utterance_due < min(time, pause_due):
            self._add(self._utterance_due, f"{self._prefix}utterance")
            self._utterance_due = math.inf
        if pause_due < time:
            self._speaking, self._utterance_due = False, math.inf
            self._turn(pause_due, "pause", pause_after(self._stopped - self._began))
            self._at_pause(pause_due)

    def _turn(self, time: float, cue: str, phrase: str) -> None:
        while self._on:
            self._switch(time, self._on.pop(), False)
        self._add(time, self._prefix + cue)
        if self._phrasing:
            self._add(time, phrase)

    def _add(self, time: float, cue: str) -> None:
        self._on.append(cue)
        self._switch(time, cue, True)
