"""Read-only links to one result."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from lmde_core.report.experiment.page import results_fragment, sections
from webapp.common.downloads import exhibit_file
from webapp.common.forms import number
from webapp.common.secret_page import show_once
from webapp.experiments.access import get_experiment
from webapp.experiments.models import ShareLink
from webapp.teams.access import get_project, user_of
from webapp.teams.models import Role

DAYS = (7, 30, 365)


def share_page(request: HttpRequest, experiment_id: int) -> HttpResponse:
    is_making = "days" in request.POST and "revoke" not in request.POST
    experiment = get_experiment(request, experiment_id, Role.EDITOR, even_archived=not is_making)
    links = ShareLink.working_in(experiment.project).filter(experiment=experiment)
    if "revoke" in request.POST:
        _revoke(request, links)
        return redirect(request.path)
    if (days := number(request.POST.get("days"))) in DAYS and experiment.results_digest:
        token = ShareLink.issue(
            experiment=experiment,
            maker=experiment.project.members.get(user=user_of(request)),
            expires=timezone.now() + timedelta(days=days),
        )
        link = request.build_absolute_uri(reverse("shared", args=[token]))
        about = f"Anyone who has it can read this result for {days} days."
        return show_once(request, "A read-only link", link, about, request.path)
    context = {"experiment": experiment, "tab": "share", "links": links, "days": DAYS}
    return render(request, "experiments/share.html", context)


@require_POST
def revoke_link(request: HttpRequest, project_id: int) -> HttpResponse:
    """From the project's list of them."""
    project = get_project(request, project_id, Role.OWNER, even_archived=True)
    _revoke(request, ShareLink.working_in(project))
    return redirect("team", project.pk)


def _revoke(request: HttpRequest, links: QuerySet[ShareLink]) -> None:
    links.filter(pk=number(request.POST.get("revoke"))).delete()
    messages.success(request, "That share link no longer works.")


@login_not_required
@require_safe
def shared(request: HttpRequest, token: str, name: str = "") -> HttpResponse:
    """The figures and tables alone. The model file is not among them: it lists every word."""
    if not (link := ShareLink.matching(token).select_related("experiment").first()):
        return render(request, "gone.html", status=404)
    results = link.experiment.results()
    if name:
        return exhibit_file(sections(results), name)
    context = {
        "title": link.experiment.name,
        "link": link,
        "results": results_fragment(results, request.path),
    }
    response = render(request, "experiments/shared.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response
