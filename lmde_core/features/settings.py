"""The thresholds and conventions by which recordings become events."""

from pydantic import Field

from lmde_core.record import Names, Record


class CueSettings(Record):
    """Each description doubles as the form's help text."""

    shortest_pause: float = Field(
        0.1, gt=0, le=5, description="Seconds. Shorter gaps count as speech."
    )
    shortest_turn: float = Field(
        1.5, gt=0, le=30, description="Seconds of speech that take the floor."
    )
    phrasing: bool = Field(
        True, description="Add cues for the lengths of speech and pauses, and for last words."
    )

    fillers: Names = Field(
        ("um", "uh", "er", "erm", "eh", "ehm", "uhm"), description="Words that are filled pauses."
    )
    noise_tags: Names = Field((), description="More tags or whole labels that are no speech.")
    lengthening_marks: Names = Field((":",), description="Inside a word, as in li::ke.")
    emphasis_marks: Names = Field(("_",), description="Inside a word, as in ex_a_c_tly.")
    incomplete_marks: Names = Field(("-",), description="At a word’s end, as in jona-.")
    continuing_marks: Names = Field((",", "...", "…"), description="Intonation, at a word’s end.")
    falling_marks: Names = Field((".", "!"), description="Intonation, at a word’s end.")
    rising_marks: Names = Field(("?",), description="Intonation, at a word’s end.")

    pitch_floor: float = Field(75, ge=40, le=200, description="Hz. The lowest pitch looked for.")
    pitch_ceiling: float = Field(500, ge=250, le=1500, description="Hz. The highest.")
    low_pitch_percentile: float = Field(
        26, gt=0, lt=100, description="Of the session’s voiced frames."
    )
    low_pitch_seconds: float = Field(
        0.11, gt=0, le=2, description="How long pitch must stay below it."
    )
    downslope_drop: float = Field(
        0.015, gt=0, le=1, description="The least fall in log pitch; 0.015 is 1.5%."
    )
    downslope_seconds: float = Field(
        0.04, ge=0.01, le=1, description="The time over which it falls."
    )
    edge_db: float = Field(
        12, gt=0, le=60, description="The change in intensity that is an energy edge."
    )
    edge_seconds: float = Field(0.2, ge=0.01, le=1, description="The time over which it changes.")
    fast_edge_db: float = Field(12, gt=0, le=60, description="The same for a fast edge.")
    fast_edge_seconds: float = Field(
        0.04, ge=0.01, le=1, description="The time over which it changes."
    )
    soft_vowel_share: float = Field(0.8, gt=0, le=1, description="Of the mean voiced amplitude.")
    silence_db: float = Field(
        25, ge=5, le=60, description="Sound this far below loud speech is silence."
    )

    gaze_tiers: Names = Field(
        ("gaze", "look", "kijk", "blick"),
        description="A visual tier with one of these in its name is gaze.",
    )
    looking_labels: Names = Field(
        ("listener", "partner", "addressee", "at listener", "gaze", "g", "1"),
        description="Gaze labels that mean looking at the listener. So does an empty label.",
    )
    gaze_degrees: float = Field(
        10, gt=0, le=90, description="OpenFace: this near the usual direction is at the listener."
    )
    smile_intensity: float = Field(1.5, gt=0, le=5, description="OpenFace: AU12, from 0 to 5.")
    brow_intensity: float = Field(
        1.5, gt=0, le=5, description="OpenFace: AU1 or AU2 raise, AU4 lowers."
    )

    def marks(self) -> tuple[str, ...]:
        return (
            *self.lengthening_marks,
            *self.emphasis_marks,
            *self.incomplete_marks,
            *self.continuing_marks,
            *self.falling_marks,
            *self.rising_marks,
        )
