import io
import shutil
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from lmde_core.study.recipes import changed
from tests.support import QUICK
from webapp.datasets.models import Dataset
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.jobs.broker import app
from webapp.teams.accounts import named_account
from webapp.teams.models import Project
from workers.tasks import run_job


class Broker(list):
    """Holds the sent job ids, so that a test decides when and how often each is delivered."""

    def drain(self):
        while self:
            run_job(self.pop(0))


@pytest.fixture(autouse=True)
def broker(transactional_db, monkeypatch, settings):
    sent = Broker()
    monkeypatch.setattr(app, "send_task", lambda name, args, **_: sent.extend(args))
    yield sent
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def owner():
    return named_account("owner")


@pytest.fixture
def client(owner):
    return signed_in(owner)


@pytest.fixture
def project(owner):
    return Project.start(owner, "Lab")


def zipped(folder):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in folder.iterdir():
            archive.write(path, f"corpus/{path.name}")
    return content.getvalue()


@pytest.fixture
def upload(client, project, broker):
    def send(files, dataset=None):
        url = (
            reverse("add-files", args=[dataset.pk])
            if dataset
            else reverse("new-dataset", args=[project.pk])
        )
        client.post(url, {"files": [SimpleUploadedFile(*item) for item in files.items()]})
        broker.drain()
        return Dataset.objects.get(pk=dataset.pk) if dataset else Dataset.objects.latest("pk")

    return send


def initial(form):
    """What a browser would send for an untouched form."""
    return {field.name: field.value() for field in form if field.value() is not None}


def post_form(client, url, changes, **more):
    """Send a page's form, changing the fields with the given labels."""
    form = client.get(url).context["form"]
    names = {field.field.widget.attrs.get("aria-label", field.name): field.name for field in form}
    answers = initial(form) | {names[label]: value for label, value in changes.items()}
    return client.post(url, answers | more)


def answer_all(client, dataset, answer):
    """Give one answer for every file that waits."""
    ids = [file.pk for file in dataset.questions]
    answers = {f"answer-{pk}": answer for pk in ids} | {"shown": ids}
    return client.post(reverse("uploads", args=[dataset.pk]), answers, follow=True)


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def dataset(upload, client, small_corpus):
    dataset = upload({"small.zip": zipped(small_corpus)})
    url = reverse("mapping", args=[dataset.pk])
    client.post(url, initial(client.get(url).context["form"]))
    return Dataset.objects.get(pk=dataset.pk)


@pytest.fixture
def finished(dataset, owner, broker):
    experiment = launch(dataset, owner, QUICK, "Pilot")
    broker.drain()
    return Experiment.objects.get(pk=experiment.pk)


@pytest.fixture
def trained(dataset, owner, broker):
    """Far quicker than `finished`, for tests to which the scores do not matter."""
    spec = changed(QUICK, {"models": ["logistic"], "experts": ["visual"], "protocol": "held-out"})
    experiment = launch(dataset, owner, spec, "Pilot")
    broker.drain()
    return Experiment.objects.get(pk=experiment.pk)


def predict(client, experiment):
    """Apply a model to its own dataset, with the tiers that the page proposes."""
    url, chosen = reverse("apply", args=[experiment.pk]), {"dataset": experiment.dataset_id}
    client.post(url, initial(client.get(url, chosen).context["form"]) | chosen | {"predict": ""})
    return experiment.applications.latest("pk").run


def member(project, role):
    user = named_account(role.label.lower() + "2")
    project.members.create(user=user, role=role)
    return signed_in(user)


def send_form(client, dataset, changes=()):
    url = reverse("new-experiment", args=[dataset.pk])
    return client.post(url, initial(client.get(url).context["form"]) | dict(changes))
