"""Keeps a number of worker processes alive."""

import subprocess
import sys
from typing import Self

_SECONDS_TO_STOP = 5


class Supervisor:
    """A worker stops when its standard input closes, so none outlives even a killed supervisor."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __enter__(self) -> Self:
        self._workers = [self._start() for _ in range(self._count)]
        return self

    def replace_dead(self) -> None:
        self._workers = [w if w.poll() is None else self._start() for w in self._workers]

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            assert worker.stdin is not None
            worker.stdin.close()
        for worker in self._workers:
            try:
                worker.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                worker.kill()
                worker.wait()

    @staticmethod
    def _start() -> subprocess.Popen[bytes]:
        # -P: a folder named `workers` in the user's directory must not shadow ours.
        command = [sys.executable, "-P", "-m", "workers"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
