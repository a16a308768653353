"""Runs one step, the same way on a local process and on a worker."""

from collections.abc import Callable
from typing import Any

from lmde_core.study import analysis, conclusion, description, extraction, training
from lmde_core.study.bundle import Bundle
from lmde_core.study.steps import Key, Step
from lmde_core.study.workspace import Workspace

_RUNNERS: dict[str, Callable[[Any, Workspace], Bundle]] = {
    "compile": training.compile_kernels,
    "analyse": extraction.analyse_audio,
    "describe": description.describe,
    "extract": extraction.extract,
    "expert": training.fit_expert,
    "validate": training.validate_fusion,
    "fuse": training.fuse,
    "baseline": analysis.score_baseline,
    "rank": analysis.rank,
    "conclude": conclusion.conclude,
}


def run_step(key: Key, step: Step, workspace: Workspace) -> None:
    """Leave the step's output in the workspace under `key`, unless it is there already."""
    if workspace.path(key).exists():
        workspace.path(key).touch()
    else:
        _RUNNERS[step.kind](step, workspace).save(workspace.path(key))
