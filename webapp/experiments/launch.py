"""Queues experiments. Workers expand them into steps, so that a large batch is queued at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from lmde_core import limits
from lmde_core.bounds import bounded_json, check_record
from lmde_core.corpus.checks.absent_labels import check_labels
from lmde_core.errors import InputError
from lmde_core.pipeline.graph import Plan
from lmde_core.study.planning.experiment import TestData, make_plan
from lmde_core.study.recipes import changed
from lmde_core.study.spec import Spec
from webapp.common.storage import ProjectStorage
from webapp.datasets.models import Dataset
from webapp.experiments.kinds import PLAN
from webapp.experiments.models import Experiment
from webapp.jobs import queue
from webapp.jobs.models import Job, Run
from webapp.jobs.registry import NoPayload
from webapp.teams.models import User

MOST_RUNS = 2000
_STARTS_CHECKED = 10  # any others that cannot run say so when a worker plans them


@dataclass(frozen=True)
class StartingPoint:
    """A dataset and a spec, which a grid may vary."""

    dataset: Dataset
    spec: Spec
    test: Dataset | None = None
    label: str = ""  # tells it from the batch's other starts

    def complete(self) -> Spec:
        """With the datasets' saved mappings, where the spec has none of its own."""
        theirs = None
        if self.test:
            theirs = self.spec.test_mapping or self.test.known_mapping()
        mapping = self.spec.mapping or self.dataset.known_mapping()
        return self.spec.model_copy(update={"mapping": mapping, "test_mapping": theirs})

    def plan(self, spec: Spec) -> Plan:
        self.dataset.check_settled()
        if self.test:
            self.test.check_settled()
        for data, mapping in [(self.dataset, spec.mapping), (self.test, spec.test_mapping)]:
            if data and not mapping:
                raise InputError(f"the tiers of {data} are not mapped yet")
            if data and mapping:
                check_labels(data.corpus(), mapping, ProjectStorage(data.project_id).workspace())
        test = TestData(self.test.corpus(), str(self.test)) if self.test else None
        return make_plan(self.dataset.corpus(), spec, str(self.dataset), test)


class Axis(NamedTuple):
    """A setting that varies. `path` may be dotted; `values` go by how they are written."""

    path: str
    title: str
    values: Mapping[str, Any]


class _Variant(NamedTuple):
    start: StartingPoint
    spec: str  # as JSON, which takes far less memory
    varied: dict[str, str]


@dataclass
class ExperimentGrid:
    """Every combination of the axes' values, from every start. A bad one is an `InputError`."""

    starts: Sequence[StartingPoint]
    axes: Sequence[Axis] = ()
    runs: list[_Variant] = field(init=False)

    def __post_init__(self) -> None:
        count = len(self.starts) * prod(len(axis.values) for axis in self.axes)
        if not 0 < count <= MOST_RUNS:
            raise InputError(f"that makes {count:,} runs, and a batch may have 1 to {MOST_RUNS:,}")
        self.runs, size = [], 0
        for variant in self._variants():
            self.runs.append(variant)
            size += len(variant.spec.encode())
            if size > limits.BATCH_BYTES:
                raise InputError(
                    f"the settings of these {count:,} runs come to over "
                    f"{limits.BATCH_BYTES // limits.MEGABYTE} MB; shorten them, or split the batch"
                )
        firsts = self.runs[:: count // len(self.starts)][:_STARTS_CHECKED]
        plans = (first.start.plan(Spec.model_validate_json(first.spec)) for first in firsts)
        self._work = [sum(step.cost for step in plan.steps.values()) for plan in plans]

    def _variants(self) -> Iterator[_Variant]:
        for start in self.starts:
            base = start.complete()
            check_record(base)
            for values in product(*(axis.values.items() for axis in self.axes)):
                settings: dict[str, Any] = {}
                varied = {}
                for axis, (text, value) in zip(self.axes, values, strict=True):
                    group, _, name = axis.path.rpartition(".")
                    holder = settings.setdefault(group, {}) if group else settings
                    holder[name] = value
                    varied[axis.title] = text
                yield _Variant(start, bounded_json(changed(base, settings)), varied)

    @transaction.atomic
    def queue(self, user: User, name: str = "") -> list[Experiment]:
        project = self.starts[0].dataset.project
        name = name or self._default_name()
        batch = None
        if self._is_batch:
            grid = [(axis.title, list(axis.values)) for axis in self._varying_axes()]
            paths = {axis.title: axis.path for axis in self.axes}
            batch = project.batches.create(name=name, grid=grid, paths=paths)
        datasets = {start.dataset for start in self.starts}
        datasets |= {start.test for start in self.starts if start.test}
        snapshots = {dataset: dataset.snapshot() for dataset in datasets}
        priority = Run.Priority.BATCH if self._is_batch else Run.Priority.SINGLE
        work = sum(self._work) / len(self._work)
        runs = Run.objects.bulk_create(
            Run(project=project, user=user, priority=priority, work=work) for _ in self.runs
        )
        Job.objects.bulk_create(planning_job(run) for run in runs)
        transaction.on_commit(queue.dispatch)
        experiments = (
            Experiment(
                project=project,
                dataset=start.dataset,
                data=snapshots[start.dataset],
                test_data=snapshots[start.test] if start.test else None,
                run=run,
                batch=batch,
                varied=varied,
                name=self._run_name(name, start, varied),
                spec=spec,
            )
            for run, (start, spec, varied) in zip(runs, self.runs, strict=True)
        )
        return Experiment.objects.bulk_create(experiments, batch_size=100)

    @property
    def _is_batch(self) -> bool:
        return len(self.runs) > 1

    def _varying_axes(self) -> list[Axis]:
        return [axis for axis in self.axes if len(axis.values) > 1]

    def _default_name(self) -> str:
        dataset = self.starts[0].dataset
        if self._is_batch:
            return f"Batch {dataset.project.batches.count() + 1}"
        return f"{str(dataset)[:100]}, run {dataset.experiments.count() + 1}"

    def _run_name(self, name: str, start: StartingPoint, varied: Mapping[str, str]) -> str:
        parts = [name]
        if self._is_batch and start.label:
            parts.append(start.label)
        parts += [f"{axis.title} {varied[axis.title]}" for axis in self._varying_axes()]
        return " · ".join(parts)[:200]


def launch(dataset: Dataset, user: User, spec: Spec, name: str = "") -> Experiment:
    return ExperimentGrid([StartingPoint(dataset, spec)]).queue(user, name)[0]


def planning_job(run: Run) -> Job:
    return PLAN.job(NoPayload(), run=run, cost=0, state=Job.State.READY)


@transaction.atomic
def run_again(runs: QuerySet[Run]) -> int:
    """Plan experiments' runs afresh. Steps that had finished are found in the cache."""
    locked = list(Run.objects.select_for_update().filter(pk__in=runs.values("pk")).order_by("pk"))
    for run in locked:
        queue.restart(run, planning_job(run))
    transaction.on_commit(queue.dispatch)
    return len(locked)
