from django.urls import reverse

from lmde_core.pipeline.workspace import MOST_REPAIRS
from tests.core.pipeline.test_damaged_caches import damage
from tests.web.brief import BRIEF, train
from webapp.common.storage import ProjectStorage
from webapp.experiments.launch import launch
from webapp.jobs.models import Job
from workers.tasks import run_job


def damage_cache(dataset):
    damage(ProjectStorage(dataset.project_id).workspace().cache.glob("[!.]*"))


def test_a_run_recomputes_what_is_damaged_before_or_while_it_runs(dataset, owner, broker):
    finished = train(dataset, owner, broker)
    damage_cache(dataset)
    again = launch(dataset, owner, BRIEF)
    while not again.run.jobs.filter(state=Job.State.DONE, title__contains=": fit ").exists():
        run_job(broker.pop(0))
    damage_cache(dataset)
    broker.drain()
    again.refresh_from_db()
    assert (again.run.state, again.run.error) == ("finished", "")
    assert again.results().models == finished.results().models


def test_endless_damage_fails_the_run_and_says_why(dataset, owner, broker):
    run, plans = launch(dataset, owner, BRIEF).run, 0
    while broker:
        plans += Job.objects.filter(pk=broker[0], kind="plan").count()
        run_job(broker.pop(0))
        for path in ProjectStorage(dataset.project_id).workspace().cache.glob("*.npz"):
            path.write_bytes(b"")
    run.refresh_from_db()
    assert (run.state, plans) == ("failed", 1 + MOST_REPAIRS)
    assert "check the disk" in run.error


def test_pages_have_damaged_outputs_computed_again(client, dataset, broker):
    overview = dataset.get_absolute_url()
    timeline = reverse("timeline-rows", args=[dataset.pk]) + "?name=story01&extracted"

    def pages():
        assert client.get(overview).context["counting"]
        assert client.get(timeline).status_code == 202
        broker.drain()
        return client.get(overview).context["description"], client.get(timeline).json()

    expected = pages()
    damage_cache(dataset)
    assert pages() == expected
