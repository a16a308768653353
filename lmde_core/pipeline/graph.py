"""Steps, and which must come before which."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from lmde_core.pipeline.step import Key, Step


@dataclass(frozen=True)
class Planned:
    step: Step
    title: str
    needs: tuple[Key, ...]
    cost: float  # rough and relative, for progress bars


@dataclass
class Plan:
    """Steps by key. Each comes after those it needs; the last one's output is the result."""

    steps: dict[Key, Planned] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, step: Step, title: str, needs: Iterable[Key] = (), cost: float = 1.0) -> Key:
        self.steps.setdefault(step.key, Planned(step, title, tuple(dict.fromkeys(needs)), cost))
        return step.key
