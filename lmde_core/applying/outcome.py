"""What came of applying a model, for the command line and the Apply page alike."""

from lmde_core.record import Record
from lmde_core.wording import counted

_USUAL_FACTOR = 3  # listeners differ about this much, so a rate within it is no sign of trouble


class SessionOutcome(Record):
    """A session that was skipped has no file."""

    name: str
    file: str = ""  # without its extension
    minutes: float
    predicted: int = 0
    problems: tuple[str, ...] = ()

    @property
    def per_minute(self) -> float:
        return self.predicted / self.minutes if self.minutes else 0.0


class Outcome(Record):
    sessions: tuple[SessionOutcome, ...]
    notes: tuple[str, ...]  # the sessions' problems, a sentence for each cause
    expressiveness: float
    trained_per_minute: float | None  # older model files do not say

    @property
    def written(self) -> list[SessionOutcome]:
        return [session for session in self.sessions if session.file]

    @property
    def predicted(self) -> int:
        return sum(session.predicted for session in self.sessions)

    @property
    def per_minute(self) -> float:
        return self.predicted / sum(session.minutes for session in self.written)

    def summary(self) -> str:
        sessions = counted(len(self.written), "session")
        if len(self.written) < len(self.sessions):
            sessions = f"{len(self.written):,} of {counted(len(self.sessions), 'session')}"
        text = f"No backchannel was predicted in {sessions}"
        if self.predicted:
            count = counted(self.predicted, "backchannel")
            text = f"Predicted {count} in {sessions}: {self.per_minute:.1f} per minute"
        if self.trained_per_minute:
            text += f", against {self.trained_per_minute:.1f} per minute in the training data"
        return f"{text}."

    @property
    def is_sparse(self) -> bool:
        """Whether there are none, or far fewer than in training."""
        usual = self.trained_per_minute or 0.0
        return not self.predicted or self.per_minute * _USUAL_FACTOR < usual
