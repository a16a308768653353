"""Two further analyses of the main model: without each expert, and on less training data."""

from collections.abc import Collection, Sequence
from typing import Literal

from lmde_core.study.catalogue import MODELS
from lmde_core.study.recipes import changed
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec

FollowUp = Literal["ablation", "learning_curve"]  # the settings that ask for them
FOLLOW_UPS: dict[FollowUp, str] = {
    "ablation": "What each modality adds",
    "learning_curve": "Learning curve",
}
SHARES = (0.25, 0.5, 0.75)
ONE_EXPERT = "the main model has only one expert"
TOO_FEW_GROUPS = "it needs at least 3 independent groups in every training set"
LEAST_TRAINING_GROUPS = 2  # one to fit on, and one to validate on


def groups_in_share(share: float, groups: int) -> int:
    """Halves round up."""
    return int(share * groups + 0.5)


def supported_shares(training_groups: Sequence[int]) -> list[float]:
    """Those that every fold can train on, and that are smaller there than the next one."""
    shares, larger = [], 1.0
    for share in reversed(SHARES):
        if all(
            LEAST_TRAINING_GROUPS <= groups_in_share(share, count) < groups_in_share(larger, count)
            for count in training_groups
        ):
            shares.append(share)
            larger = share
    return shares[::-1]


def has_several_experts(main: str, experts: Collection[str]) -> bool:
    return main in MODELS and len(experts) > 1


def obstacle(results: Results, follow_up: FollowUp) -> str:
    """Why it does not apply to a finished experiment, or ""."""
    if follow_up == "ablation":
        return "" if has_several_experts(results.main, results.experts) else ONE_EXPERT
    groups = {session.name: session.ties()[0] for session in results.setup.sessions}
    counts = [len({groups[name] for name in fold.training.sessions}) for fold in results.folds]
    return "" if supported_shares(counts) else TOO_FEW_GROUPS


def follow_up_spec(results: Results, follow_up: FollowUp) -> Spec:
    """The same main model on the same folds, and nothing that the analysis does not need."""
    spec = results.setup.spec
    model = results.main if results.main in MODELS else "experts"
    settings = {
        "models": [model],
        "main_model": model,
        "label_durations": spec.label_durations[:1],
        "gestures": "joint" if spec.gestures == "joint" else "merged",
    }
    return changed(spec, settings | {name: name == follow_up for name in FOLLOW_UPS})
