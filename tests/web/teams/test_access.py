import itertools
import json
import re
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support import QUICK, QUICK_SETTINGS
from tests.web.conftest import predict, signed_in
from webapp.experiments.launch import Axis, ExperimentGrid, StartingPoint
from webapp.experiments.models import ShareLink
from webapp.jobs.models import Run
from webapp.jobs.queue import cancel_all
from webapp.teams.accounts import first_account, named_account, sign_in_path
from webapp.teams.models import ApiToken, Invitation, Role, SignInLink, User
from webapp.urls import urlpatterns

ANYONE, SIGNED_IN, VIEWER, EDITOR, OWNER, STAFF = range(6)
# For each route, who may read it and who may post to it. None: it does not take that method.
NEEDS = {
    **dict.fromkeys(["healthz", "sign-in", "invitation"], (ANYONE, ANYONE)),
    **dict.fromkeys(
        ["sign-in-link", "shared", "shared-file", "openapi-json", "openapi-view"], (ANYONE, None)
    ),
    **dict.fromkeys(["account", "projects"], (SIGNED_IN, SIGNED_IN)),
    **dict.fromkeys(["sign-out", "tokens", "demo", "create_project"], (None, SIGNED_IN)),
    **dict.fromkeys(["queue", "list_projects"], (SIGNED_IN, None)),
    **dict.fromkeys(["status", "people"], (STAFF, STAFF)),
    **dict.fromkeys(
        [
            "project",
            "team",
            "compare",
            "compare-file",
            "batch",
            "batch-file",
            "dataset",
            "reading",
            "uploads",
            "findings",
            "findings-file",
            "agreement",
            "agreement-file",
            "mapping",
            "session",
            "timeline-rows",
            "dataset-toml",
            "files",
            "original",
            "table",
            "beep",
            "experiment",
            "progress",
            "download",
            "predictions",
            "predictions-file",
            "apply",
            "applied",
        ],
        (VIEWER, EDITOR),
    ),
    **dict.fromkeys(
        [
            "list_datasets",
            "show_dataset",
            "fetch_findings",
            "fetch_findings_file",
            "fetch_agreement",
            "fetch_agreement_file",
            "list_experiments",
            "show_experiment",
            "fetch_results",
            "fetch_file",
        ],
        (VIEWER, None),
    ),
    **dict.fromkeys(
        ["new-dataset", "add-files", "new-experiment", "clone", "share"], (EDITOR, EDITOR)
    ),
    **dict.fromkeys(
        [
            "act",
            "change-dataset",
            "change-sessions",
            "fix-session",
            "align",
            "remove-file",
            "read-again",
            "answer_questions",
            "undo_replacements",
            "details",
            "follow-up",
            "follow_up_experiment",
            "upload_dataset",
            "add_files",
            "set_mapping",
            "queue_experiments",
            "cancel_experiment",
            "cancel-run",
        ],
        (None, EDITOR),
    ),
    **dict.fromkeys(["change-project", "invitations", "member", "revoke-link"], (None, OWNER)),
}


def routes(patterns=urlpatterns, prefix=""):
    for route in patterns:
        if hasattr(route, "url_patterns"):
            yield from routes(route.url_patterns, f"{route.namespace}:")
        elif route.name != "api-root":  # django-ninja's, which is always a 404
            yield prefix, route


def test_every_route_admits_exactly_the_roles_that_it_should(owner, upload, finished, broker):
    project, dataset = finished.project, finished.dataset
    upload({"story01.csv": b"start,end,smile\n1,2,y"}, dataset)
    runs = ExperimentGrid(
        [StartingPoint(dataset, QUICK)], [Axis("restarts", "r", {"1": 1, "2": 2})]
    ).queue(owner)
    predict(signed_in(owner), finished)
    broker.drain()
    User.objects.update(is_staff=False)
    users = {name: named_account(f"user{name}") for name in (SIGNED_IN, VIEWER, EDITOR, STAFF)}
    users |= {OWNER: owner, ANYONE: None}
    User.objects.filter(pk=users[STAFF].pk).update(is_staff=True)
    for level, role in [(VIEWER, Role.VIEWER), (EDITOR, Role.EDITOR)]:
        project.members.create(user=users[level], role=role)
    values = {
        "project_id": project.pk,
        "dataset_id": dataset.pk,
        "experiment_id": finished.pk,
        "batch_id": runs[0].batch_id,
        "application_id": finished.applications.get().pk,
        "digest": dataset.files.get(name="story01.csv").digest,
        "form": "csv",
        "analysis": "ablation",
        "file": "mixing-weights.csv",
    }
    bodies = {
        "set_mapping": dataset.mapping,
        "create_project": '{"name": "x"}',
        "queue_experiments": json.dumps({"settings": QUICK_SETTINGS}),
        "answer_questions": "[]",
        "undo_replacements": '{"ids": []}',
    }
    assert {route.name for _, route in routes()} == set(NEEDS)
    for (prefix, route), (level, user) in itertools.product(routes(), users.items()):
        secrets = {
            "invitation": Invitation.issue(
                project=project, inviter=project.members.get(user=owner), role=1
            )
        }
        token = secrets.get(route.name) or ShareLink.issue(experiment=finished)
        known = values | {
            "token": token,
            "name": "upa-1.csv" if "batch" in route.name else "scores.csv",
        }
        if "findings" in route.name:
            known["name"] = "effects.csv"
        url = reverse(prefix + route.name, kwargs={n: known[n] for n in route.pattern.converters})
        url += f"?e={finished.pk}&e={runs[0].pk}"
        if "agreement" in route.name:
            tiers = dataset.tier_mapping()
            url += f"&first={tiers.target.tier[0]}&second={tiers.speaker.words}"
        for reading, needed in zip((True, False), NEEDS[route.name], strict=True):
            client = signed_in(user) if user and not prefix else Client()
            if user and prefix:
                client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {ApiToken.issue(user=user)}"
            if needed is None or (not reading and route.name == "invitation" and user):
                continue
            if reading:
                response = client.get(url)
            elif route.name in bodies:
                method = "PUT" if route.name == "set_mapping" else "POST"
                response = client.generic(method, url, bodies[route.name], "application/json")
            else:
                files = {"files": SimpleUploadedFile("README", b"x")} if prefix else {}
                fields = {"user": owner.pk, "role": Role.OWNER.value, "run": finished.run_id}
                response = client.post(url, files | fields)
                cancel_all(Run.objects.exclude(project=project))  # each user’s demo
                broker.drain() if prefix or route.name == "read-again" else None
            sent_away = "/sign-in/?next" in response.get("Location", "") and needed != ANYONE
            admitted = response.status_code < 400 and not sent_away
            allowed = needed <= level if level != STAFF else needed in (ANYONE, SIGNED_IN, STAFF)
            assert admitted == allowed, (route.name, reading, level, response.status_code)
            if not allowed and level in (SIGNED_IN, STAFF) and needed != STAFF:
                assert response.status_code == 404
    assert "Lab" not in signed_in(users[SIGNED_IN]).get("/").text
    assert "Pilot" not in signed_in(users[SIGNED_IN]).get(reverse("queue")).text


