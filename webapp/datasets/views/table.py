"""A table's preview, and the choice of its columns."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from lmde_core.corpus.entries import FileEntry, TablePreview
from webapp.common.forms import posted
from webapp.common.stale import has_changed_since_shown
from webapp.datasets.access import get_dataset
from webapp.datasets.arranging import rearrange
from webapp.datasets.columns_form import ColumnsForm
from webapp.teams.access import user_of


def table_page(request: HttpRequest, dataset_id: int, digest: str) -> HttpResponse:
    dataset = get_dataset(request, dataset_id)
    tables = [(entry, entry.table) for entry in dataset.corpus().entries if entry.table]
    copies = [(entry, table) for entry, table in tables if entry.digest == digest]
    if not copies:
        raise Http404
    entry, preview = next((c for c in copies if c[0].name == request.GET.get("name")), copies[0])
    alike = {
        other.name
        for other, table in tables
        if _likeness(other, table) == _likeness(entry, preview)
    }
    form = ColumnsForm(preview, posted(request))
    if has_changed_since_shown(request.POST, "header", preview.header):
        messages.error(request, "Nothing was changed: the table now has these other columns.")
        return redirect(request.get_full_path())
    if form.is_valid():
        names = alike if form.cleaned_data["everywhere"] else {entry.name}
        rearrange(dataset, user_of(request), lambda edits: edits.with_columns(names, form.layout))
        return redirect("reading", dataset.pk)
    context = {"dataset": dataset, "entry": entry, "form": form, "alike": len(alike) - 1}
    return render(request, "datasets/table.html", context)


def _likeness(entry: FileEntry, table: TablePreview) -> tuple[object, ...]:
    """Equal for tables that one answer fits. "Milliseconds" must not reach one that never asked."""
    if not entry.problem:
        return table.header, table.taken
    shown = table.taken or table.guess or table.given
    return table.header, shown.sheets, shown.session
