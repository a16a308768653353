"""Named specs, and specs from files."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from lmde_core.annotations.text import decode
from lmde_core.bounds import check_bounds
from lmde_core.errors import InputError, explain
from lmde_core.features.encodings import TEMPLATES, Encoding
from lmde_core.features.settings import CueSettings
from lmde_core.study.spec import Spec, for_every_expert
from lmde_core.wording import quoted


class Recipe(NamedTuple):
    title: str
    summary: str
    spec: Spec


_PUBLISHED: dict[str, Any] = {
    "variances": (0.1, 1, 10, 100, 1000),
    "fusion_variances": (0.1, 1, 10, 100, 1000),
    "criterion": "mean",
    "training": "sequences",
    "hidden_states": (2, 3),
    "least_count": 1,
    "cues": CueSettings(phrasing=False),
}
_PAPER = _PUBLISHED | {
    "encodings": for_every_expert((Encoding(),)),
    "protocol": "held-out",
    "fusion_inputs": "probability",
    "fusion_training": "in-sample",
}
_FUSIONS = ("lmde", "mixture", "early-crf", "early-ldcrf")

RECIPES = {
    "default": Recipe(
        "Default", "LMDE fitted frame by frame, offline and live, beside its experts.", Spec()
    ),
    "paper": Recipe(
        "The paper",
        "LMDE against experts, early fusion and selection: figures 7 to 9, tables I to III.",
        Spec(**_PAPER, models=(*_FUSIONS, "experts", "lmde-sparse", "lmde-greedy", "pause-random")),
    ),
    "paper-durations": Recipe(
        "Label durations",
        "The four fusion models with labels of 0.5, 1 and 1.5 s: the paper’s table IV.",
        Spec(**_PAPER, models=_FUSIONS, label_durations=(0.5, 1, 1.5)),
    ),
    "toolbox": Recipe(
        "The toolbox",
        "A CRF on selected features against Ward’s rule: the report’s tables 1 to 3.",
        Spec(
            **_PUBLISHED,
            models=("joint", "individual", "unimodal", "ward", "ward-random"),
            experts=("prosody", "visual", "lexical"),
            encodings=for_every_expert(TEMPLATES),
            label_durations=(1,),
            label_anchor="onset",
            hit_before=0,
            hit_after=1,
            protocol="balanced",
            folds=5,
            inner_folds=4,
            validation="one-fold",
            sampling="chunks",
        ),
    ),
}


def recipe(name: str) -> Spec:
    if name not in RECIPES:
        raise InputError(f"no recipe is named {quoted(name)}; choose from {', '.join(RECIPES)}")
    return RECIPES[name].spec


def changed(base: Spec, settings: Any) -> Spec:
    """`base` with the given settings. Under `cues` and `encodings` too, the rest stays."""
    if not isinstance(settings, dict):
        raise InputError("the settings must be a JSON object")
    check_bounds(settings)
    values = base.model_dump() | settings
    for group in ("cues", "encodings"):
        if isinstance(values[group], dict):
            values[group] = dict(getattr(base, group)) | values[group]
    try:
        return Spec.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def read_spec(path: Path, base: Spec) -> Spec:
    try:
        return changed(base, json.loads(decode(path.read_bytes())))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
