"""Runs one step, the same way on a local process and on a worker."""

from collections.abc import Callable
from typing import Any

from lmde_core.kernel_cache import check_cached_kernels
from lmde_core.study import (
    conclusion,
    description,
    extraction,
    frame_training,
    labelled,
    leak_check,
    scoring,
    selecting,
    training,
)
from lmde_core.study.bundle import Bundle
from lmde_core.study.steps import Key, Step
from lmde_core.study.workspace import Workspace

check_cached_kernels()

_RUNNERS: dict[str, Callable[[Any, Workspace], Bundle]] = {
    "compile": training.compile_kernels,
    "analyse": extraction.analyse_audio,
    "describe": description.describe,
    "extract": extraction.extract,
    "check-leaks": leak_check.check_leaks,
    "balance": labelled.balance,
    "select": selecting.select,
    "fit": training.fit,
    "fit-frames": frame_training.fit,
    "score": scoring.score_model,
    "rank": selecting.rank,
    "conclude": conclusion.conclude,
}


def run_step(key: Key, step: Step, workspace: Workspace) -> None:
    """Leave the step's output in the workspace under `key`, unless it is there already."""
    if not workspace.refresh(key):
        _RUNNERS[step.kind](step, workspace).save(workspace.path(key))
