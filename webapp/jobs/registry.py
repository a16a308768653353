"""Kinds of job. An app declares its own in its `kinds.py`; `workers/handlers` does their work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from django.utils.module_loading import autodiscover_modules

from lmde_core.record import Record
from webapp.jobs.broker import QUEUE, QUICK_QUEUE
from webapp.jobs.models import Job

Payload = TypeVar("Payload", bound=Record)

_kinds: dict[str, "JobKind[Any]"] = {}


class NoPayload(Record):
    """For a job whose run tells it all that it needs."""


class Link(NamedTuple):
    name: str
    url: str


@dataclass(frozen=True)
class Listing:
    """How the queue page shows a run that has a job of some kind."""

    label: str
    links: Callable[[Sequence[int]], Mapping[int, Link]]  # to what each of these runs is for
    can_be_cancelled: bool = True


@dataclass(frozen=True)
class JobKind(Generic[Payload]):
    """Making one registers it."""

    name: str  # stored with its jobs, so it never changes
    payload: type[Payload]
    title: str
    queue: str = QUEUE
    listing: Listing | None = None
    adds_steps: bool = False  # its run's work is the steps that it plans, which workers share

    def __post_init__(self) -> None:
        if self.name in _kinds:
            raise ValueError(f"two kinds of job are named {self.name}")
        _kinds[self.name] = self

    def job(self, payload: Payload, **fields: Any) -> Job:
        """An unsaved job, for `queue.submit`."""
        fields.setdefault("title", self.title)
        return Job(kind=self.name, payload=payload.model_dump_json(), **fields)


@cache
def all_kinds() -> Mapping[str, JobKind[Any]]:
    autodiscover_modules("kinds")
    return _kinds


def quick_kinds() -> list[str]:
    """These have a worker of their own, so that an upload never waits for training."""
    return [kind.name for kind in all_kinds().values() if kind.queue == QUICK_QUEUE]


def kinds_taking_turns() -> list[str]:
    """Those that people start and that share the training workers, such as experiments."""
    return [kind.name for kind in all_kinds().values() if kind.listing and kind.queue == QUEUE]
