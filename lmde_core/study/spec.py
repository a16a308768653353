"""Everything that decides an experiment's result, apart from the data."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, Field, ValidationError, field_validator

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import fold
from lmde_core.errors import InputError, explain
from lmde_core.features.encodings import Encoding
from lmde_core.features.experts import EXPERTS, ExpertName
from lmde_core.features.settings import CueSettings
from lmde_core.record import Names, Record
from lmde_core.wording import quoted

_RESERVED = {*EXPERTS, "part of speech", "lmde", "chance", "pause-random"}

Item = TypeVar("Item")
Grid = Annotated[
    tuple[Item, ...],
    Field(min_length=1, max_length=12),
    AfterValidator(lambda values: tuple(sorted(set(values)))),
]
Variance = Annotated[float, Field(ge=1e-6, le=1e6)]
Encodings = Annotated[tuple[Encoding, ...], Field(min_length=1, max_length=40)]


def _steps(anchor: Literal["start", "end"], *edges: float) -> tuple[Encoding, ...]:
    return tuple(
        Encoding(shape="step", anchor=anchor, delay=first, width=round(last - first, 6))
        for first, last in pairwise(edges)
    )


_LASTING = (Encoding(),)
_AFTER_WORDS = (*_LASTING, *_steps("end", 0, 0.5))
_AROUND_CHANGES = (*_LASTING, *_steps("start", 0, 0.25, 0.5, 1), *_steps("end", 0, 0.25, 0.5, 1))


class ExpertEncodings(Record):
    prosody: Encodings = _AROUND_CHANGES
    visual: Encodings = _AROUND_CHANGES
    lexical: Encodings = _AFTER_WORDS
    pos: Encodings = _AFTER_WORDS
    syntax: Encodings = _AFTER_WORDS
    own: Encodings = _AROUND_CHANGES


LASTING_ONLY = ExpertEncodings(**dict.fromkeys(ExpertEncodings.model_fields, _LASTING))


class Spec(Record):
    """docs/experiments.md describes each setting."""

    mapping: TierMapping | None = None  # None: the corpus's own dataset.toml
    seed: int = Field(0, ge=0, lt=2**32)

    experts: tuple[ExpertName, ...] = EXPERTS
    own_experts: dict[str, Names] = Field({}, max_length=12)
    encodings: ExpertEncodings = ExpertEncodings()
    cues: CueSettings = CueSettings()
    least_count: int = Field(1, ge=1, le=10_000)
    label_duration: float = Field(0.5, ge=0.03, le=5)
    hit_window: float = Field(0.5, gt=0, le=5)

    protocol: Literal["auto", "held-out", "cross-validation"] = "auto"
    test_share: float = Field(0.25, ge=0.05, le=0.5)
    folds: int = Field(6, ge=2, le=50)
    inner_folds: int = Field(3, ge=2, le=10)

    expert_variances: Grid[Variance] = (0.001, 0.01, 0.1, 1.0)
    fusion_variances: Grid[Variance] = (0.01, 1.0)
    hidden_states: Grid[Annotated[int, Field(ge=1, le=6)]] = (2, 3)
    fusion_inputs: Literal["log-odds", "probability"] = "log-odds"
    restarts: int = Field(2, ge=1, le=20)
    ranking_steps: int = Field(76, ge=2, le=300)

    @field_validator("own_experts")
    @classmethod
    def _are_well_formed(cls, experts: dict[str, Names]) -> dict[str, Names]:
        for name, patterns in experts.items():
            if not re.fullmatch(r"\w[\w -]{0,39}", name) or fold(name) in _RESERVED:
                raise ValueError(f"{quoted(name)} cannot be an expert's name")
            for pattern in patterns or ("",):
                origin, _, cue = fold(pattern).partition("/")
                if origin not in EXPERTS or not cue:
                    raise ValueError(
                        f"{quoted(pattern)} must be expert/cue, with one of {', '.join(EXPERTS)}"
                    )
        return experts


RECIPES = {"default": Spec()}


def recipe(name: str) -> Spec:
    if name not in RECIPES:
        raise InputError(f"no recipe is named {quoted(name)}; choose from {', '.join(RECIPES)}")
    return RECIPES[name]


def read_spec(path: Path, base: Spec) -> Spec:
    """`base` with the settings that a JSON file gives."""
    try:
        given = Spec.model_validate_json(decode(path.read_bytes()))
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from None
    return base.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})
