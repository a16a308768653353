"""A table's preview, and the choice of its columns."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from lmde_core.annotations.arrangement import Arrangement, TableRule
from webapp.datasets.access import get_dataset
from webapp.datasets.columns_form import ColumnsForm
from webapp.datasets.imports import rearrange
from webapp.forms import posted
from webapp.teams.access import user_of


def table_page(request: HttpRequest, dataset_id: int, digest: str) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    tables = [(entry, entry.table) for entry in dataset.corpus().entries if entry.table]
    copies = [(entry, table) for entry, table in tables if entry.digest == digest]
    if not copies:
        raise Http404
    entry, preview = copies[0]
    alike = [other.name for other, table in tables if table.header == preview.header]
    form = ColumnsForm(preview, posted(request))
    if form.is_valid():
        names = alike if form.cleaned_data["everywhere"] else [copy.name for copy, _ in copies]
        rule = TableRule(files=tuple(names), columns=form.layout)

        def with_rule(edits: Arrangement) -> Arrangement:
            others = [older for older in edits.tables if not set(older.files) <= set(names)]
            return edits.model_copy(update={"tables": (rule, *others)})

        rearrange(dataset, user_of(request), with_rule)
        return redirect("reading", dataset.pk)
    context = {"dataset": dataset, "entry": entry, "form": form, "alike": len(alike) - 1}
    return render(request, "datasets/table.html", context)
