"""The list of projects, a project's page, and what is done to a project as a whole."""

from django import forms
from django.contrib import messages
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.common.forms import Form, posted
from webapp.datasets.imports import queue_demo
from webapp.datasets.models import Dataset
from webapp.experiments.models import Experiment
from webapp.experiments.views.listing import listing
from webapp.jobs.models import Run
from webapp.operations import housekeeping
from webapp.projects.ending import archive
from webapp.projects.renaming import rename
from webapp.teams.access import get_project, user_of, visible_projects
from webapp.teams.models import Project, Role


class ProjectForm(Form):
    name = forms.CharField(label="Project name", max_length=120)


def project_list(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect(Project.start(user_of(request), form.cleaned_data["name"]))
    projects = visible_projects(request).annotate(
        role=F("members__role"),
        dataset_count=_count_in_project(Dataset.objects.all()),
        experiment_count=_count_in_project(Experiment.objects.all()),
    )
    context = {"projects": projects.order_by("archived", "-created"), "form": form}
    return render(request, "teams/projects.html", context)


def _count_in_project(rows: QuerySet[Dataset] | QuerySet[Experiment]) -> Subquery:
    own = rows.filter(project=OuterRef("pk")).values("project")
    return Subquery(own.annotate(count=Count("pk")).values("count"))


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    context = listing(project, request.GET) | {
        "tab": "work",
        "datasets": project.datasets.order_by("archived", "-created"),
        "batches": project.batches.order_by("-pk")[:8],
        "reading": project.datasets.filter(imports__state__in=Run.ACTIVE).exists(),
    }
    return render(request, "experiments/project.html", context)


@require_POST
def load_demo(request: HttpRequest) -> HttpResponse:
    return redirect(queue_demo(user_of(request)))


@require_POST
def change_project(request: HttpRequest, project_id: int) -> HttpResponse:
    is_renaming = request.POST.keys().isdisjoint(["delete", "archive"])
    project = get_project(request, project_id, Role.OWNER, even_archived=not is_renaming)
    if is_renaming:
        rename(request, project)
    elif "delete" in request.POST:
        if request.POST.get("name", "").strip() == project.name:
            housekeeping.delete_project(project)
            messages.success(request, f"Deleted {project}.")
            return redirect("projects")
        messages.error(request, "Nothing was deleted: type the project’s name to confirm.")
    elif request.POST["archive"] == "yes":
        messages.success(request, " ".join([f"Archived {project}.", *archive(project).sentences()]))
    else:
        Project.objects.filter(pk=project.pk).update(archived=False)
        messages.success(request, f"Restored {project}.")
    return redirect("team", project.pk)
