"""The buttons that put right a session that looks swapped or misaligned."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from lmde_core.corpus.directions import check_mapping
from lmde_core.errors import InputError
from lmde_core.report.findings.checks import evidence, fix_title, fix_toml
from lmde_core.study.findings import Findings
from lmde_core.study.session_checks import MisalignedFile, Suspicion, SwappedSession
from webapp.common.stale import has_changed_since_shown
from webapp.datasets.access import get_dataset
from webapp.datasets.arranging import DatasetChange, changing
from webapp.datasets.findings import findings_of
from webapp.teams.access import user_of

_STALE = "the dataset has changed since that page was shown"


def offered_fixes(findings: Findings) -> list[dict[str, str]]:
    return [
        {
            "name": _name(each),
            "session": each.session,
            "evidence": evidence(each),
            "title": fix_title(each),
            "toml": fix_toml(each),
        }
        for each in findings.checks.suspicions()
    ]


def _name(suspicion: Suspicion) -> str:
    if isinstance(suspicion, MisalignedFile):
        return f"offset {suspicion.file}"
    return f"swap {suspicion.session}"


@require_POST
def fix_session(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset, user = get_dataset(request, dataset_id), user_of(request)
    try:
        findings = findings_of(dataset, user)
        suspicions = findings.checks.suspicions() if findings else []
        chosen = next((s for s in suspicions if _name(s) == request.POST.get("suspicion")), None)
        if chosen is None or has_changed_since_shown(request.POST, "fix", fix_toml(chosen)):
            raise InputError(_STALE)
        with changing(dataset.pk, user) as change:
            latest = change.dataset
            if (latest.revision, latest.mapping) != (dataset.revision, dataset.mapping):
                raise InputError(_STALE)
            done = _apply(chosen, change)
        messages.success(request, done)
    except InputError as error:
        messages.error(request, f"Nothing was changed: {str(error).rstrip('.')}.")
    return redirect("findings", dataset.pk)


def _apply(suspicion: Suspicion, change: DatasetChange) -> str:
    """Returns what was done."""
    change.edits = change.edits.under(suspicion.fix())
    if not isinstance(suspicion, SwappedSession):
        return f"Set the offset of {suspicion.file} to {suspicion.offset:g} s."
    mapping = change.dataset.known_mapping()
    assert mapping is not None
    if suspicion.counterparts:
        paired = mapping.counterparts | suspicion.counterparts
        mapping = mapping.model_copy(update={"counterparts": paired})
        change.dataset.mapping = mapping.model_dump_json()
    check_mapping(change.corpus(), mapping)
    return f"Swapped the roles in {suspicion.session}."
