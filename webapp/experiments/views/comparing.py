"""Experiments side by side."""

from collections import Counter, defaultdict

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from lmde_core.report.comparison import comparison_sections
from lmde_core.report.pages import sections_fragment
from lmde_core.wording import quoted, some
from webapp.common.downloads import exhibit_file
from webapp.common.forms import number
from webapp.experiments.models import Experiment
from webapp.teams.access import get_project
from webapp.teams.models import Project

MOST_COMPARED = 8
_MOST_NAMED = 12
_WITHOUT_RESULTS = {"failed": "Failed", "cancelled": "Cancelled"}


def compare(request: HttpRequest, project_id: int, name: str = "") -> HttpResponse:
    project = get_project(request, project_id)
    chosen = sorted({pk for pk in map(number, request.GET.getlist("e")) if pk})
    experiments, left_out = _comparable(project, chosen)
    context = {"project": project, "chosen": chosen, "left_out": left_out, "most": MOST_COMPARED}
    if len(experiments) < 2:
        if name:
            raise Http404("Fewer than two of these experiments have results.")
        return render(request, "experiments/compare.html", context | {"remaining": experiments})
    titles = _titles(experiments)
    wanted = number(request.GET.get("baseline"))
    baseline = wanted if wanted in titles else experiments[0].pk
    named = {titles[experiment.pk]: experiment.results() for experiment in experiments}
    sections = comparison_sections(named, titles[baseline])
    if name:
        return exhibit_file(sections, name)
    context |= {
        "experiments": experiments,
        "titles": titles,
        "baseline": baseline,
        "sections": sections_fragment(sections, request.path, f"?{request.GET.urlencode()}"),
    }
    return render(request, "experiments/compare.html", context)


def _comparable(project: Project, chosen: list[int]) -> tuple[list[Experiment], dict[str, str]]:
    """The experiments to compare, and for each reason to leave some out, their names."""
    found = project.experiments.select_related("dataset", "run").in_bulk(chosen)
    titles = _titles([*found.values()])
    compared: list[Experiment] = []
    left_out = defaultdict(list)
    for pk in chosen:
        experiment = found.get(pk)
        if experiment is None:
            left_out["Deleted, or not in this project"].append(f"no. {pk}")
        elif not experiment.results_digest:
            reason = _WITHOUT_RESULTS.get(experiment.run.state, "Not finished yet")
            left_out[reason].append(quoted(titles[pk], 220))
        elif len(compared) == MOST_COMPARED:
            reason = f"Too many, since only {MOST_COMPARED} can be compared"
            left_out[reason].append(quoted(titles[pk], 220))
        else:
            compared.append(experiment)
    return compared, {reason: some(names, _MOST_NAMED) for reason, names in left_out.items()}


def _titles(experiments: list[Experiment]) -> dict[int, str]:
    """Experiments of one name get their numbers."""
    uses = Counter(experiment.name for experiment in experiments)
    return {e.pk: f"{e.name} (no. {e.pk})" if uses[e.name] > 1 else e.name for e in experiments}
