"""Runs one step, the same way on a local process and on a worker."""

from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace


def run_step(key: Key, step: Step, workspace: Workspace) -> None:
    """Leave the step's output in the workspace under `key`, unless it is there already."""
    if not workspace.refresh(key):
        step.run(workspace).save(workspace.path(key))
