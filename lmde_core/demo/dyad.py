"""One simulated storytelling session.

The planted rule: the listener may nod just after a clause ends, and is likelier to if the speaker
pauses, has lowered their pitch, looks back at the listener, nods, or ended on a favoured noun.
"""

from collections import defaultdict

import numpy as np

from lmde_core.annotations.tiers import Annotation
from lmde_core.demo.language import Language, TaggedWord

_FAVOURED_WORDS = {"office", "woman", "message", "boss", "messages", "people"}
_STRAY_NODS_A_SECOND = 0.012


class Dyad:
    def __init__(self, language: Language, random: np.random.Generator, seconds: float) -> None:
        self.tiers: dict[str, list[Annotation]] = defaultdict(list)
        self._random = random
        self._eagerness = random.normal(-4.45, 1.0)
        self._nods: list[float] = []
        self._glances: list[tuple[float, float]] = []
        time = random.uniform(0.4, 1.2)
        while time < seconds:
            time = self._speak(language.clause(), time)
        self.duration = round(time + 2.0, 3)
        self._add_gaze()
        self._scatter("speaker face", ["smile", "eyebrows up", "eyebrows down"], 0.12, 1.0)
        self._scatter("speaker head", ["nod"], 0.03, 0.6)
        self._add_nods()
        self.tiers = {name: self._tidy(annotations) for name, annotations in self.tiers.items()}

    def _add(self, tier: str, start: float, end: float, label: str) -> None:
        self.tiers[tier].append(Annotation(round(start, 3), round(end, 3), label))

    def _chance(self, probability: float) -> bool:
        return bool(self._random.random() < probability)

    def _speak(self, clause: list[TaggedWord], time: float) -> float:
        uniform = self._random.uniform
        for word in clause:
            if word is not clause[0] and self._chance(0.07):
                time += uniform(0.15, 0.6)
            end = time + (0.09 + 0.035 * len(word.text)) * uniform(0.8, 1.3)
            self._add_word(word, time, end)
            time = end
        pause, low, glance, nod = map(self._chance, (0.62, 0.4, 0.42, 0.12))
        if low:
            self._add("speaker pitch", time - uniform(0.2, 0.4), time, "low pitch")
        if glance:
            self._glances.append((time - uniform(0.1, 0.5), time + uniform(0.6, 2.0)))
        if nod:
            self._add("speaker head", time - 0.3, time + 0.3, "nod")
        favoured = clause[-1].text in _FAVOURED_WORDS
        log_odds = self._eagerness
        cues = [(pause, 1.7), (low, 1.6), (glance, 1.8), (nod, 1.4), (favoured, 1.5)]
        for present, weight in cues:
            if present:
                log_odds += weight
        if self._chance(1 / (1 + np.exp(-log_odds))):
            self._nods.append(time + self._random.normal(0.35, 0.18))
        return time + (uniform(0.25, 1.5) if pause else 0.0)

    def _add_word(self, word: TaggedWord, start: float, end: float) -> None:
        direction = f"{'L' if word.head_offset < 0 else 'R'}{abs(word.head_offset)}"
        self._add("speaker words", start, end, word.text)
        self._add("pos", start, end, word.tag)
        self._add("dependency", start, end, word.relation)
        self._add("head pos", start, end, word.head_tag)
        self._add("head distance", start, end, direction if word.head_offset else "none")
        if self._chance(0.2):
            label = "low pitch" if self._chance(0.25) else "downslope"
            self._add("speaker pitch", start, start + 0.12, label)
        if self._chance(0.3):
            label = ["edge", "fast edge", "soft vowel"][self._random.integers(3)]
            self._add("speaker energy", end - 0.08, end, label)

    def _moments(self, rate: float) -> list[float]:
        count = self._random.poisson(rate * self.duration)
        return list(self._random.uniform(0, self.duration - 2.0, count))

    def _scatter(self, tier: str, labels: list[str], rate: float, seconds: float) -> None:
        for start in self._moments(rate):
            label = labels[self._random.integers(len(labels))]
            self._add(tier, start, start + seconds * self._random.uniform(0.5, 1.5), label)

    def _add_gaze(self) -> None:
        stray = [(start, start + self._random.uniform(0.5, 2.0)) for start in self._moments(0.08)]
        reached = 0.0
        for start, end in sorted(self._glances + stray):
            if start > reached + 0.2:
                self._add("speaker gaze", reached, start, "away")
                self._add("speaker gaze", start, end, "listener")
                reached = end
        self._add("speaker gaze", reached, self.duration, "away")

    def _add_nods(self) -> None:
        onsets = sorted(self._nods + self._moments(_STRAY_NODS_A_SECOND)) or [self.duration / 2]
        for onset, following in zip(onsets, [*onsets[1:], self.duration], strict=True):
            self._add(
                "listener head", onset, min(onset + self._random.gamma(2, 0.8), following), "nod"
            )

    def _tidy(self, annotations: list[Annotation]) -> list[Annotation]:
        """Annotations on one tier may not overlap."""
        kept: list[Annotation] = []
        for annotation in sorted(annotations):
            reached = kept[-1].end if kept else 0
            if reached <= annotation.start < annotation.end <= self.duration:
                kept.append(annotation)
        return kept
