"""How much of a recording a model has cues for. It ignores the rest without a sign."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Tier, normalise
from lmde_core.applying.inputs import Problem
from lmde_core.features.cues.gaps import not_annotated
from lmde_core.features.cues.tiers import LABELLED_PARTS, tier_cue
from lmde_core.features.cues.visual import gaze_away, looking_labels
from lmde_core.features.experts import EXPERTS, sources
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.space import FeatureSpace
from lmde_core.features.words.transcript import split_words
from lmde_core.wording import quoted, some

# English models knew 5-10% of Dutch talk, and typically 23% or more of English on another topic.
_LEAST_WORDS_KNOWN = 0.15
_LEAST_WORDS_JUDGED = 10
_LEAST_VOCABULARY = 31  # a model with fewer words may have selected them, and knows few anywhere
_MOST_LABELS_UNKNOWN = 0.1  # fewer are the rare ones, which training drops too


class Familiarity:
    def __init__(
        self, spaces: Iterable[FeatureSpace], speaker: SpeakerTiers, settings: CueSettings
    ) -> None:
        self._speaker, self._settings = speaker, settings
        self._cues: dict[str, set[str]] = defaultdict(set)
        for block in (block for space in spaces for block in space.blocks if block.cues):
            for origin in block.design.origins():
                self._cues[origin].update(block.cues)

    def judge(self, recording: Recording) -> tuple[bool, list[Problem]]:
        """Whether the model knows anything in the recording, and what it does not know."""
        speaker, parts = self._speaker, self._speaker.parts()
        behind = {tier for expert in self._cues for tier in sources(speaker).get(expert, ())}
        knows = bool(behind & recording.inputs(speaker) - recording.tiers.keys())
        problems = [
            Problem(f"{quoted(name)} is silent or constant, so it counts as missing")
            for name in recording.dead(speaker)
        ]
        if speaker.words in behind and (transcript := recording.tiers.get(speaker.words or "")):
            knows |= self._knows_words(transcript, problems)
        for part in LABELLED_PARTS:
            readers = [expert for expert in self._cues if part in EXPERTS[expert].reads]
            for name in parts[part]:
                if name not in recording.tiers:
                    continue
                if part in readers:
                    knows |= self._knows_labels(name, recording.tiers[name], part, problems)
                # Another expert makes its own cues of the tier, whatever the labels.
                knows |= any(expert != part for expert in readers)
        return knows, problems

    def _knows_words(self, transcript: Tier, problems: list[Problem]) -> bool:
        spoken = split_words(transcript.annotations, self._settings)
        if not spoken:
            problems.append(Problem("the transcript holds no speech"))
            return False
        vocabulary = {cue for cue in self._cues.get("lexical", ()) if " " not in cue}
        words = [word.token.word for word in spoken if word.token.word]
        known = sum(word in vocabulary for word in words)
        if len(vocabulary) < _LEAST_VOCABULARY:
            is_foreign = bool(vocabulary) and not known
        else:
            is_foreign = known < _LEAST_WORDS_KNOWN * len(words)
        if is_foreign and (len(words) >= _LEAST_WORDS_JUDGED or self._cues.keys() == {"lexical"}):
            cause = "the model knows few of the words, so they may be in another language"
            problems.append(Problem(cause, f"{known:,} of {len(words):,} are known"))
        # Pauses come from the words' times, and tags from a parser.
        others = (e for e in self._cues if self._speaker.words in sources(self._speaker).get(e, ()))
        return known > 0 or any(expert != "lexical" for expert in others)

    def _knows_labels(self, name: str, tier: Tier, expert: str, problems: list[Problem]) -> bool:
        cues, prefix = self._cues[expert], normalise(name)
        own = {cue for cue in cues if cue == prefix or cue.startswith(f"{prefix}: ")}
        if not own - {not_annotated(name)}:  # the model makes no use of this tier
            return False
        away = gaze_away(name, self._settings)
        looking = looking_labels(self._settings) if away in own else ()
        labels = Counter(normalise(annotation.label) for annotation in tier.annotations)
        # Any label for looking serves the cue for looking away, but not the labels' own cues.
        excused = () if own - {away, not_annotated(name)} else looking
        unknown = [
            label
            for label, _ in labels.most_common()
            if tier_cue(name, label, expert) not in own and label not in excused
        ]
        count = sum(labels[label] for label in unknown)
        if count > _MOST_LABELS_UNKNOWN * labels.total():
            detail = f"{some([*map(quoted, unknown)])}, on {count:,} of {labels.total():,}"
            cause = f"{quoted(name)} has labels that the model does not know"
            problems.append(Problem(cause, f"{detail} annotations"))
        return count < labels.total() or any(label in looking for label in labels)
