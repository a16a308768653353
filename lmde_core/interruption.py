"""Lets whoever runs a long computation follow its progress, and stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)
_report: ContextVar[Callable[[float], None] | None] = ContextVar("report", default=None)


class Interrupted(Exception):
    """The computation was asked to stop."""


@contextmanager
def stopping_on(stop: Event) -> Iterator[None]:
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


@contextmanager
def reporting_to(report: Callable[[float], None]) -> Iterator[None]:
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


def checkpoint(done: float | None = None) -> None:
    """Raises `Interrupted` if the computation should stop.

    Only its outermost loop gives `done`, which is the share of the whole, from 0 to 1.
    """
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Interrupted
    report = _report.get()
    if done is not None and report is not None:
        report(done)
