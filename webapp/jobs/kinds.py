"""The kind of job that runs one step of a plan."""

from lmde_core.record import Record
from webapp.jobs.registry import JobKind


class StepPayload(Record):
    step: str  # from `Step.as_text`


STEP = JobKind("step", StepPayload, "Run a step")
