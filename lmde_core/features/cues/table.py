"""Every cue that is computed here: its name, the inputs that it needs and the settings that it
reads. The modules beside this one define each cue offline and, where it can be known, live.
"""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple


class Cue(NamedTuple):
    """A name that ends in ": " stands for a family, with a cue for each word or tag after it."""

    name: str
    needs: tuple[str, ...]  # inputs, as `features.inputs` names them
    settings: tuple[str, ...] = ()  # fields of `CueSettings`
    is_timing: bool = False  # it says only when the speaker speaks and pauses
    otherwise: tuple[str, ...] = ()  # the inputs that serve if those that it needs are not mapped


class TimingCues(NamedTuple):
    speech: Cue
    pause: Cue
    utterance: Cue


_WORDS, _PITCH, _INTENSITY, _FACE = ("words",), ("pitch",), ("intensity",), ("face",)


def _timing(prefix: str, needs: tuple[str, ...], settings: tuple[str, ...]) -> TimingCues:
    return TimingCues(*(Cue(prefix + name, needs, settings, True) for name in TimingCues._fields))


def _phrasing(pattern: str, edges: tuple[float, ...]) -> tuple[Cue, ...]:
    """A cue for each range of lengths that the edges mark off."""
    middle = [f"{low:g}–{high:g} s" for low, high in pairwise(edges)]
    lengths = [f"under {edges[0]:g} s", *middle, f"over {edges[-1]:g} s"]
    settings = ("phrasing", "shortest_pause")
    return tuple(Cue(pattern % length, _WORDS, settings, True, _INTENSITY) for length in lengths)


# Speech and pauses
WORD_TIMING = _timing("", _WORDS, ("shortest_pause", "noise_tags"))
ACOUSTIC_TIMING = _timing("acoustic ", _INTENSITY, ("shortest_pause", "silence_db"))
SPEECH_LENGTHS, PAUSE_LENGTHS = (0.4, 0.8, 1.5, 3.0), (0.25, 0.5, 1.0, 2.0)
PAUSES_AFTER_SPEECH = _phrasing("pause after %s of speech", SPEECH_LENGTHS)
SPEECH_AFTER_PAUSES = _phrasing("speech after a pause of %s", PAUSE_LENGTHS)

# Voice
_FINDING_PITCH = ("pitch_floor", "pitch_ceiling", "silence_db")
_EDGE = ("edge_db", "edge_seconds", "silence_db")
_FAST_EDGE = ("fast_edge_db", "fast_edge_seconds", "silence_db")
LOW_PITCH = Cue("low pitch", _PITCH, ("low_pitch_percentile", "low_pitch_seconds", *_FINDING_PITCH))
DOWNSLOPE = Cue("downslope", _PITCH, ("downslope_drop", "downslope_seconds", *_FINDING_PITCH))
ENERGY_DROP = Cue("energy drop", _INTENSITY, _EDGE)
ENERGY_RISE = Cue("energy rise", _INTENSITY, _EDGE)
FAST_ENERGY_DROP = Cue("fast energy drop", _INTENSITY, _FAST_EDGE)
FAST_ENERGY_RISE = Cue("fast energy rise", _INTENSITY, _FAST_EDGE)
SOFT_VOWEL = Cue("soft vowel", _PITCH + _INTENSITY, ("soft_vowel_share", *_FINDING_PITCH))

# Words. Each word is also a cue under its own name.
LENGTHENED_WORD = Cue("lengthened word", _WORDS, ("lengthening_marks",))
EMPHASISED_WORD = Cue("emphasised word", _WORDS, ("emphasis_marks",))
CONTINUING_INTONATION = Cue("continuing intonation", _WORDS, ("continuing_marks",))
FALLING_INTONATION = Cue("falling intonation", _WORDS, ("falling_marks",))
RISING_INTONATION = Cue("rising intonation", _WORDS, ("rising_marks",))
FILLED_PAUSE = Cue("filled pause", _WORDS, ("fillers",))
INCOMPLETE_WORD = Cue("incomplete word", _WORDS, ("incomplete_marks",))
LAST_WORD = Cue("before a pause: ", _WORDS, ("phrasing", "shortest_pause"))

# Gaze and face. Each label of a tier is also a cue, and `LOOKING_AWAY` follows a gaze tier's name.
LOOKING_AWAY = Cue("not at listener", ("visual",), ("gaze_tiers", "looking_labels"))
SMILE = Cue("face: smile", _FACE, ("smile_intensity",))
EYEBROWS_UP = Cue("face: eyebrows up", _FACE, ("brow_intensity",))
EYEBROWS_DOWN = Cue("face: eyebrows down", _FACE, ("brow_intensity",))
FACE_NOT_TRACKED = Cue("face: not tracked", _FACE)
GAZE_AT_LISTENER = Cue("face: gaze at listener", _FACE, ("gaze_degrees",))
GAZE_NOT_AT_LISTENER = Cue("face: gaze not at listener", _FACE, ("gaze_degrees",))

# Tags and syntax
TAG = Cue("pos: ", ("parser",))
DEPENDENCY = Cue("dependency: ", ("parser",))
HEAD_TAG = Cue("head pos: ", ("parser",))
HEAD_DISTANCE = Cue("head distance: ", ("parser",))

CUES = {
    cue.name: cue
    for cue in (
        *WORD_TIMING, *ACOUSTIC_TIMING, *PAUSES_AFTER_SPEECH, *SPEECH_AFTER_PAUSES,
        LOW_PITCH, DOWNSLOPE, SOFT_VOWEL,
        ENERGY_DROP, ENERGY_RISE, FAST_ENERGY_DROP, FAST_ENERGY_RISE,
        LENGTHENED_WORD, EMPHASISED_WORD, FILLED_PAUSE, INCOMPLETE_WORD, LAST_WORD,
        CONTINUING_INTONATION, FALLING_INTONATION, RISING_INTONATION,
        LOOKING_AWAY, SMILE, EYEBROWS_UP, EYEBROWS_DOWN,
        FACE_NOT_TRACKED, GAZE_AT_LISTENER, GAZE_NOT_AT_LISTENER,
        TAG, DEPENDENCY, HEAD_TAG, HEAD_DISTANCE,
    )
}  # fmt: skip
# The prosody expert's. The lexical expert's "pause" and "speech" are words.
TIMING_CUES = frozenset(name for name, cue in CUES.items() if cue.is_timing)


def inputs_needed(name: str, mapped: Collection[str]) -> tuple[str, ...]:
    """For a prosodic cue. One that is not in the table goes with the speech that it marks."""
    cue = CUES.get(name, PAUSES_AFTER_SPEECH[0])
    if cue.otherwise and not set(cue.needs).issubset(mapped):
        return cue.otherwise
    return cue.needs
