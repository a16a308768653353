from django import forms
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.datasets.imports import queue_demo
from webapp.forms import posted
from webapp.jobs.models import Run
from webapp.teams.access import get_project, user_of, visible_projects
from webapp.teams.models import Project

_PAGE_SIZE = 50


class ProjectForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=120)


def project_list(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect(Project.objects.create(owner=user_of(request), **form.cleaned_data))
    projects = visible_projects(request).annotate(
        dataset_count=Count("datasets", distinct=True),
        experiment_count=Count("datasets__experiments"),
    )
    context = {"projects": projects.order_by("-created"), "form": form}
    return render(request, "teams/projects.html", context)


@require_POST
def load_demo(request: HttpRequest) -> HttpResponse:
    return redirect(queue_demo(user_of(request)))


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    experiments = project.experiments.select_related("run", "dataset").defer("results", "spec")
    context = {
        "project": project,
        "datasets": project.datasets.order_by("-created"),
        "page": Paginator(experiments.order_by("-pk"), _PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
        "busy": project.runs.filter(state__in=Run.ACTIVE).exists(),
    }
    return render(request, "teams/project.html", context)
