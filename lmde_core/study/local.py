"""Runs a plan on this machine's cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from graphlib import TopologicalSorter

from lmde_core.annotations.store import Store
from lmde_core.study.bundle import Bundle
from lmde_core.study.graph import Plan, Planned
from lmde_core.study.steps import Key, parse_step
from lmde_core.study.workspace import Workspace

# Steps are the unit of parallelism; threads inside them would only compete for the same cores.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_plan(plan: Plan, store: Store, workers: int, finished: Callable[[Planned], None]) -> Bundle:
    """The last step's output."""
    os.environ.update(ONE_THREAD)
    order = TopologicalSorter({key: planned.needs for key, planned in plan.steps.items()})
    order.prepare()
    position = {key: index for index, key in enumerate(plan.steps)}
    spawn = multiprocessing.get_context("spawn")
    workspace = Workspace.of(store)
    with ProcessPoolExecutor(
        workers, spawn, signal.signal, (signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        ready: list[Key] = []
        running: dict[Future[None], Key] = {}
        try:
            while order.is_active():
                ready = sorted([*ready, *order.get_ready()], key=position.__getitem__)
                while ready and len(running) < workers:
                    key = ready.pop(0)
                    step = plan.steps[key].step.model_dump_json()
                    running[pool.submit(_run, key, step, workspace)] = key
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    future.result()
                    order.done(key := running.pop(future))
                    finished(plan.steps[key])
        except BaseException:
            for process in multiprocessing.active_children():
                process.terminate()
            raise
        return workspace.load(list(plan.steps)[-1])


def _run(key: Key, step: str, workspace: Workspace) -> None:
    from lmde_core.study.execution import run_step  # numba loads in the children only

    run_step(key, parse_step(step), workspace)
