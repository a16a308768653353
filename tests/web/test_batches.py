import pytest
from django.urls import reverse

from lmde_core.errors import InputError
from lmde_core.study import execution
from lmde_core.study.spec import Spec
from tests.support import QUICK
from tests.web.conftest import member, send_form
from webapp.experiments.launch import Axis, Order, Start, launch
from webapp.experiments.models import Batch, Experiment
from webapp.jobs.models import Job
from webapp.storage import ProjectStorage
from webapp.teams.accounts import named_account
from webapp.teams.models import Role
from workers.tasks import run_job

GRID = {"vary-1": "seed", "values-1": "0-2", "vary-2": "hidden_states", "values-2": "2 | 2, 3"}


def batch_of(dataset, owner, path, *values):
    axis = Axis(path, path, {str(value): value for value in values})
    return Order([Start(dataset, QUICK)], [axis]).queue(owner)


def act(client, project, action, experiments=(), **more):
    values = {"action": action, "e": [e.pk for e in experiments], **more}
    return client.post(reverse("act", args=[project.pk]), values, follow=True)


def test_a_grid_shows_its_number_of_runs_first(client, dataset):
    assert "Queue 6 runs" in send_form(client, dataset, GRID).text
    assert "Queue 6 runs" in send_form(client, dataset, GRID | {"confirmed": 3}).text
    assert not Experiment.objects.exists()
    send_form(client, dataset, GRID | {"confirmed": 6})
    specs = [Spec.model_validate_json(e.spec) for e in Batch.objects.get().experiments.all()]
    assert {(s.seed, s.hidden_states) for s in specs} == {
        (n, h) for n in range(3) for h in [(2,), (2, 3)]
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"values-1": "1-1000", "vary-2": "least_count", "values-2": "1-1000"}, "1,000,000 runs"),
        ({"values-1": "0-9999999999"}, "2,000 runs at most"),
        ({"vary-2": "protocol", "values-2": "held-out | soup"}, "is not one of"),
        ({"vary-2": "cues.edge_db", "values-2": "3, 300"}, "cues.edge_db"),
    ],
)
def test_a_bad_grid_is_refused(client, dataset, changes, message):
    assert message in send_form(client, dataset, GRID | changes).text


def test_shared_steps_run_once_and_the_winner_is_picked_on_validation(
    client, owner, dataset, broker, monkeypatch
):
    fitted, fit = [], execution._RUNNERS["fit-frames"]
    monkeypatch.setitem(
        execution._RUNNERS, "fit-frames", lambda s, w: fitted.append(s.key) or fit(s, w)
    )
    first, second = batch_of(dataset, owner, "hidden_states", 1, 2)
    broker.drain()
    assert (
        len(fitted) == len(set(fitted)) == 3 * (5 + 2 + 3 + 2 + 1) - 1
    )  # offline, live and logistic
    Experiment.objects.filter(pk=first.pk).update(validation=0.9, upa=0.1)
    page = client.get(first.batch.get_absolute_url())
    assert [winner["ids"] for winner in page.context["winners"]] == [[first.pk]]
    assert page.text.count('class="plot"') == 2

    page = act(
        member(dataset.project, Role.VIEWER), dataset.project, "compare", [first, second]
    ).text
    assert "hidden_states</th>" in page
    assert "seed</th>" not in page
    assert "Differences by listener" in page
    assert f"{second.name} − {first.name}" in page
    chosen = {"e": [first.pk, second.pk], "baseline": second.pk}
    page = client.get(reverse("compare", args=[dataset.project_id]), chosen).text
    assert f"{first.name} − {second.name}" in page


def test_other_hit_windows_are_never_ranked_together(client, owner, dataset, broker):
    runs = batch_of(dataset, owner, "hit_after", 0.5, 2)
    broker.drain()
    assert (
        client.get(dataset.project.get_absolute_url(), {"sort": "-upa"}).text.count("Scored alike")
        == 2
    )
    assert client.get(runs[0].batch.get_absolute_url()).context["winners"] == []
    page = act(client, dataset.project, "compare", runs).text
    assert "cannot be ranked" in page
    assert "Differences by listener" not in page


def test_500_runs_hold_up_neither_a_colleague_nor_ones_own_single_run(
    client, owner, dataset, broker
):
    batch_of(dataset, owner, "seed", *range(500))
    singles = [launch(dataset, user, QUICK) for user in (named_account("colleague"), owner)]
    assert "No worker is running" in client.get(reverse("queue")).text
    while Experiment.objects.filter(pk__in=[e.pk for e in singles], upa=None).exists():
        run_job(broker.pop(0))
    assert Job.objects.filter(kind="plan", state="done").count() < 8


def test_cancel_retry_clone_tag_and_filter_in_bulk(client, owner, dataset, broker):
    project, runs = dataset.project, batch_of(dataset, owner, "restarts", 1, 2)
    act(client, project, "cancel", everything=f"batch={runs[0].batch_id}")
    act(client, project, "retry", runs[:1])
    broker.drain()
    assert [e.run.state for e in Experiment.objects.order_by("pk")] == ["finished", "cancelled"]

    url = act(client, project, "clone", runs).redirect_chain[0][0]
    client.post(url, {"vary-1": "seed", "values-1": "7", "confirmed": 2})
    specs = [Spec.model_validate_json(e.spec) for e in Experiment.objects.order_by("pk")[2:]]
    assert [(spec.seed, spec.restarts) for spec in specs] == [(7, 1), (7, 2)]

    for action in ("star", "tag"):
        act(client, project, action, runs[:1], tags="Final")
    act(client, project, "archive", runs[1:])
    for query, count in [
        ("tag=final", 1),
        ("tag=fin", 0),
        ("show=starred", 1),
        ("show=archived", 1),
        ("", 3),
    ]:
        assert len(client.get(f"{project.get_absolute_url()}?{query}").context["rows"]) == count


def test_deleting_frees_the_disk_but_not_what_others_need(client, owner, finished, broker):
    dataset, project = finished.dataset, finished.project
    storage = ProjectStorage(project.pk)
    twin = launch(dataset, owner, QUICK)
    broker.drain()
    client.post(
        reverse("change-sessions", args=[dataset.pk]), {"action": "delete", "session": "story01"}
    )
    act(client, project, "delete", [twin])
    timeline = client.get(
        reverse("predictions", args=[finished.pk]), {"name": "story01", "rows": ""}
    )
    assert timeline.status_code == 200
    act(client, project, "delete", [finished])
    assert not storage.locate(finished.results_digest).exists()
    client.post(reverse("change-dataset", args=[dataset.pk]), {"delete": ""})
    assert [path for path in storage.root.rglob("*") if path.is_file()] == []

    url = reverse("change-project", args=[project.pk])
    assert "type the project" in client.post(url, {"delete": "", "name": "x"}, follow=True).text
    client.post(url, {"delete": "", "name": "Lab"})
    assert not storage.root.exists()


def test_a_grid_of_a_million_runs_is_refused_before_any_is_made(dataset):
    axes = [
        Axis(name, name, {str(n): n for n in range(100)}) for name in ("seed", "folds", "top_k")
    ]
    with pytest.raises(InputError, match="1,000,000 runs"):
        Order([Start(dataset, QUICK)], axes)
