"""Changes to a dataset that may free files, which takes knowing what experiments still use."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from lmde_core.corpus.arrangement import Arrangement, SessionSettings
from lmde_core.corpus.directions import check_mapping
from lmde_core.corpus.sessions import Session
from lmde_core.errors import InputError
from lmde_core.wording import counted, some
from webapp.datasets.access import get_dataset
from webapp.datasets.arranging import changing, rearrange
from webapp.datasets.models import Dataset
from webapp.datasets.versions import remove_files
from webapp.operations import housekeeping
from webapp.projects.renaming import rename
from webapp.teams.access import user_of

_CHANGES = {
    "exclude": ("Excluded", SessionSettings(exclude=True)),
    "include": ("Included", SessionSettings(exclude=False)),
    "swap": ("Swapped the roles in", SessionSettings(swap=True)),
    "unswap": ("Restored the roles in", SessionSettings(swap=False)),
}


@require_POST
def change_sessions(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset, action = get_dataset(request, dataset_id), request.POST.get("action", "")
    names = set(request.POST.getlist("session"))
    chosen = [session for session in dataset.corpus().sessions if session.name in names]
    try:
        with housekeeping.Freeing(dataset.project_id), transaction.atomic():
            if gone := names - {session.name for session in chosen}:
                raise InputError(f"{some(sorted(gone))} has since been renamed or removed")
            if not chosen:
                raise InputError("tick the sessions first")
            if action == "delete":
                _delete(request, dataset, chosen)
            elif action in _CHANGES:
                done, setting = _CHANGES[action]
                change = Arrangement(sessions=dict.fromkeys(names, setting))
                rearrange(dataset, user_of(request), lambda edits: edits.under(change))
                if action == "swap" and (mapping := dataset.tier_mapping()):
                    check_mapping(dataset.corpus(), mapping)
                messages.success(request, f"{done} {counted(len(chosen), 'session')}.")
    except InputError as error:
        messages.error(request, f"Nothing was changed: {error}.")
    return redirect(dataset)


def _delete(request: HttpRequest, dataset: Dataset, sessions: list[Session]) -> None:
    names = {session.name for session in sessions}
    files = {file.entry.name for session in sessions for file in session.files}
    others = (s for s in dataset.corpus().sessions if s.name not in names)
    if shared := files & {file.entry.name for session in others for file in session.files}:
        raise InputError(f"{some(sorted(shared))} holds other sessions too; exclude these instead")
    digests = {file.entry.digest for session in sessions for file in session.files}
    copies = {file.entry.base_name for session in sessions for file in session.files}
    # A session lists only one of a file's identical copies.
    files |= {
        e.name for e in dataset.corpus().entries if e.digest in digests and e.base_name in copies
    }
    with changing(dataset.pk, user_of(request)) as change:
        remove_files(change, dataset.files.filter(name__in=files, usable=False))
        remove_files(change, dataset.files.filter(name__in=files))
    messages.success(
        request, f"Deleted {counted(len(names), 'session')}. Finished experiments are not affected."
    )


@require_POST
def change_dataset(request: HttpRequest, dataset_id: int) -> HttpResponse:
    is_renaming = request.POST.keys().isdisjoint(["delete", "archive"])
    dataset = get_dataset(request, dataset_id, even_archived=not is_renaming)
    if is_renaming:
        rename(request, dataset)
    elif "delete" in request.POST:
        messages.success(request, f"Deleted {dataset}.")
        housekeeping.delete_dataset(dataset)
        return redirect(dataset.project)
    elif request.POST["archive"] == "yes":
        Dataset.objects.filter(pk=dataset.pk).update(archived=True)
        messages.success(request, f"Archived {dataset}. Runs that were already queued go on.")
    else:
        Dataset.objects.filter(pk=dataset.pk).update(archived=False)
        messages.success(request, f"Restored {dataset}.")
    return redirect(dataset)


@require_POST
def remove_file(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    usable = "bad" not in request.POST
    names = [name.replace("\0", "") for name in request.POST.getlist("name")]
    with housekeeping.Freeing(dataset.project_id), changing(dataset.pk, user_of(request)) as change:
        skipped = change.before.passed_over.get(request.POST.get("cause", ""), [])
        names += [entry.name for entry in skipped]
        files = dataset.files.filter(name__in=names, usable=usable)
        shown = request.GET.get("version")
        if shown and any(file.digest != shown for file in files):
            messages.error(
                request, f"Nothing was removed: {some(names)} has been replaced by a newer file."
            )
        elif remove_files(change, files):
            removed = some(names) if usable else f"the unused {some(names)}"
            messages.success(request, f"Removed {removed}. Finished experiments are not affected.")
    return redirect("files" if usable else "reading", dataset.pk)
