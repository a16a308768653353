"""Each page's server time on a full installation: python -m benchmarks.pages

One project holds a simulated dataset of 1,000 sessions and 2,000 experiments: copies of one that
was run on all of those sessions. Query counts are taken before and after the copies are made.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import row, seconds, table

REQUESTS = 40
STARTED = time.perf_counter()


def progress(text):
    """On standard error, apart from the table. Filling the installation takes minutes."""
    print(f"{time.perf_counter() - STARTED:5.0f} s  {text}", file=sys.stderr, flush=True)


def fill(folder, sessions):
    """A signed-in client, and a finished batch of two."""
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client
    from django.urls import reverse

    from lmde_core.demo.files import write_demo
    from lmde_core.study.recipes import changed, recipe
    from webapp.datasets.models import Dataset
    from webapp.experiments.launch import Axis, ExperimentGrid, StartingPoint
    from webapp.teams.accounts import first_account
    from webapp.teams.models import Project

    user, client = first_account(), Client(HTTP_HOST="localhost")
    client.force_login(user)
    progress(f"Simulating {sessions:,} sessions")
    write_demo(folder / "corpus", sessions=sessions, seconds=20)
    archive = Path(shutil.make_archive(folder / "corpus", "zip", folder / "corpus"))
    progress("Importing them")
    upload = reverse("new-dataset", args=[Project.start(user, "Lab").pk])
    client.post(upload, {"files": SimpleUploadedFile(archive.name, archive.read_bytes())})
    work()
    dataset = Dataset.objects.get()
    dataset.mapping = dataset.corpus().settings.mapping.model_dump_json()
    dataset.save()
    progress("Running two experiments")
    quick = changed(recipe("default"), {"variances": [0.1], "inner_folds": 2, "ranking_steps": 20})
    pair = ExperimentGrid(
        [StartingPoint(dataset, quick)], [Axis("beta", "Beta", {"1": 1, "2": 2})]
    ).queue(user)
    work()
    for experiment in pair:
        experiment.refresh_from_db()
    return client, pair


def work():
    from webapp.jobs.models import Job
    from workers.tasks import run_job

    while job := Job.objects.filter(state__in=["ready", "sent"]).first():
        run_job(job.pk)


def multiply(experiment, total):
    """Half are finished, and half wait in the queue."""
    from django.db import transaction

    run = experiment.run
    with transaction.atomic():
        for number in range(total - 2):
            run.pk, run.state = None, "finished" if number % 2 else "queued"
            run.save()
            experiment.pk, experiment.run, experiment.name = None, run, f"Copy {number}"
            experiment.varied = {"Beta": str(number % 2 + 1)}
            experiment.save()


def addresses(first, second):
    project, dataset = f"/projects/{first.project_id}/", f"/datasets/{first.dataset_id}/"
    result = f"/experiments/{first.pk}/"
    return [
        "/",
        project,
        f"{project}?sort=-upa&q=copy",
        f"{project}team/",
        f"{project}compare/?e={first.pk}&e={second.pk}",
        f"/batches/{first.batch_id}/",
        "/queue/",
        "/status/",
        "/account/",
        *(dataset + page for page in ("", "mapping/", "files/", "session/?name=story01", "run/")),
        *(result + page for page in ("", "timeline/", "apply/", "share/")),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--experiments", type=int, default=2000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LMDE_DATA_DIR"] = folder
        from django.db import connection
        from django.test.utils import CaptureQueriesContext

        from lmde_cli.server import set_up

        set_up()
        client, pair = fill(Path(folder), arguments.sessions)

        def queries(address):
            with CaptureQueriesContext(connection) as captured:
                assert client.get(address).status_code == 200, address
            return len(captured)

        progress("Opening each page, and running the jobs that it asks for")
        pages = addresses(*pair)
        firsts = [seconds(lambda page=page: queries(page)) for page in pages]
        work()  # what those pages asked the workers for
        few = [queries(page) for page in pages]
        multiply(pair[0], arguments.experiments)
        times_titles = ("First (ms)", "95th percentile (ms)")
        table("Pages", "Page", *times_titles, "Queries, 2 runs", f"{arguments.experiments:,} runs")
        for page, first, before in zip(pages, firsts, few, strict=True):
            times = [seconds(lambda page=page: client.get(page)) for _ in range(REQUESTS)]
            slow = statistics.quantiles(times, n=20)[-1]
            row(f"`{page}`", f"{first * 1e3:.0f}", f"{slow * 1e3:.0f}", before, queries(page))


if __name__ == "__main__":
    main()
