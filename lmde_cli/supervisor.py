"""Keeps a number of worker processes alive, and one more that takes only uploads."""

import subprocess
import sys
from typing import Self

from lmde_core.errors import InputError
from workers import OTHER_VERSION

_SECONDS_TO_STOP = 5


class Supervisor:
    """A worker stops when its standard input closes, so none outlives even a killed supervisor."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __enter__(self) -> Self:
        self._workers = [self._start(n) for n in range(self._count + 1) if self._count]
        return self

    def replace_dead(self) -> None:
        if any(worker.poll() == OTHER_VERSION for worker in self._workers):
            raise InputError(
                "the site now runs another version of LMDE; install it and start again"
            )
        self._workers = [
            w if w.poll() is None else self._start(n) for n, w in enumerate(self._workers)
        ]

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

    def _start(self, number: int) -> subprocess.Popen[bytes]:
        # -P: a folder named `workers` in the user's directory must not shadow ours.
        command = [
            sys.executable,
            "-P",
            "-m",
            "workers",
            *["--uploads-only"] * (number == self._count),
        ]
        return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
