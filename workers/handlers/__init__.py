"""The work of each kind of job. Every module here is found, and registers with `handles`.

A handler does the slow work, and returns what must be committed together with the job's end. It
calls `lmde_core.interruption.checkpoint` to report its progress and to be cancelled. Every worker
imports these modules, so a handler imports numba or another heavy library inside its function.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Any

from webapp.jobs.models import Job
from webapp.jobs.registry import JobKind, Payload, all_kinds

Commit = Callable[[], None]
Handler = Callable[[Job, Payload], Commit]

_handlers: dict[str, Handler[Any]] = {}


def handles(kind: JobKind[Payload]) -> Callable[[Handler[Payload]], Handler[Payload]]:
    def register(handler: Handler[Payload]) -> Handler[Payload]:
        _handlers[kind.name] = handler
        return handler

    return register


def load_handlers() -> None:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    if unhandled := all_kinds().keys() - _handlers.keys():
        raise LookupError(f"no module in workers/handlers handles {sorted(unhandled)}")


def handle(job: Job) -> Commit:
    payload = all_kinds()[job.kind].payload.model_validate_json(job.payload)
    return _handlers[job.kind](job, payload)
