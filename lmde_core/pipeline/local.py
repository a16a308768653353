"""Runs a plan on this machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from graphlib import TopologicalSorter
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait

from lmde_core.errors import InputError
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.graph import Plan, Planned
from lmde_core.pipeline.processes import how_it_ended
from lmde_core.pipeline.step import Key, parse_step
from lmde_core.pipeline.workspace import MOST_REPAIRS, LostOutput, Workspace

# Steps are the unit of parallelism; threads inside them would only compete for the same cores.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_plan(
    plan: Plan, workspace: Workspace, workers: int, finished: Callable[[Planned], None]
) -> Bundle:
    """The last step's output."""
    # Without the second, a new process would import modules from the current folder.
    os.environ.update(ONE_THREAD, PYTHONSAFEPATH="1")
    reported = set[Key]()

    def report_once(key: Key) -> None:
        if key not in reported:
            reported.add(key)
            finished(plan.steps[key])

    for _ in range(MOST_REPAIRS + 1):
        with suppress(LostOutput):
            _run_steps(plan, workspace, workers, report_once)
            return workspace.load(list(plan.steps)[-1])
    raise LostOutput


def _run_steps(
    plan: Plan, workspace: Workspace, workers: int, finished: Callable[[Key], None]
) -> None:
    order = TopologicalSorter({key: planned.needs for key, planned in plan.steps.items()})
    order.prepare()
    position = {key: index for index, key in enumerate(plan.steps)}
    ready: list[Key] = []
    idle: list[_Child] = []
    running: dict[_Child, Key] = {}
    with ExitStack() as children:
        while order.is_active():
            ready = sorted([*ready, *order.get_ready()], key=position.__getitem__)
            while ready and len(running) < workers:
                child = idle.pop() if idle else children.enter_context(closing(_Child(workspace)))
                running[child] = key = ready.pop(0)
                child.begin(key, plan.steps[key])
            answered = wait([child.pipe for child in [*running, *idle]])
            for child in [child for child in [*running, *idle] if child.pipe in answered]:
                child.end()
                idle.append(child)
                order.done(key := running.pop(child))
                finished(key)


class _Child:
    """A process that runs one step at a time, and never outlives this one.

    `ProcessPoolExecutor` cannot say how a process died, and leaks semaphores when it is killed.
    """

    def __init__(self, workspace: Workspace) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_serve, args=(theirs,), daemon=True)
        # Ctrl-C is for this process alone. A child inherits the block from its first moment, and
        # one that comes meanwhile is delivered afterwards. Starting the tracker would lift it.
        resource_tracker.ensure_running()
        earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, earlier)
        theirs.close()
        self._workspace = workspace

    def begin(self, key: Key, planned: Planned) -> None:
        with suppress(ConnectionError):  # it has died, which `end` reports
            self.pipe.send((key, planned.step.as_text(), self._workspace))

    def end(self) -> None:
        """Raises whatever stopped the step."""
        try:
            error = self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            cause = how_it_ended(self._process.exitcode or 0)
            raise ChildProcessError(f"a worker process {cause}") from None
        if error:
            raise error

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            key, step, workspace = pipe.recv()
            try:
                run_step(key, parse_step(step), workspace)
            except (InputError, OSError, MemoryError) as error:
                pipe.send(error)
            else:
                pipe.send(None)


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
