"""Lets whoever runs a long computation stop it between solver iterations."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


class Interrupted(Exception):
    """The computation was asked to stop."""


@contextmanager
def stopping_on(stop: Event) -> Iterator[None]:
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def checkpoint() -> None:
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Interrupted
