"""Listeners that follow a rule or respond at random. Random scores are means over many draws."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import Candidates, GroundTruth
from lmde_core.features.cues.table import ACOUSTIC_TIMING, LOW_PITCH, WORD_TIMING
from lmde_core.features.events import Events
from lmde_core.features.spans import TIME_SLACK, Span, merge

WARD_RANDOM_SHARE = 0.6
_DRAWS = 20
_CHANCE_SPACING = 1.0
_REFRACTORY_SECONDS = 0.8
_WAIT_SECONDS = 0.7
# The rule is as published, whatever the cue's settings. It also takes a corpus's own such labels.
_LOW_PITCH_SECONDS = 0.11
_LOW_PITCH_LABEL = re.compile(r"low[ _-]?(pitch|f0)|lowness|(pitch|f0): low$")


def chance(prosody: Events | None, truth: GroundTruth, random: np.random.Generator) -> Candidates:
    """Ignores the speaker: any second is as good as another."""
    count = int(truth.seconds / _CHANCE_SPACING)
    ends = np.cumsum(np.diff(truth.spans))

    def draw() -> Floats:
        elapsed = (np.arange(count) + random.random()) * truth.seconds / max(count, 1)
        span = np.searchsorted(ends, elapsed)
        return np.asarray(truth.spans[span, 1] - (ends[span] - elapsed))

    return _in_random_order(draw, truth, random)


def pause_random(
    prosody: Events | None, truth: GroundTruth, random: np.random.Generator
) -> Candidates:
    """Responds at pauses that follow 0.7 s of speech, at least 0.8 s apart."""
    times = _spaced((end for _, end in utterances(prosody)), truth)
    return _in_random_order(lambda: times, truth, random)


def ward_random(
    prosody: Events | None, truth: GroundTruth, random: np.random.Generator
) -> Candidates:
    """Ward and Tsukahara's rule without its condition on pitch."""
    moments: list[float] = []
    for start, end in utterances(prosody):
        moments += np.arange(start, end + TIME_SLACK, 0.1).tolist()
    times = _spaced((moment + _WAIT_SECONDS for moment in moments), truth)
    return _in_random_order(lambda: times, truth, random)


def ward(prosody: Events | None, truth: GroundTruth, random: np.random.Generator) -> Candidates:
    """Responds 0.7 s after pitch has been low for 110 ms, if 0.7 s of speech came before."""
    spoken = np.reshape(utterances(prosody), (-1, 2))
    moments = []
    for start, end in low_pitch(prosody):
        first = np.searchsorted(spoken[:, 1], start + _LOW_PITCH_SECONDS - TIME_SLACK)
        if first < len(spoken):
            moment = max(start + _LOW_PITCH_SECONDS, spoken[first, 0])
            if moment <= end + TIME_SLACK:
                moments.append(moment + _WAIT_SECONDS)
    times = _spaced(moments, truth)
    # The rule prefers no prediction to another, so UPA takes them in random order.
    hits = _in_random_order(lambda: times, truth, random).hits
    return truth.candidates(np.ones(len(times)), hits, times)


def utterances(prosody: Events | None) -> list[Span]:
    """Speech that has lasted 0.7 s: by the transcript, or without one, by the sound."""
    transcribed = _spans(prosody, lambda cue: cue == WORD_TIMING.utterance.name)
    return transcribed or _spans(prosody, lambda cue: cue == ACOUSTIC_TIMING.utterance.name)


def low_pitch(prosody: Events | None) -> list[Span]:
    return _spans(prosody, lambda cue: cue == LOW_PITCH.name or _LOW_PITCH_LABEL.search(cue))


def _spans(events: Events | None, is_wanted: Callable[[str], object]) -> list[Span]:
    if events is None:
        return []
    kept = np.isin(events.kinds, [kind for kind, cue in enumerate(events.cues) if is_wanted(cue)])
    return merge(zip(events.starts[kept].tolist(), events.ends[kept].tolist(), strict=True))


def _spaced(moments: Iterable[float], truth: GroundTruth) -> Floats:
    times: list[float] = []
    for moment in moments:
        if not times or moment - times[-1] >= _REFRACTORY_SECONDS - TIME_SLACK:
            times.append(moment)
    every = np.array(times)
    return every[truth.covers(every)]


def _in_random_order(
    draw: Callable[[], Floats], truth: GroundTruth, random: np.random.Generator
) -> Candidates:
    hits = np.mean([truth.hits(random.permutation(draw())) for _ in range(_DRAWS)], axis=0)
    # A threshold of 1 - r then keeps the share r of the opportunities.
    return truth.candidates(1 - (np.arange(len(hits)) + 0.5) / max(len(hits), 1), hits)
