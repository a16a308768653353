import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.urls import reverse

from lmde_core.interruption import checkpoint
from lmde_core.record import Record
from tests.web.conftest import zip_of
from tests.web.jobs.test_queue import fall_silent, state, steps
from webapp.datasets.models import Dataset
from webapp.jobs import queue, registry
from webapp.jobs.models import Job, Run
from webapp.jobs.registry import JobKind, Link, Listing, NoPayload
from workers import handlers

TABLE = b"start,end,smile\n1,2,y"


def send(client, project, files):
    uploads = [SimpleUploadedFile(*item) for item in files.items()]
    client.post(reverse("new-dataset", args=[project.pk]), {"files": uploads})
    return Dataset.objects.latest("pk")


@pytest.fixture
def transcribing():
    class Words(Record):
        text: str

    listing = Listing("Transcript", lambda runs: dict.fromkeys(runs, Link("Talk", "/talk/")))
    yield JobKind("transcribe-recordings", Words, "Transcribe", listing=listing)
    del registry._kinds["transcribe-recordings"], handlers._handlers["transcribe-recordings"]


def test_a_new_kind_needs_only_a_declaration_and_a_handler(
    transcribing, client, project, owner, broker
):
    seen = []

    @handlers.handles(transcribing)
    def transcribe(job, payload):
        checkpoint(0.5)
        [(run, subject, forecast)] = client.get(reverse("queue")).context["rows"]
        seen.append((run.percent, subject, forecast.position))
        return lambda: seen.append(payload.text)

    jobs = [transcribing.job(transcribing.payload(text=text)) for text in ("mm", "hm")]
    run = queue.submit(project, owner, jobs)
    broker.drain()
    subject = ("Transcript", "Talk", "/talk/", True)
    assert seen == [(25, subject, 1), "mm", (75, subject, 1), "hm"]
    assert (state(run), run.percent) == ("finished", 100)


def test_a_second_attempt_replaces_the_first_ones_progress(project, owner, broker):
    run = queue.submit(project, owner, steps(""))
    lost = queue.claim(broker.pop())
    queue.report_progress(lost, 0.75)
    fall_silent()
    queue.report_progress(queue.claim(broker.pop()), 0.25)
    queue.report_progress(lost, 1.0)
    assert (state(run), run.percent) == ("running", 25)


def test_an_import_shows_the_share_of_its_files_that_are_read(client, project, broker, monkeypatch):
    archive = zip_of({"a.csv": TABLE, "b.csv": TABLE})
    dataset = send(client, project, {"two.zip": archive, "c.csv": TABLE, "bad.zip": b"?"})
    pages, report = [], queue.report_progress

    def watched(job, share):
        report(job, share)
        poll = client.get(reverse("reading", args=[dataset.pk]), headers={"HX-Request": "true"})
        pages.append((poll.text, client.get(reverse("queue")).text))

    monkeypatch.setattr(queue, "report_progress", watched)
    broker.drain()
    for percent, texts in zip((25, 50, 75, 100), pages, strict=True):
        assert all(f'<progress value="{percent}"' in text for text in texts)


def test_jobs_that_were_queued_before_payloads_were_json_still_run(client, project, owner, broker):
    dataset = send(client, project, {"a.csv": TABLE})
    others = [Job(kind=kind) for kind in ("reread", "renew", "demo", "plan", "predict", "step")]
    run = Run.objects.create(project=project, user=owner)
    for job in others:
        job.run = run
    Job.objects.bulk_create(others)
    call_command("migrate", "jobs", "0004", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute("UPDATE jobs_job SET payload = %s", [str(dataset.pk)])
        cursor.execute("UPDATE jobs_job SET payload = '' WHERE kind IN ('plan', 'predict')")
        cursor.execute("UPDATE jobs_job SET payload = 'a step' WHERE kind = 'step'")
    call_command("migrate", "jobs", verbosity=0)

    payloads = [
        registry.all_kinds()[job.kind].payload.model_validate_json(job.payload)
        for job in run.jobs.order_by("pk")
    ]
    assert [payload.dataset_id for payload in payloads[:3]] == [dataset.pk] * 3
    assert (payloads[3], payloads[4], payloads[5].step) == (NoPayload(), NoPayload(), "a step")
    broker.drain()
    assert state(dataset.imports.get()) == "finished"
    assert [file.name for file in dataset.files.all()] == ["a.csv"]
