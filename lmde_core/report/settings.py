"""An experiment's settings in words, without those that its run ignored."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from lmde_core.features.cues.table import CUES
from lmde_core.features.experts import EXPERTS, experts_present
from lmde_core.report.labels import full_label, mapping_texts, setting_values, value_text
from lmde_core.study.catalogue import (
    OFFLINE_FUSIONS,
    RULES,
    SEARCHED,
    WITH_FUSION,
    WITH_HIDDEN_STATES,
    is_frame_wise,
)
from lmde_core.study.recipes import RECIPES
from lmde_core.study.results import FoldResult, Results, Setup
from lmde_core.study.spec import Spec


def _settings_of(*inputs: str) -> tuple[str, ...]:
    """Those that the cues read which need any of these inputs."""
    cues = [cue for cue in CUES.values() if not set(inputs).isdisjoint(cue.needs)]
    return tuple(name for cue in cues for name in cue.settings)


_OF_TIMING, _OF_AUDIO = ("shortest_pause", "phrasing"), ("pitch_floor", "pitch_ceiling")
_OF_WORDS = tuple(name for name in _settings_of("words") if name not in _OF_TIMING)
_OF_INTENSITY = tuple(n for n in _settings_of("intensity") if n not in (*_OF_TIMING, *_OF_AUDIO))
_OF_PITCH = tuple(n for n in _settings_of("pitch") if n not in (*_OF_INTENSITY, *_OF_AUDIO))
# Each group of settings, with whether it had any say.
_Uses = Iterator[tuple[tuple[str, ...], object]]


def as_words(value: Any) -> str:
    if isinstance(value, dict):
        items = {key: as_words(item) for key, item in value.items() if item is not False}
        return "; ".join(f"{key}: {words}" for key, words in items.items() if words)
    if isinstance(value, list | tuple):
        return ", ".join(map(as_words, value))
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value)


def applied_settings(
    setup: Setup, folds: Sequence[FoldResult] = (), trained: Collection[str] = EXPERTS
) -> dict[str, str]:
    """Each setting that had a say, by its path and with the value that was used.

    The data may allow fewer folds or experts than planned: results know those that ran.
    """
    spec = setup.spec
    experts = [name for name in _experts(setup) if name in trained]
    values = setting_values(spec) | {
        "experts": experts,
        "protocol": setup.protocol,
        "folds": len(folds) or min(spec.folds, setup.groups),
    }
    if folds and spec.validation == "every-fold":
        values["inner_folds"] = sorted({len(fold.validation) for fold in folds})
    ignored = _ignored(setup, experts)
    words = {path: value_text(path, value) for path, value in values.items() if path not in ignored}
    return {path: text for path, text in words.items() if text}


def labelled_settings(results: Results) -> dict[str, str]:
    """The data, the tier mapping and the settings that had a say, in the forms' words."""
    setup, spec = results.setup, results.setup.spec
    words = {"Dataset": setup.dataset}
    if spec.mapping:
        words |= mapping_texts(spec.mapping)
    if setup.test_dataset:
        words["Test dataset"] = setup.test_dataset
    if spec.test_mapping:
        theirs = mapping_texts(spec.test_mapping)
        words |= {f"{label} (test dataset)": text for label, text in theirs.items()}
    applied = applied_settings(setup, results.folds, results.experts)
    return words | {full_label(path): text for path, text in applied.items()}


class NearestRecipe(NamedTuple):
    """`changes` has the label, the experiment's value and the recipe's, of each that differs."""

    title: str
    changes: list[tuple[str, str, str]]


def nearest_recipe(setup: Setup) -> NearestRecipe:
    """The built-in recipe from which the fewest settings that had a say differ."""
    ignored = _ignored(setup, _experts(setup))

    def texts(spec: Spec) -> dict[str, str]:
        values = setting_values(spec).items()
        return {
            full_label(path): value_text(path, value) or "None"
            for path, value in values
            if path not in ignored
        }

    own = texts(setup.spec)
    candidates = []
    for recipe in RECIPES.values():
        theirs = texts(recipe.spec).items()
        changes = [(label, own[label], text) for label, text in theirs if text != own[label]]
        candidates.append(NearestRecipe(recipe.title, changes))
    return min(candidates, key=lambda candidate: len(candidate.changes))


def _ignored(setup: Setup, experts: list[str]) -> set[str]:
    uses = [*_of_splits(setup), *_of_models(setup.spec), *_of_cues(setup.spec, experts)]
    return {path for paths, used in uses if not used for path in paths}


def _experts(setup: Setup) -> list[str]:
    assert setup.spec.mapping is not None
    speaker = setup.spec.mapping.speaker
    present = experts_present(speaker, speaker.tiers(), bool(setup.parsers))
    return [name for name in present if name in setup.spec.experts]


def _of_splits(setup: Setup) -> _Uses:
    yield ("test_share",), setup.protocol == "held-out"
    yield ("folds",), setup.protocol in ("cross-validation", "balanced")
    yield ("chunk_count", "chunk_sizes", "chunk_borders"), setup.spec.sampling == "chunks"


def _of_models(spec: Spec) -> _Uses:
    models: set[str] = {model for model in spec.models if model not in RULES}
    frame_wise = {model for model in models if is_frame_wise(model, spec.training)}
    latent = models.intersection(WITH_HIDDEN_STATES)
    yield ("ablation",), spec.ablation
    yield ("learning_curve",), spec.learning_curve
    yield ("training",), models.intersection([*OFFLINE_FUSIONS, "experts"])
    yield ("fusion_variances", "fusion_inputs"), models.intersection(WITH_FUSION)
    yield ("fusion_training",), models.intersection(OFFLINE_FUSIONS)
    yield ("hidden_states",), latent
    yield ("restarts",), latent - frame_wise and max(spec.hidden_states) > 1
    yield ("memory",), frame_wise.intersection(WITH_FUSION)
    yield ("smoothing",), frame_wise
    yield ("rate_offsets",), frame_wise - {"boosted"}
    yield ("ranking_steps",), models & {"lmde", "experts", "lmde-sparse"}
    yield ("top_k",), models & {"lmde-sparse", "lmde-greedy"}
    yield ("preselected",), models.intersection([*SEARCHED, "lmde-greedy"])
    yield ("individually_kept",), models.intersection(SEARCHED)


def _of_cues(spec: Spec, experts: list[str]) -> _Uses:
    mappings = [mapping for mapping in (spec.mapping, spec.test_mapping) if mapping]
    parts: set[str] = set()
    for mapping in mappings:
        parts.update(part for part, tiers in mapping.speaker.parts().items() if tiers)
    spoken_target = any(mapping.target.words for mapping in mappings)
    for expert in EXPERTS:
        yield (f"encodings.{expert}",), expert in experts
    yield ("encodings.own",), spec.own_experts
    for names, used in [
        (_OF_WORDS, "words" in parts or spoken_target),
        (_OF_TIMING, parts & {"words", "audio", "intensity"}),
        (("shortest_turn",), any(mapping.scope.floor for mapping in mappings)),
        (_OF_AUDIO, "audio" in parts),
        (_OF_PITCH, parts & {"audio", "pitch"}),
        (_OF_INTENSITY, parts & {"audio", "intensity"}),
        (_settings_of("visual"), "visual" in parts),
        (_settings_of("face"), "face" in parts),
    ]:
        yield tuple(f"cues.{name}" for name in names), used
