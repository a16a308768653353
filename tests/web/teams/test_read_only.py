"""What viewers, and everyone in an archived project or dataset, can do and are offered."""

from copy import deepcopy
from urllib.parse import parse_qs, urljoin, urlsplit

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import resolve, reverse

from tests.support import QUICK
from tests.web.conftest import member, predict
from tests.web.controls import Controls
from tests.web.teams.test_access import ANYONE, EDITOR, NEEDS, routes
from webapp.experiments.launch import Axis, ExperimentGrid, StartingPoint
from webapp.jobs.models import Run
from webapp.operations import housekeeping
from webapp.teams.models import ApiToken, Role

# With no button pressed, these do nothing that archiving forbids.
OPEN_WHEN_ARCHIVED = {"member", "revoke-link", "share"}
BODIES = {
    "set_mapping": '{"target": {"tier": "a"}, "speaker": {"words": "b"}}',
    "queue_experiments": "{}",
    "answer_questions": "[]",
    "undo_replacements": '{"ids": []}',
}


def offered(client, start):
    """Follow each kind of link and press each button. Returns the routes seen and the refusals."""
    waiting, seen, refused = [start], set(), []

    def is_new(url, *more):
        parts = urlsplit(url)
        route = resolve(parts.path)
        ids = [value for name, value in route.kwargs.items() if name.endswith("_id")]
        kind = (route.url_name, *ids, *parse_qs(parts.query), *more)
        return kind not in seen and not seen.add(kind)

    while waiting:
        url = waiting.pop()
        response = client.get(url, follow=True)
        if response.status_code >= 400:
            refused.append(("link", url))
        if response.status_code >= 400 or "text/html" not in response["Content-Type"]:
            continue
        page = Controls(response.text)
        links = [urljoin(url, link) for link in page.links if not link.startswith(("#", "http"))]
        inside = ("/projects/", "/datasets/", "/experiments/", "/batches/", "/queue/")
        waiting += [link for link in links if link.startswith(inside) and is_new(link)]
        for form in page.forms.values():
            if not form.attributes and form.fields:
                refused.append(("fields without a form", url, form.fields))
            target = urljoin(url, form.attributes.get("action", ""))
            if form.attributes.get("method") == "post" and (form.buttons or form.fields):
                for button in form.buttons or [{}]:
                    data = form.hidden | button
                    if is_new(target, *data, *button.values()) and is_refused(client, target, data):
                        refused.append(("form", url, button))
    return {kind[0] for kind in seen}, refused


def is_refused(client, url, data):
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        status = client.post(url, data | {"csrfmiddlewaretoken": ""}).status_code
        transaction.set_rollback(True)
    client.cookies = cookies
    return status >= 400


def changes_admitted(client, owner, known, about):
    """The routes with one of the ids in `about` that take a change, or show a form for one."""
    script = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=owner)}"})
    admitted = set()
    for prefix, route in routes():
        reader, writer = NEEDS[route.name]
        if writer in (None, ANYONE) or about.isdisjoint(route.pattern.converters):
            continue
        url = reverse(prefix + route.name, kwargs={n: known[n] for n in route.pattern.converters})
        if route.name in BODIES:
            method = "PUT" if route.name == "set_mapping" else "POST"
            responses = [script.generic(method, url, BODIES[route.name], "application/json")]
        elif prefix:
            responses = [script.post(url, {"files": SimpleUploadedFile("README", b"x")})]
        else:
            responses = [client.post(url)]
        if reader == EDITOR:
            responses.append(client.get(url))
        if not all(r.status_code == 403 and "is archived" in r.text for r in responses):
            admitted.add(route.name)
    return admitted


def test_nothing_is_offered_or_admitted_that_read_only_forbids(
    client, owner, trained, upload, monkeypatch
):
    project, dataset = trained.project, trained.dataset
    untidy = upload({"a/s1.csv": b"start,end,smile\n1,2,y", "b/s1.csv": b"start,end,nod\n1,2,y"})
    upload({"s2.csv": b"start,end,smile\n1,2,y", "bad.eaf": b"<", "x.csv": b"a,b\nc,d"}, untidy)
    upload({"s2.csv": b"start,end,smile\n3,4,y"}, untidy)
    upload({"nothing.eaf": b"<"})
    runs = ExperimentGrid(
        [StartingPoint(dataset, QUICK)], [Axis("seed", "Seed", {"1": 1, "2": 2})]
    ).queue(owner)
    predict(client, trained)
    share = reverse("share", args=[trained.pk])
    link = client.post(share, {"days": 7}).context["secret"]
    invitation = client.post(reverse("invitations", args=[project.pk]), {"role": 1})
    known = {
        "project_id": project.pk,
        "dataset_id": dataset.pk,
        "experiment_id": trained.pk,
        "batch_id": runs[0].batch_id,
        "application_id": trained.applications.get().pk,
        "digest": dataset.files.first().digest,
        **dict.fromkeys(["name", "file", "form"], "x"),
        "analysis": "ablation",
    }
    for deleting in ("delete_dataset", "delete_experiments"):  # files cannot be rolled back
        monkeypatch.setattr(housekeeping, deleting, lambda *_: None)

    seen, refused = offered(member(project, Role.VIEWER), reverse("projects"))
    assert refused == []
    assert seen >= {"mapping", "files", "session", "table", "uploads", "apply", "batch", "queue"}

    client.post(reverse("change-dataset", args=[dataset.pk]), {"archive": "yes"})
    assert changes_admitted(client, owner, known, {"dataset_id"}) == set()
    assert offered(client, dataset.get_absolute_url())[1] == []
    client.post(reverse("change-dataset", args=[dataset.pk]), {"archive": "no"})

    change = reverse("change-project", args=[project.pk])
    assert "ended 3 unfinished runs" in client.post(change, {"archive": "yes"}, follow=True).text
    assert not Run.objects.filter(experiment__isnull=False, state__in=Run.ACTIVE).exists()
    assert changes_admitted(client, owner, known, set(known)) == OPEN_WHEN_ARCHIVED
    assert client.post(share, {"days": 7}).status_code == 403
    assert Client().post(invitation.context["secret"]).status_code == 403
    assert Client().get(link).status_code == 200
    assert offered(client, reverse("projects"))[1] == []
    for page in (project, dataset, trained, runs[0].batch):
        assert "This project is archived" in client.get(page.get_absolute_url()).text
    client.post(change, {"archive": "no"})
    assert client.post(share, {"days": 7}).status_code == 200
    assert Client().get(invitation.context["secret"]).status_code == 200
