"""Experiments side by side."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from lmde_core.report.comparison import comparison_sections
from lmde_core.report.pages import sections_fragment
from webapp.experiments.outputs import exhibit_file
from webapp.forms import number
from webapp.teams.access import get_project

MOST_COMPARED = 8


def compare(request: HttpRequest, project_id: int, name: str = "") -> HttpResponse:
    project = get_project(request, project_id)
    chosen = project.experiments.filter(pk__in=[*map(number, request.GET.getlist("e"))])
    experiments = list(
        chosen.exclude(results_digest="")
        .select_related("dataset")
        .order_by("pk")[: MOST_COMPARED + 1]
    )
    if not 2 <= len(experiments) <= MOST_COMPARED:
        messages.error(request, f"Tick 2 to {MOST_COMPARED} finished experiments to compare.")
        return redirect(project)
    uses = Counter(experiment.name for experiment in experiments)
    named = {e.name + f" (no. {e.pk})" * (uses[e.name] > 1): e.results() for e in experiments}
    ids = [experiment.pk for experiment in experiments]
    wanted = number(request.GET.get("baseline"))
    baseline = wanted if wanted in ids else ids[0]
    titles = dict(zip(ids, named, strict=True))
    sections = comparison_sections(named, titles[baseline])
    if name:
        return exhibit_file(sections, name)
    context = {
        "project": project,
        "experiments": experiments,
        "titles": titles,
        "baseline": baseline,
        "sections": sections_fragment(sections, request.path, f"?{request.GET.urlencode()}"),
    }
    return render(request, "experiments/compare.html", context)