def secret_in(response):
    return response.context["secret"]


def test_an_invitation_makes_an_account_once_and_dies_with_its_inviters_role(
    client, project, owner
):
    invite = reverse("invitations", args=[project.pk])
    link, spare = (secret_in(client.post(invite, {"role": Role.OWNER.value})) for _ in range(2))
    answers = {"username": "ann", "password1": "tea with lemon", "password2": "tea with lemon"}
    assert "Upload a corpus" in Client().post(link, answers, follow=True).text
    assert Client().post(link, answers | {"username": "bo"}).status_code == 404
    client.post(reverse("member", args=[project.pk]), {"user": owner.pk, "role": Role.VIEWER.value})
    assert Client().get(spare).status_code == 404
    ann = signed_in(named_account("ann"))
    assert (
        "needs an owner"
        in ann.post(reverse("member", args=[project.pk]), {"leave": ""}, follow=True).text
    )


def test_a_shared_link_shows_one_result_until_it_expires_or_is_revoked(client, finished):
    url = reverse("share", args=[finished.pk])
    client.post(
        reverse("details", args=[finished.pk]), {"name": "Pilot", "notes": "private remark"}
    )
    link, other = (secret_in(client.post(url, {"days": 7})) for _ in range(2))
    page = Client().get(link).text
    assert f"{finished.upa:.3f}" in page
    assert not re.search(r'private remark|href="/(experiments|datasets|projects)/', page)
    assert [
        Client().get(link + name).status_code
        for name in ("scores.tex", "model.lmde", "results.json")
    ] == [200, 404, 404]
    client.post(url, {"revoke": ShareLink.objects.earliest("pk").pk})
    assert (Client().get(link).status_code, Client().get(other).status_code) == (404, 200)
    ShareLink.objects.update(expires=timezone.now())
    assert Client().get(other).status_code == 404


def test_tokens_are_stored_hashed_and_can_be_revoked(client):
    token = secret_in(client.post(reverse("tokens"), {"name": "script"}))
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert token not in str(ApiToken.objects.values().get())
    assert (script.get("/api/projects").status_code, client.get("/api/projects").status_code) == (
        200,
        401,
    )
    client.post(reverse("tokens"), {"revoke": ApiToken.objects.get().pk})
    assert script.get("/api/projects").status_code == 401


def test_guessing_is_limited_and_a_link_from_staff_lets_the_owner_back_in(client):
    ann = named_account("ann")
    ann.set_password("right")
    ann.save()
    guesses = [
        Client().post(reverse("sign-in"), {"username": "Ann ", "password": "x"}) for _ in range(10)
    ]
    assert {guess.status_code for guess in guesses} == {200}
    right = {"username": "ann", "password": "right"}
    assert Client().post(reverse("sign-in"), right).status_code == 429
    Client().get(secret_in(client.post(reverse("people"), {"user": ann.pk})))
    assert Client().post(reverse("sign-in"), right).status_code == 302


def test_there_is_no_default_password():
    assert not first_account().has_usable_password()


def test_a_link_works_once_and_is_stored_hashed(owner):
    link = sign_in_path(owner)
    assert SignInLink.objects.get().digest not in link
    assert "New project" in Client().get(link, follow=True).text
    assert "has been used or has expired" in Client().get(link, follow=True).text


def test_a_link_expires(owner):
    link = sign_in_path(owner)
    SignInLink.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert "has been used or has expired" in Client().get(link, follow=True).text


def test_a_link_lets_one_set_a_password_which_is_then_needed_to_change_it(owner):
    browser = Client()
    browser.get(sign_in_path(owner))
    for password in ("tea with lemon", "coffee with milk"):
        browser.post(reverse("account"), {"new_password1": password, "new_password2": password})
    assert Client().login(username="owner", password="tea with lemon")


def test_pages_allow_no_other_site(client):
    assert client.get("/")["Content-Security-Policy"].startswith("default-src 'self';")
