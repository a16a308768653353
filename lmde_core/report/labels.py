"""What each setting and each of its choices is called: in the form, in results and in comparisons.

A setting's path is its name in a spec, dotted if it lies under `encodings` or `cues`.
"""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic.fields import FieldInfo

from lmde_core.annotations.mapping import Threshold, TierMapping
from lmde_core.features.encodings import write_encodings
from lmde_core.features.experts import EXPERTS
from lmde_core.features.settings import CueSettings
from lmde_core.study.catalogue import MODELS, NEVER_MAIN
from lmde_core.study.spec import ExpertEncodings, Spec

SETTINGS: dict[str, FieldInfo] = {
    **{
        name: about
        for name, about in Spec.model_fields.items()
        if name not in ("mapping", "test_mapping", "encodings", "cues")
    },
    **{f"encodings.{name}": about for name, about in ExpertEncodings.model_fields.items()},
    **{f"cues.{name}": about for name, about in CueSettings.model_fields.items()},
}
_CHOICES = {
    "auto": "Automatic",
    "held-out": "Hold out a share of the sessions",
    "cross-validation": "Folds of equally many sessions",
    "balanced": "Folds of equally many backchannels",
    "leave-one-group-out": "Leave one group out",
    "fixed": "A split that I fix",
    "transfer": "On another dataset",
    "centre": "Centred on the onset",
    "onset": "From the onset",
    "merged": "All count as one",
    "joint": "One model, a label each",
    "separate": "A model for each",
    "pooled": "The pooled F-score",
    "mean": "The mean F-score of sessions",
    "every-fold": "Every validation fold",
    "one-fold": "One validation fold",
    "sessions": "Whole sessions",
    "frames": "Single frames",
    "sequences": "Sequences",
    "chunks": "Balanced chunks",
}
PART_LABELS = {
    "target": "Listener: backchannels",
    "words": "Speaker: words",
    "prosody": "Speaker: prosody",
    "visual": "Speaker: gaze or gesture",
    "pos": "Speaker: parts of speech",
    "syntax": "Speaker: syntax",
    "audio": "Speaker: voice",
    "face": "Speaker: face",
    "pitch": "Speaker: pitch",
    "intensity": "Speaker: intensity",
    "threshold visual": "Speaker: visual threshold",
    "threshold prosody": "Speaker: prosody threshold",
}
MAPPING_LABELS = {
    "words": "Words that are backchannels",
    "whole_utterance": "Only as a whole utterance",
    "during": "Keep only those that overlap",
    "not_during": "Drop those that overlap",
    "scope": "Train and score only within",
    "floor": "Only where the speaker holds the floor",
    "language": "Language",
    "allow_listener_inputs": "Allow the listener’s own tiers as inputs",
    "same_person": "Names that are one person",
}


def label_of(path: str) -> str:
    """Under its group's heading in the form."""
    from_name = path.partition(".")[2].replace("_", " ").capitalize().replace(" db", " (dB)")
    return SETTINGS[path].title or from_name


def full_label(path: str) -> str:
    """Where no heading stands above it."""
    return f"{label_of(path)} encodings" if path.startswith("encodings.") else label_of(path)


def choices_of(path: str) -> dict[str, str]:
    """Each value's text. A setting that is typed in has none."""
    models = {str(name): text for name, (_, text) in MODELS.items() if name != "chance"}
    if path == "models":
        return models
    if path == "main_model":
        trained = {name: text for name, text in models.items() if name not in NEVER_MAIN}
        return {"": "The first that is ticked", **trained}
    if path == "experts":
        return {name: expert.title for name, expert in EXPERTS.items()}
    if isinstance(SETTINGS[path].default, str):
        names = get_args(SETTINGS[path].annotation)
        return {name: _CHOICES.get(name, name.capitalize()) for name in names}
    return {}


def setting_values(spec: Spec) -> dict[str, Any]:
    """By path."""
    nested = {
        f"{group}.{name}": value
        for group in ("encodings", "cues")
        for name, value in getattr(spec, group)
    }
    return {path: value for path, value in (dict(spec) | nested).items() if path in SETTINGS}


def value_text(path: str, value: Any) -> str:
    """Ticked choices come in the form's order, so that equal settings read alike."""
    if choices := choices_of(path):
        chosen = value if isinstance(value, list | tuple) else [value or ""]
        return "; ".join(text for name, text in choices.items() if name in chosen)
    if path.startswith("encodings."):
        return write_encodings(value)
    if path.endswith("marks"):  # a comma may be one of them
        return " ".join(value)
    return _plain(value)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict):
        return "; ".join(f"{name} = {_plain(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def mapping_texts(mapping: TierMapping) -> dict[str, str]:
    """The parts of a tier mapping that are set, by label."""
    return {label: _plain(value) for label, value in _mapping_values(mapping) if value}


def _mapping_values(mapping: TierMapping) -> Iterator[tuple[str, Any]]:
    target, speaker, scope = mapping.target, mapping.speaker, mapping.scope
    yield PART_LABELS["target"], target.tier
    yield "Labels that are backchannels", [value or "(no label)" for value in target.values]
    for name in ("words", "whole_utterance", "during", "not_during"):
        yield MAPPING_LABELS[name], getattr(target, name)
    for part, tiers in speaker.parts().items():
        if part != "thresholds":
            yield PART_LABELS[part], sorted(tiers)  # their order means nothing
    for expert in ("visual", "prosody"):
        rules = [_threshold_text(rule) for rule in speaker.thresholds if rule.expert == expert]
        yield PART_LABELS[f"threshold {expert}"], sorted(rules)
    where = f", where its label is {_plain(scope.values)}" if scope.values else ""
    yield MAPPING_LABELS["scope"], f"{scope.tier}{where}" if scope.tier else ""
    yield MAPPING_LABELS["floor"], scope.floor
    yield "Both speak and listen", mapping.both_directions
    yield "Counterparts", mapping.counterparts
    for name in ("language", "allow_listener_inputs", "same_person"):
        yield MAPPING_LABELS[name], getattr(mapping, name)


def _threshold_text(rule: Threshold) -> str:
    bounds = {"above": rule.above, "below": rule.below}
    given = [f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None]
    return f"{rule.track} {' and '.join(given)}"
