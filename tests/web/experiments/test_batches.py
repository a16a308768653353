import pytest
from django.urls import reverse

from lmde_core.errors import InputError
from lmde_core.models.frame_learner import FrameLearner
from lmde_core.study.recipes import changed
from lmde_core.study.spec import Spec
from lmde_core.study.steps.fit import Fit
from tests.support import QUICK
from tests.web.conftest import member, send_form
from webapp.common.storage import ProjectStorage
from webapp.experiments.launch import Axis, ExperimentGrid, StartingPoint, launch
from webapp.experiments.models import Batch, Experiment
from webapp.jobs.models import Job, Run
from webapp.teams.accounts import named_account
from webapp.teams.models import Role
from workers.tasks import run_job

GRID = {"vary-1": "seed", "values-1": "0-2", "vary-2": "hidden_states", "values-2": "2 | 2, 3"}


def batch_of(dataset, owner, path, *values):
    axis = Axis(path, path, {str(value): value for value in values})
    return ExperimentGrid([StartingPoint(dataset, QUICK)], [axis]).queue(owner)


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
    fitted, fit = [], Fit.run

    def counted_fit(step, workspace):
        if isinstance(step.learner, FrameLearner):
            fitted.append(step.key)
        return fit(step, workspace)

    monkeypatch.setattr(Fit, "run", counted_fit)
    first, second = batch_of(dataset, owner, "hidden_states", 1, 2)
    broker.drain()
    assert len(fitted) == len(set(fitted))
    as_jobs = set(fitted) & set(Job.objects.values_list("key", flat=True))  # rankings fit more
    assert len(as_jobs) == 3 * (5 + 2 + 3 + 2 + 1) - 1  # offline, live and logistic
    Experiment.objects.filter(pk=first.pk).update(validation=0.9, upa=0.1)
    page = client.get(first.batch.get_absolute_url())
    assert [winner["ids"] for winner in page.context["winners"]] == [[first.pk]]
    assert page.text.count('class="plot"') == 2

    page = act(
        member(dataset.project, Role.VIEWER), dataset.project, "compare", [first, second]
    ).text
    assert "Hidden states a label</th>" in page
    assert "Seed</th>" not in page
    assert "Differences by listener" in page
    assert f"{second.name} − {first.name}" in page
    chosen = {"e": [first.pk, second.pk], "baseline": second.pk}
    page = client.get(reverse("compare", args=[dataset.project_id]), chosen).text
    assert f"{first.name} − {second.name}" in page


def scored(runs, *scores):
    """As if they had run. None is a run that was cancelled."""
    for run, score in zip(runs, scores, strict=True):
        Run.objects.filter(pk=run.run_id).update(state="finished" if score else "cancelled")
        if score:
            Experiment.objects.filter(pk=run.pk).update(
                validation=score, upa=score / 2, test_basis="t", validation_basis="v"
            )


def plotted(client, batch, name):
    rows = client.get(reverse("batch-file", args=[batch.pk, f"{name}.csv"])).text.splitlines()
    return [float(row.rsplit(",", 1)[1]) for row in rows[1:]]


def test_a_winner_is_chosen_only_on_seeds_that_all_rivals_have(client, owner, dataset):
    axes = [Axis("top_k", "k", {"1": 1, "2": 2}), Axis("seed", "Draw", {"0": 0, "1": 1})]
    runs = ExperimentGrid([StartingPoint(dataset, QUICK)], axes).queue(owner)
    batch = runs[0].batch
    scored(runs, 0.3, 0.9, 0.4, None)
    page = client.get(batch.get_absolute_url())
    [winner] = page.context["winners"]
    assert (winner["settings"], winner["ids"], winner["upa"]) == ("k 2", [runs[2].pk], 0.2)
    assert "leaves out 1 finished run" in page.text
    assert plotted(client, batch, "validation-1") == [0.3, 0.4]
    assert plotted(client, batch, "validation-2") == [0.3, 0.9]

    scored(runs, 0.3, 0.5, 0.4, 0.4)
    page = client.get(batch.get_absolute_url())
    assert ("A tie" in page.text, "Best on" in page.text) == (True, False)

    Experiment.objects.filter(pk__in=[runs[0].pk, runs[3].pk]).update(validation=None)
    page = client.get(batch.get_absolute_url())
    assert "No seed has a finished run" in page.text
    assert (page.context["winners"], page.text.count('class="plot"')) == ([], 0)

    Experiment.objects.filter(pk=runs[2].pk).update(validation=None)
    assert "No run has finished with k 2." in client.get(batch.get_absolute_url()).text


def test_clones_stay_apart_and_the_page_says_why_there_is_no_winner(client, owner, dataset):
    starts = [
        StartingPoint(dataset, changed(QUICK, {"top_k": k}), label=f"Top {k}") for k in (1, 2)
    ]
    runs = ExperimentGrid(starts, [Axis("seed", "Seed", {"0": 0, "1": 1})]).queue(owner)
    scored(runs, 0.1, 0.2, 0.5, 0.6)
    for _ in ("as stored now", "as release 0.1.0 stored it"):
        [winner] = client.get(runs[0].batch.get_absolute_url()).context["winners"]
        assert (winner["settings"], winner["validation"]) == ("Experiment Top 2", 0.55)
        Batch.objects.update(paths={})

    for path, values, cause in [
        ("seed", (0, 1), "All runs have the same settings"),
        ("hit_after", (0.5, 1), "differ in their hit window"),
        ("beta", (1, 2), "differ in their criterion"),
        ("inner_folds", (2, 3), "differ in their validation folds"),
    ]:
        runs = batch_of(dataset, owner, path, *values)
        scored(runs, 0.1, 0.2)
        page = client.get(runs[0].batch.get_absolute_url())
        assert (page.context["winners"], cause in page.text) == ([], True), path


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
    act(client, project, "cancel", batch=runs[0].batch_id)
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
        ExperimentGrid([StartingPoint(dataset, QUICK)], axes)
