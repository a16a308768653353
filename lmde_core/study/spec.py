"""Everything that decides an experiment's result, apart from the data."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    create_model,
    field_validator,
    model_validator,
)

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import normalise
from lmde_core.evaluation.chunks import FrameRange
from lmde_core.features.encodings import AFTER_CHANGES, Encoding, read_encodings
from lmde_core.features.experts import EXPERTS, require_installed
from lmde_core.features.settings import CueSettings
from lmde_core.record import Names, Record
from lmde_core.study.catalogue import MODELS, NEVER_MAIN, ModelName
from lmde_core.wording import quoted

LEAST_GROUPS_TO_HOLD_OUT = 20  # with fewer, which ones are held out matters more than the model
_RESERVED = {*EXPERTS, *(normalise(expert.title) for expert in EXPERTS.values()), *MODELS}

Item = TypeVar("Item")
Distinct = Annotated[
    tuple[Item, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    Field(min_length=1, max_length=20),
    AfterValidator(lambda values: tuple(dict.fromkeys(values))),
]
Grid = Annotated[Distinct[Item], AfterValidator(lambda values: tuple(sorted(values)))]
Variance = Annotated[float, Field(ge=1e-6, le=1e6)]
Encodings = Annotated[
    tuple[Encoding, ...],
    BeforeValidator(lambda value: read_encodings(value) if isinstance(value, str) else value),
    Field(min_length=1, max_length=40),
]
Conditions = Annotated[dict[str, Names], Field(max_length=20)]
Protocol = Literal[
    "auto", "held-out", "cross-validation", "balanced", "leave-one-group-out", "fixed", "transfer"
]


def _encodings_fields() -> dict[str, Any]:
    fields = {}
    for name, expert in EXPERTS.items():
        if name in ("own", *MODELS) or hasattr(Record, name):
            raise ValueError(f"an installed expert cannot be named {name!r}")
        fields[name] = (Encodings, Field(tuple(expert.encodings), title=expert.title))
    fields["own"] = (Encodings, Field(AFTER_CHANGES, title="Your own experts"))
    return fields


# These follow the installed experts, which a type checker cannot know.
if TYPE_CHECKING:
    ExpertName = str

    class ExpertEncodings(Record):
        own: Encodings = ()

else:
    ExpertName = Literal[*EXPERTS]
    ExpertEncodings = create_model("ExpertEncodings", __base__=Record, **_encodings_fields())


def for_every_expert(encodings: tuple[Encoding, ...]) -> ExpertEncodings:
    return ExpertEncodings(**dict.fromkeys(ExpertEncodings.model_fields, encodings))


def _setting(default: Any, title: str, description: str = "", **bounds: Any) -> Any:
    return Field(default, title=title, description=description, **bounds)


class Spec(Record):
    """Titles and descriptions double as the form's labels and help."""

    mapping: TierMapping | None = None  # None: the corpus's own dataset.toml
    test_mapping: TierMapping | None = None  # the same for a test dataset
    models: Distinct[ModelName] = _setting(
        ("lmde", "lmde-live", "experts", "logistic", "pause-random"),
        "Models",
        "Chance is always scored beside them.",
    )
    main_model: ModelName | None = _setting(
        None, "Main model", "It heads the results and becomes the model file."
    )
    experts: Distinct[ExpertName] = _setting(
        tuple(name for name, expert in EXPERTS.items() if expert.by_default),
        "Experts",
        "One for each kind of cue. The tier mapping decides which there are.",
    )
    own_experts: dict[str, Names] = _setting(
        {},
        "Your own experts",
        "One a line, such as Gaze = visual/*gaze*, prosody/pause. The cues leave their built-in "
        "expert. A session’s timeline shows the cues’ names.",
        max_length=12,
    )
    encodings: ExpertEncodings = ExpertEncodings()
    cues: CueSettings = CueSettings()
    least_count: int = _setting(
        3, "Rarest cue kept", "Occurrences needed in the training data.", ge=1, le=10_000
    )
    ablation: bool = _setting(
        False, "What each modality adds", "Trains the main model again without each expert."
    )
    learning_curve: bool = _setting(
        False, "Learning curve", "Trains the main model again on shares of the training groups."
    )

    label_durations: Distinct[Annotated[float, Field(ge=0.03, le=5)]] = _setting(
        (0.5,), "Training label (s)", "Give several to compare them. The first is the main one."
    )
    label_anchor: Literal["centre", "onset"] = _setting("centre", "The label lies")
    hit_before: float = _setting(0.5, "A hit may be early by (s)", ge=0, le=5)
    hit_after: float = _setting(0.5, "A hit may be late by (s)", ge=0, le=5)
    gestures: Literal["merged", "joint", "separate"] = _setting(
        "merged", "Gesture types", "If the target has several values or tiers."
    )
    criterion: Literal["pooled", "mean"] = _setting(
        "pooled", "Validation maximises", "Frame-wise, it chooses only smoothing and threshold."
    )
    beta: float = _setting(1.0, "Beta of the F-score", "Above 1 favours recall.", ge=0.1, le=10)

    only: Conditions = _setting(
        {}, "Only these sessions", "A column of sessions.csv a line, such as eye_contact = yes."
    )
    protocol: Protocol = _setting(
        "auto",
        "Testing",
        f"Automatic cross-validates a corpus of under {LEAST_GROUPS_TO_HOLD_OUT} groups.",
    )
    test_share: float = _setting(
        0.25, "Share held out", "Of the sessions, if some are held out.", ge=0.05, le=0.5
    )
    folds: int = _setting(
        6, "Cross-validation folds", "If cross-validating; at most one a group.", ge=2, le=50
    )
    test_on: Conditions = _setting(
        {}, "Fixed test sessions", "Such as split = test, or session = d1, d7."
    )
    inner_folds: int = _setting(
        3, "Validation folds", "Inside the training data, to choose settings.", ge=2, le=10
    )
    validation: Literal["every-fold", "one-fold"] = _setting("every-fold", "Validate on")
    seed: int = _setting(0, "Seed", "Decides splits, samples and starting points.", ge=0, lt=2**32)

    sampling: Literal["sessions", "chunks"] = _setting("sessions", "Train on")
    training: Literal["frames", "sequences"] = _setting(
        "frames", "Experts and fusion are fitted on", "Sequences make them CRFs, as in the paper."
    )
    chunk_count: int = _setting(
        500, "Chunks", "At most this many with a backchannel, and as many without.", ge=1, le=10**5
    )
    chunk_sizes: FrameRange = _setting(
        (30, 50), "Chunks without a backchannel", "Their least and most frames."
    )
    chunk_borders: FrameRange = _setting(
        (3, 60), "Borders around a backchannel", "Their least and most frames."
    )
    variances: Grid[Variance] = _setting(
        (0.003, 0.01, 0.03, 0.1, 0.3, 1.0), "Variances", "To validate. Smaller regularises more."
    )
    fusion_variances: Grid[Variance] = _setting(
        (0.003, 0.03, 0.3), "Fusion variances", "To validate."
    )
    hidden_states: Grid[Annotated[int, Field(ge=1, le=6)]] = _setting(
        (1, 2), "Hidden states a label", "To validate."
    )
    fusion_inputs: Literal["log-odds", "probability"] = _setting("log-odds", "Experts’ outputs")
    fusion_training: Literal["out-of-fold", "in-sample"] = _setting(
        "out-of-fold", "The fusion learns from outputs that are"
    )
    restarts: int = _setting(2, "Restarts", "For a chain with hidden states.", ge=1, le=20)
    memory: Grid[Annotated[float, Field(ge=0, le=60)]] = _setting(
        (0.5, 2.0),
        "The fusion’s memory (s)",
        "Frame-wise: it sees means over these spans. 0: none.",
    )
    smoothing: Grid[Annotated[float, Field(ge=0, le=5)]] = _setting(
        (0.15, 0.3, 0.45), "Smoothing (s)", "Frame-wise: to validate."
    )
    rate_offsets: bool = _setting(True, "A rate for each session", "Frame-wise: in training only.")

    ranking_steps: int = _setting(76, "Penalties on the L1 path", ge=2, le=300)
    top_k: int = _setting(
        5, "Features kept an expert", "By sparse and greedy selection.", ge=1, le=30
    )
    preselected: int = _setting(
        50, "Cues tried", "Those that most often come before a backchannel.", ge=1, le=500
    )
    individually_kept: int = _setting(12, "Cues kept by individual selection", ge=1, le=50)

    @field_validator("experts", mode="before")
    @classmethod
    def _are_installed(cls, experts: Any) -> Any:
        names = experts if isinstance(experts, list | tuple) else [experts]
        require_installed(name for name in names if isinstance(name, str))
        return experts

    @field_validator("encodings", mode="before")
    @classmethod
    def _are_of_installed_experts(cls, encodings: Any) -> Any:
        if isinstance(encodings, dict):
            require_installed(name for name in encodings if name != "own")
        return encodings

    @field_validator("own_experts")
    @classmethod
    def _are_well_formed(cls, experts: dict[str, Names]) -> dict[str, Names]:
        for name, patterns in experts.items():
            if (
                not re.fullmatch(r"\w[\w -]{0,39}", name)
                or normalise(name).removesuffix("-sparse") in _RESERVED
            ):
                raise ValueError(f"{quoted(name)} cannot be an expert's name")
            for pattern in patterns or ("",):
                origin, _, cue = normalise(pattern).partition("/")
                if origin not in EXPERTS or not cue:
                    raise ValueError(
                        f"{quoted(pattern)} must be expert/cue, with one of {', '.join(EXPERTS)}"
                    )
        return experts

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        possible = set(self.models) - set(NEVER_MAIN)
        if not possible:
            raise ValueError("choose a trained model other than Live LMDE and boosted trees")
        if self.main_model and self.main_model not in possible:
            raise ValueError(f"the main model must be one of {', '.join(sorted(possible))}")
        if self.fusion_training == "in-sample" and self.training == "frames":
            raise ValueError("in-sample outputs need experts and fusion fitted on sequences")
        if not self.hit_before + self.hit_after:
            raise ValueError("the hit window has no length")
        if self.protocol == "fixed" and not self.test_on:
            raise ValueError("a fixed split needs its test sessions")
        if self.test_on and self.protocol != "fixed":
            raise ValueError("test sessions are given, so the protocol must be the fixed split")
        return self
