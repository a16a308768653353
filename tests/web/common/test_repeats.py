"""A form that is sent twice is acted on once, and a polling page notices when it must end."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from tests.support import QUICK
from tests.web.conftest import signed_in
from tests.web.pages import OpenForm
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.teams.models import ApiToken, Invitation, Project, Role, User

PASSWORD = "a long way to go"


def test_a_second_click_waits_for_the_first_and_gets_its_answer(client, owner, monkeypatch):
    form, start = OpenForm(client, "/", "name"), Project.start
    begun, go_on = threading.Event(), threading.Event()

    def slowly(*args):
        begun.set()
        go_on.wait(10)
        return start(*args)

    monkeypatch.setattr(Project, "start", slowly)
    values, other = form.values | {"name": "Study"}, signed_in(owner)
    with ThreadPoolExecutor() as threads:
        first = threads.submit(client.post, "/", values)
        begun.wait(10)
        second = threads.submit(other.post, "/", values)
        threading.Timer(0.2, go_on.set).start()
    places = {first.result()["Location"], second.result()["Location"]}
    assert places == {Project.objects.get().get_absolute_url()}


def test_another_page_or_other_content_is_another_submission(client):
    form = OpenForm(client, "/", "name")
    form.send({"name": "One"})
    form.send({"name": "Two"})
    OpenForm(client, "/", "name").send({"name": "Two"})
    assert sorted(Project.objects.values_list("name", flat=True)) == ["One", "Two", "Two"]


def test_a_batch_is_queued_once(client, dataset):
    form = OpenForm(client, reverse("new-experiment", args=[dataset.pk]), "seed")
    answers = [form.send({"vary-1": "seed", "values-1": "0-2"}, confirmed=3) for _ in range(2)]
    assert answers[0]["Location"] == answers[1]["Location"]
    assert Experiment.objects.count() == 3


def test_on_off_on_from_one_page(client, dataset, owner):
    form = OpenForm(client, launch(dataset, owner, QUICK).get_absolute_url(), "e")
    for action in ("star", "unstar", "star"):
        form.send(action=action)
    assert Experiment.objects.get().starred


def test_a_refused_form_can_be_sent_again(client, project, upload, dataset):
    form = OpenForm(client, reverse("new-experiment", args=[dataset.pk]), "shown-mapping")
    add = reverse("add-files", args=[dataset.pk])
    client.post(add, {"files": SimpleUploadedFile("readme.txt", b"About this corpus")})
    form.send(run="default")
    assert not Experiment.objects.exists()
    upload({}, dataset)
    form.send(run="default")
    assert Experiment.objects.count() == 1


def test_uploads_are_told_apart_by_their_content(client, project):
    url = reverse("new-dataset", args=[project.pk])
    form = OpenForm(client, url, "files")
    for content in (b"start,end\n1,2\n", b"start,end\n1,2\n", b"start,end\n1,3\n"):
        form.send({"files": SimpleUploadedFile("a.csv", content)})
    assert project.datasets.count() == 2


@pytest.mark.parametrize("first_answer_arrived", [True, False])
def test_joining_twice_signs_in(project, first_answer_arrived):
    inviter = project.members.get()
    token = Invitation.issue(project=project, inviter=inviter, role=Role.EDITOR)
    browser = Client(enforce_csrf_checks=True)
    form = OpenForm(browser, reverse("invitation", args=[token]), "username")
    answers = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}
    cookies = {name: cookie.value for name, cookie in browser.cookies.items()}
    form.send(answers)
    if not first_answer_arrived:
        browser.cookies.clear()
        browser.cookies.load(cookies)
    page = browser.get(form.send(answers)["Location"])
    assert page.context["project"] == project
    assert page.context["user"] == User.objects.get(username="newcomer")


def test_a_secret_is_made_once_and_not_shown_after_signing_out(client):
    form = OpenForm(client, reverse("account"), "Token name")
    first, second = form.send(), form.send()
    assert first.context["secret"] in second.text
    assert ApiToken.objects.count() == 1
    client.logout()
    assert form.send().url.startswith(reverse("sign-in"))


@pytest.mark.parametrize("ending", ["session", "access", "experiment"])
def test_a_polling_page_is_loaded_afresh_when_something_ends(client, dataset, owner, ending):
    experiment = launch(dataset, owner, QUICK)
    poll = reverse("progress", args=[experiment.pk])
    assert "HX-Refresh" not in client.get(poll, headers={"HX-Request": "true"})
    ends = {
        "session": client.logout,
        "access": dataset.project.members.all().delete,
        "experiment": experiment.delete,
    }
    ends[ending]()
    assert client.get(poll, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
