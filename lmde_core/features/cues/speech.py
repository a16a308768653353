"""Speech, pauses, utterances and phrasing, offline and live."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.cues import table
from lmde_core.features.cues.live import Switch
from lmde_core.features.cues.table import WORD_TIMING, Cue, TimingCues
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import TIME_SLACK, Span, complement, labelled, lasting

UTTERANCE_SECONDS = 0.7


def speech_events(
    speech: Sequence[Span], duration: float, shortest_pause: float, cues: TimingCues = WORD_TIMING
) -> list[Annotation]:
    """Speech lies between pauses; it is an utterance once it has lasted `UTTERANCE_SECONDS`."""
    utterances = [
        (min(start + UTTERANCE_SECONDS, end), end)
        for start, end in lasting(speech, UTTERANCE_SECONDS)
    ]
    return [
        *labelled(lasting(complement(speech, duration), shortest_pause), cues.pause.name),
        *labelled(lasting(speech, 2 * TIME_SLACK), cues.speech.name),
        *labelled(utterances, cues.utterance.name),
    ]


def phrase_events(speech: Sequence[Span], duration: float) -> list[Annotation]:
    """Each joins two facts, which a sum of separate weights could not express."""
    events = []
    for number, (start, end) in enumerate(speech):
        before = speech[number - 1][1] if number else 0.0
        following = speech[number + 1][0] if number + 1 < len(speech) else duration
        events.append(Annotation(start, end, _speech_after(start - before).name))
        if following > end:
            events.append(Annotation(end, following, _pause_after(end - start).name))
    return events


def _pause_after(speech_seconds: float) -> Cue:
    return table.PAUSES_AFTER_SPEECH[bisect_right(table.SPEECH_LENGTHS, round(speech_seconds, 6))]


def _speech_after(pause_seconds: float) -> Cue:
    return table.SPEECH_AFTER_PAUSES[bisect_right(table.PAUSE_LENGTHS, round(pause_seconds, 6))]


class LiveSpeech:
    """A pause is known only once the voice has been off for `shortest_pause`."""

    def __init__(
        self, switch: Switch, settings: CueSettings, cues: TimingCues, phrasing: bool
    ) -> None:
        self._switch, self._cues = switch, cues
        self._shortest_pause, self._phrasing = settings.shortest_pause, phrasing
        self._voiced = self._speaking = False
        self._began = self._stopped = 0.0
        self._utterance_due = math.inf
        self._on: list[str] = []
        self._add(0.0, cues.pause)

    def voice(self, time: float, on: bool) -> None:
        self.pass_until(time)
        self._voiced = on
        if not on:
            self._stopped = time
        elif not self._speaking:
            self._speaking, self._began = True, time
            self._utterance_due = time + UTTERANCE_SECONDS
            self._turn(time, self._cues.speech, _speech_after(time - self._stopped))

    def pass_until(self, time: float) -> None:
        silent = self._speaking and not self._voiced
        pause_due = self._stopped + self._shortest_pause - TIME_SLACK if silent else math.inf
        if self._utterance_due < min(time, pause_due):
            self._add(self._utterance_due, self._cues.utterance)
            self._utterance_due = math.inf
        if pause_due < time:
            self._speaking, self._utterance_due = False, math.inf
            self._turn(pause_due, self._cues.pause, _pause_after(self._stopped - self._began))

    def _turn(self, time: float, cue: Cue, phrase: Cue) -> None:
        while self._on:
            self._switch(time, self._on.pop(), False)
        self._add(time, cue)
        if self._phrasing:
            self._add(time, phrase)

    def _add(self, time: float, cue: Cue) -> None:
        self._on.append(cue.name)
        self._switch(time, cue.name, True)
