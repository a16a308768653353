"""Keeps a number of worker processes alive, and one more that takes only uploads."""

import subprocess
import sys
import time
from typing import Self

from lmde_core.errors import InputError
from lmde_core.pipeline.processes import how_it_ended
from workers import OTHER_VERSION, READY, SECONDS_TO_STOP

_MOST_FAILED_STARTS = 3
_SECONDS_TO_SETTLE = 30  # an error of a worker's own any sooner counts as a failure to start


class _Worker:
    """It stops when its standard input closes, so none outlives even a killed supervisor."""

    def __init__(self, uploads_only: bool) -> None:
        # -P: nothing is imported from the folder where the command was started.
        self._command = [sys.executable, "-P", "-m", "workers"]
        if uploads_only:
            self._command.append("--uploads-only")
        self._failed_starts = 0
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )

    def replace_if_dead(self) -> None:
        if (status := self._process.poll()) is None:
            return
        if status == OTHER_VERSION:
            raise InputError(
                "the site now runs another version of LMDE; install it and start again"
            )
        report = self._process.communicate()[0].decode(errors="replace").splitlines()
        errors = [line for line in report if line != READY]
        cause = f"failed: {errors[-1]}" if errors and status > 0 else how_it_ended(status)
        failed_early = status > 0 and time.monotonic() - self._started < _SECONDS_TO_SETTLE
        if failed_early or READY not in report:
            self._failed_starts += 1
        else:
            self._failed_starts = 0
        if self._failed_starts == _MOST_FAILED_STARTS:
            raise InputError(
                f"a worker could not start {_MOST_FAILED_STARTS} times in a row. It {cause}"
            )
        print(f"lmde: starting a new worker, as one {cause}", file=sys.stderr, flush=True)
        self._start()

    def ask_to_stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()

    def wait(self) -> None:
        try:
            self._process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class Supervisor:
    def __init__(self, count: int) -> None:
        self._count = count

    def __enter__(self) -> Self:
        self._workers = [_Worker(uploads_only=False) for _ in range(self._count)]
        if self._workers:
            self._workers.append(_Worker(uploads_only=True))
        return self

    def replace_dead(self) -> None:
        """Raises `InputError` if starting another would be of no use."""
        for worker in self._workers:
            worker.replace_if_dead()

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.ask_to_stop()
        for worker in self._workers:
            worker.wait()
