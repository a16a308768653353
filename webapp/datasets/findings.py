"""A dataset's findings, which the workers compute when the tab or the API first asks."""

from functools import lru_cache

from django.http import Http404, HttpResponse, StreamingHttpResponse

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.corpus import Corpus
from lmde_core.errors import InputError
from lmde_core.pipeline.graph import Plan
from lmde_core.report.findings.page import file_named
from lmde_core.study.findings import Findings
from lmde_core.study.planning.findings import findings_plan
from lmde_core.study.planning.tidy import table_plan
from lmde_core.study.steps.write_table import written_table
from webapp.common.downloads import attachment, streamed_csv
from webapp.common.storage import ProjectStorage
from webapp.datasets.models import Dataset
from webapp.jobs.plans import ensure_computed
from webapp.teams.models import User


def plan_of(dataset: Dataset) -> Plan:
    mapping = dataset.known_mapping()
    if mapping is None:
        raise InputError("The tiers are not mapped yet, so nothing says what a backchannel is.")
    return _plan(dataset.corpus(), mapping.model_dump_json(), str(dataset))


@lru_cache(maxsize=8)
def _plan(corpus: Corpus, mapping: str, name: str) -> Plan:
    return findings_plan(corpus, TierMapping.model_validate_json(mapping), name)


def findings_of(dataset: Dataset, user: User) -> Findings | None:
    """None while the workers are at it. Raises `InputError` if there can be none."""
    if dataset.is_being_read():
        return None
    plan = plan_of(dataset)
    if not ensure_computed(dataset.project, user, plan):
        return None
    return _stored(dataset.project_id, next(reversed(plan.steps)))


@lru_cache(maxsize=4)
def _stored(project_id: int, key: str) -> Findings:
    """A key's output never changes, and reading it takes as long as rendering it."""
    return Findings.of_bundle(ProjectStorage(project_id).workspace().load(key))


def findings_file(dataset: Dataset, user: User, name: str) -> HttpResponse | None:
    """None while the workers are at it."""
    findings = findings_of(dataset, user)
    if findings is None:
        return None
    content = file_named(findings, name)
    if content is None:
        raise Http404
    return attachment(name, content)


def tidy_table(dataset: Dataset, user: User, name: str) -> StreamingHttpResponse | None:
    """One of `TIDY_TABLES`, or None while the workers are at it."""
    if findings_of(dataset, user) is None:
        return None
    plan = table_plan(plan_of(dataset), name)
    if not ensure_computed(dataset.project, user, plan):
        return None
    workspace = ProjectStorage(dataset.project_id).workspace()
    return streamed_csv(name, written_table(workspace.load(next(reversed(plan.steps)))))
