import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from tests.support import QUICK
from tests.web.brief import train
from tests.web.conftest import member, predict
from webapp.experiments.launch import launch
from webapp.jobs import queue
from webapp.jobs.models import Job, Run, Worker
from webapp.teams.models import Role


def rows(client):
    return client.get(reverse("queue")).context["rows"]


def test_predictions_and_uploads_are_listed_timed_and_cancelled(
    client, owner, dataset, broker, monkeypatch
):
    finished = train(dataset, owner, broker)
    shares, report = [], queue.report_progress

    def watched(job, share):
        report(job, share)
        shares.append(Run.objects.get(pk=job.run_id).percent)

    monkeypatch.setattr(queue, "report_progress", watched)
    done = predict(client, finished)
    broker.drain()
    done.refresh_from_db()
    assert (shares, done.percent) == ([12, 25, 37, 50, 62, 75, 87, 100], 100)

    Job.objects.filter(kind="predict").update(seconds=60)
    Job.objects.filter(kind="step").update(seconds=2, cost=1)
    for name in "ab":
        Worker.objects.create(name=name, trains=True, busy=False, seen=timezone.now())
    prediction, experiment = predict(client, finished), launch(finished.dataset, owner, QUICK, "B")
    files = {"files": SimpleUploadedFile("more.csv", b"start,end,smile\n1,2,y")}
    client.post(reverse("add-files", args=[finished.dataset_id]), files)
    assert [(s.kind, f.position, f.seconds) for _, s, f in rows(client)] == [
        ("Reading files", 0, None),
        ("Prediction", 1, 60),
        ("Experiment", 2, pytest.approx((60 + 2 * experiment.run.work) / 2)),
    ]
    assert rows(client)[0][1].name == str(finished.dataset)
    assert client.get(reverse("queue")).text.count(">Cancel</button>") == 3
    viewer = member(finished.project, Role.VIEWER)
    assert ">Cancel</button>" not in viewer.get(reverse("queue")).text

    def cancel(run, back="/queue/?page=1"):
        return client.post(reverse("cancel-run"), {"run": run, "back": back}, follow=True)

    assert cancel(prediction.pk).redirect_chain == [("/queue/?page=1", 302)]
    assert cancel(rows(client)[0][0].pk, "//elsewhere/").redirect_chain == [("/queue/", 302)]
    assert [run for run, *_ in rows(client)] == [experiment.run]
    assert "had already ended" in cancel(done.pk).text
    assert [cancel(run).status_code for run in ("", "x", 10**30)] == [404] * 3
