"""A dataset's files: their sessions, people and offsets."""

import posixpath

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from lmde_core.annotations.readers import suffix
from lmde_core.corpus.alignment import beep_offsets, likely_clocks
from lmde_core.corpus.arrangement import Arrangement, FileSettings
from lmde_core.corpus.corpus import Corpus
from lmde_core.wording import counted, some
from webapp.common.downloads import attachment
from webapp.datasets.access import get_dataset
from webapp.datasets.arranging import rearrange
from webapp.datasets.file_forms import FilesForm, PatternForm
from webapp.datasets.imports import queue_reading
from webapp.datasets.kinds import RENEW
from webapp.teams.access import user_of

_PAGE_SIZE = 100


def files_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset, user = get_dataset(request, dataset_id), user_of(request)
    corpus = dataset.corpus()
    files = {file.entry.name: (s, file) for s in corpus.sessions for file in s.files}
    page = Paginator(list(files.values()), _PAGE_SIZE).get_page(request.GET.get("page"))
    sent = request.POST.get("form")
    pattern = PatternForm(
        request.POST if sent == "pattern" else None, initial={"pattern": corpus.arrangement.pattern}
    )
    form = FilesForm(list(page), request.POST if sent == "files" else None)
    if pattern.is_valid():
        rearrange(dataset, user, lambda edits: edits.model_copy(update=pattern.cleaned_data))
        messages.success(
            request, f"The files now make {counted(dataset.session_count, 'session')}."
        )
        return redirect("files" if dataset.mapping else "reading", dataset.pk)
    if form.is_valid():
        rearrange(dataset, user, form.apply)
        messages.success(request, "Saved.")
        moved = _excluded_files(corpus) ^ _excluded_files(dataset.corpus())
        if moved:
            messages.warning(
                request,
                f"{some(sorted(moved))} joined another session, and that session’s setting now "
                "says whether it is excluded.",
            )
        return redirect(request.get_full_path())
    media = [entry for entry in corpus.entries if entry.media and entry.media.channels]
    context = {
        "dataset": dataset,
        "corpus": corpus,
        "tab": "files",
        "page": page,
        "form": form,
        "pattern": pattern,
        "suggested": corpus.likely_pattern(),
        "others": [e for e in corpus.entries if not e.problem and e.name not in files],
        "clocks": likely_clocks(corpus),
        "media_kinds": sorted({suffix(entry.name) for entry in media}),
        "media_count": len(media),
        "beep_count": sum(1 for entry in media if entry.media and entry.media.beep is not None),
    }
    return render(request, "datasets/files.html", context)


def _excluded_files(corpus: Corpus) -> set[str]:
    return {
        file.key for session in corpus.sessions if session.row.exclude for file in session.files
    }


@require_POST
def align_on_beeps(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    clocks = {kind: request.POST.get(kind, "") for kind in likely_clocks(corpus)}
    offsets, left = beep_offsets(corpus, clocks)
    change = Arrangement(files={name: FileSettings(offset=at) for name, at in offsets.items()})
    rearrange(dataset, user_of(request), lambda edits: edits.under(change))
    messages.success(request, f"Aligned {counted(len(corpus.sessions) - len(left), 'session')}.")
    if left:
        messages.warning(
            request,
            f"Left as they were, since not every file has a beep to go by: {some(left, 12)}. "
            "Align them on their timelines.",
        )
    return redirect("files", dataset.pk)


@require_POST
def read_again(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if not dataset.is_being_read():
        queue_reading(RENEW, dataset, user_of(request))
    return redirect("reading", dataset.pk)


def settings_file(request: HttpRequest, dataset_id: int) -> HttpResponse:
    """The `dataset.toml` with which `lmde run` reads the same files in the same way."""
    dataset = get_dataset(request, dataset_id)
    corpus = dataset.corpus()
    mapping = dataset.known_mapping()
    arrangement = corpus.arrangement.inside(_own_folder(corpus))
    changes = {"name": dataset.name, "mapping": mapping, "arrangement": arrangement}
    text = corpus.settings.model_copy(update=changes).as_toml()
    return attachment("dataset.toml", text)


def _own_folder(corpus: Corpus) -> str:
    """The folder that a ZIP had around the files, where dataset.toml will be put beside them."""
    names = {entry.name for entry in corpus.entries if entry.kind != "skipped"}
    top = posixpath.commonprefix([name for name in names if "/" in name])
    folder = top[: top.find("/") + 1]
    distinct = len({name.removeprefix(folder) for name in names}) == len(names)
    return folder if distinct else ""
