import json
import shutil

import pytest
from django.urls import reverse

from lmde_core.study.spec import Spec
from tests.support import QUICK, Study
from tests.web.conftest import initial, zipped
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.storage import ProjectStorage
from workers import stepping
from workers.tasks import run_job


def send_form(client, dataset, **changes):
    url = reverse("new-experiment", args=[dataset.pk])
    return client.post(url, initial(client.get(url).context["form"]) | changes)


def test_the_untouched_form_is_the_default_recipe(client, dataset):
    send_form(client, dataset)
    spec = Spec.model_validate_json(Experiment.objects.get().spec)
    assert spec == Spec(mapping=dataset.tier_mapping())


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("expert_variances", "0,1; 1", "with a point"),
        ("expert_variances", "-1", "greater than"),
        ("hidden_states", "2.5", "integer"),
        ("folds", "1", "greater than or equal to 2"),
        ("edge_db", "0", "greater than 0"),
        ("own_experts", "Eyes = face/*", "must be expert/cue"),
        ("experts", [], "at least one expert"),
    ],
)
def test_a_bad_setting_is_explained_at_its_field(client, dataset, field, value, message):
    errors = send_form(client, dataset, **{field: value}).context["form"].errors
    assert list(errors) == [field]
    assert message in errors[field][0]
    assert not Experiment.objects.exists()


def test_results_equal_the_librarys_and_outlive_the_cache(
    client, owner, dataset, broker, small_corpus, settings, monkeypatch
):
    experiment = launch(dataset, owner, QUICK)
    assert "Waiting for a free worker" in client.get(experiment.get_absolute_url()).text
    broker.drain()
    settings.CACHE_BYTES = 0
    monkeypatch.setattr(stepping, "_FRESH_SECONDS", 0)
    stepping.trim_cache(dataset.project_id)
    assert not list(ProjectStorage(dataset.project_id).workspace().cache.iterdir())

    page = client.get(experiment.get_absolute_url()).text
    assert page.count('class="plot"') == 6
    assert "Simulated data" in page
    download = client.get(reverse("download", args=[experiment.pk, "results.json"]))
    expected = Study(small_corpus).results.model_dump(mode="json")
    assert json.loads(download.getvalue())["models"] == expected["models"]


def test_markup_in_users_text_stays_text(client, owner, upload, broker, small_corpus, tmp_path):
    folder = shutil.copytree(small_corpus, tmp_path / "corpus")
    markup = "</script><b>x</b>"
    for path in folder.glob("*.TextGrid"):
        path.write_text(path.read_text().replace("low pitch", markup))
    (folder / "sessions.csv").write_text(f"session,listener\nstory01,{markup}")
    dataset = upload({"a.zip": zipped(folder)})
    experiment = launch(dataset, owner, QUICK, markup)
    broker.drain()
    for route, args in [
        ("dataset", [dataset.pk]),
        ("mapping", [dataset.pk]),
        ("experiment", [experiment.pk]),
        ("download", [experiment.pk, "report.html"]),
    ]:
        page = client.get(reverse(route, args=args)).getvalue().decode()
        assert "&lt;b&gt;x" in page
        assert "<b>x" not in page
        assert r"\u003cb\u003ex" not in page  # which Plotly would set in bold


def test_a_failure_shows_its_cause(client, owner, dataset, broker):
    mapping = dataset.tier_mapping()
    target = mapping.target.model_copy(update={"values": ("shake",)})
    spec = QUICK.model_copy(update={"mapping": mapping.model_copy(update={"target": target})})
    experiment = launch(dataset, owner, spec)
    broker.drain()
    assert "nothing to learn" in client.get(experiment.get_absolute_url()).text


def test_the_demo_is_imported_marked_and_queued(client, broker):
    url = client.post(reverse("demo")).url
    run_job(broker.pop())
    experiment = Experiment.objects.get()
    assert (experiment.dataset.session_count, experiment.run.state) == (45, "queued")
    assert experiment.dataset.simulated
    assert "First experiment" in client.get(url).text
