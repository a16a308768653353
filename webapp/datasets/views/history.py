"""What each upload did, the questions that it left, and undoing it."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from lmde_core.errors import InputError
from lmde_core.wording import counted, some
from webapp.common.forms import number
from webapp.datasets import versions
from webapp.datasets.access import get_dataset
from webapp.datasets.history import UploadResult
from webapp.datasets.models import Dataset, SourceFile
from webapp.teams.access import user_of

_UPLOADS_A_PAGE = 10
_QUESTIONS_SHOWN = 500


def uploads_page(request: HttpRequest, dataset_id: int) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    if request.method == "POST":
        try:
            _act(request, dataset)
        except InputError as error:
            messages.error(request, f"Nothing was changed: {error}.")
        return redirect("uploads", dataset.pk)
    runs = dataset.imports.exclude(uploads=None).select_related("user").order_by("-pk")
    page = Paginator(runs.prefetch_related("uploads"), _UPLOADS_A_PAGE).get_page(
        request.GET.get("page")
    )
    questions = list(dataset.questions[:_QUESTIONS_SHOWN])
    context = {
        "dataset": dataset,
        "corpus": dataset.corpus(),
        "tab": "uploads",
        "page": page,
        "uploads": [(run, UploadResult.of(dataset, [run])) for run in page],
        "questions": _with_candidates(dataset, questions),
    }
    return render(request, "datasets/uploads.html", context)


def _with_candidates(dataset: Dataset, questions: Sequence[SourceFile]) -> list[dict[str, Any]]:
    held = {entry.name: entry for entry in dataset.corpus().entries}
    return [
        {
            "file": file,
            "entry": file.content,
            "candidates": [held[name] for name in file.candidates if name in held],
        }
        for file in questions
    ]


def _act(request: HttpRequest, dataset: Dataset) -> None:
    user, sent = user_of(request), request.POST
    if "undo" in sent:
        files = versions.undo(dataset, user, map(number, sent["undo"].split()))
        names = some([file.name for file in files])
        messages.success(request, f"Set aside {names}, and put back what was there before.")
    elif "again" in sent:
        versions.ask_again(dataset, user, [number(sent["again"])])
    else:
        answers = _answers(dataset, sent)
        if not answers:
            raise InputError("choose what to do with at least one file")
        versions.answer_questions(dataset, user, answers)
        messages.success(request, f"Settled {counted(len(answers), 'file')}.")


def _answers(dataset: Dataset, sent: QueryDict) -> dict[int, versions.Answer]:
    """Each file's own answer, else that of the button for all the others on the page."""
    shown = set(map(number, sent.getlist("shown")))
    answers: dict[int, versions.Answer] = {}
    for file in dataset.questions.defer("entry"):
        own = sent.get(f"answer-{file.pk}")
        action, _, name = (own or sent.get("others", "")).partition(":")
        if file.pk not in shown:
            continue
        if action == "add":
            answers[file.pk] = ("add", "")
        elif action == "leave":
            answers[file.pk] = ("leave", "")
        elif action == "replace" and (own or len(file.candidates) == 1):
            answers[file.pk] = ("replace", name or file.candidates[0])
    return answers
