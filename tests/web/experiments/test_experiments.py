import csv
import io
import json
import re
import shutil
import zipfile

import pytest
from django.urls import reverse

from lmde_core.annotations.readers import read_document
from lmde_core.errors import InputError
from lmde_core.report.export import as_csv
from lmde_core.report.latex import as_latex
from lmde_core.report.tables import ResultTable
from lmde_core.study.recipes import RECIPES
from lmde_core.study.spec import Spec
from tests.support import QUICK, Study
from tests.web.conftest import initial, post_form, send_form, signed_in, zipped
from webapp.common.forms import field_code
from webapp.common.storage import ProjectStorage
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from workers import cache
from workers.tasks import run_job


def test_the_untouched_form_is_the_default_recipe(client, dataset):
    send_form(client, dataset)
    spec = Spec.model_validate_json(Experiment.objects.get().spec)
    assert spec == Spec(mapping=dataset.tier_mapping())


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("variances", "0,1; 1", "with a point"),
        ("variances", "-1", "greater than"),
        ("hidden_states", "2.5", "integer"),
        ("folds", "1", "greater than or equal to 2"),
        ("cues.edge_db", "0", "greater than 0"),
        ("own_experts", "Eyes = face/*", "must be expert/cue"),
        ("experts", [], "at least one expert"),
    ],
)
def test_a_bad_setting_is_explained_at_its_field(client, dataset, field, value, message):
    errors = send_form(client, dataset, {field: value}).context["form"].errors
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
    monkeypatch.setattr(cache, "_FRESH_SECONDS", 0)
    cache.trim_cache(dataset.project_id)
    assert not list(ProjectStorage(dataset.project_id).workspace().cache.iterdir())

    page = client.get(experiment.get_absolute_url()).text
    assert page.count('class="plot"') == 7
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
    target = mapping.target.model_copy(update={"not_during": mapping.target.tier[0]})
    spec = QUICK.model_copy(update={"mapping": mapping.model_copy(update={"target": target})})
    experiment = launch(dataset, owner, spec)
    broker.drain()
    assert "nothing to learn" in client.get(experiment.get_absolute_url()).text


def test_a_misspelt_label_is_named_before_anything_is_queued(client, owner, dataset):
    mapping = dataset.tier_mapping()
    target = mapping.target.model_copy(update={"values": ("nod", "nodd")})
    spec = QUICK.model_copy(update={"mapping": mapping.model_copy(update={"target": target})})
    with pytest.raises(InputError, match=r"labelled “nodd” .* nearest labels there are “nod”"):
        launch(dataset, owner, spec)
    assert not Experiment.objects.exists()
    url = reverse("mapping", args=[dataset.pk])
    page = post_form(client, url, {"scope": "speaker face", "scope_values": "smiel"})
    assert "nearest labels there are “smile”" in page.text


def test_the_demo_is_imported_marked_and_queued(client, broker):
    url = client.post(reverse("demo")).url
    run_job(broker.pop(0))
    experiment = Experiment.objects.get()
    assert (experiment.dataset.session_count, experiment.run.state) == (45, "queued")
    assert experiment.dataset.simulated
    assert "First experiment" in client.get(url).text


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_one_click_and_survives_the_form(client, dataset, name):
    url = reverse("new-experiment", args=[dataset.pk])
    client.post(url, {"run": name})
    client.post(url, initial(client.get(url, {"recipe": name}).context["form"]))
    clicked, edited = (Spec.model_validate_json(e.spec) for e in Experiment.objects.all())
    assert (
        clicked
        == edited
        == RECIPES[name].spec.model_copy(update={"mapping": dataset.tier_mapping()})
    )


def test_an_edited_recipe_can_be_saved(client, dataset):
    changes = {"name": "Mine", "save": "", "encodings.visual": "templates, ramp 3 0 end"}
    url = send_form(client, dataset, changes).url
    assert not Experiment.objects.exists()
    client.post(url, {"run": url.rpartition("=")[2]})
    assert len(Spec.model_validate_json(Experiment.objects.get().spec).encodings.visual) == 14


def test_the_timeline_has_each_models_curve_and_the_scored_peaks(client, finished):
    url = reverse("predictions", args=[finished.pk])
    assert "Mixing weights" in client.get(url, {"name": "story03"}).text
    drawn = client.get(url, {"name": "story03", "rows": ""}).json()
    counts = finished.results().models["lmde"].sessions["story03"]
    assert (len(drawn["onsets"]), sum(height >= 1 for _, height in drawn["peaks"])) == counts[:2]
    assert [row["name"] for row in drawn["rows"]][:3] == ["LMDE", "Live LMDE", "Prosody"]
    assert "Likeliest hidden state" in {row["group"] for row in drawn["rows"]}


def test_every_figure_and_table_is_exported(client, finished):
    links = re.findall(r'href="([^"]+\.(?:csv|tex))"', client.get(finished.get_absolute_url()).text)
    files = {
        link.rpartition("/")[2]: client.get(link).content.decode("utf-8-sig") for link in links
    }
    assert len(files) > 30
    assert all(len(text.splitlines()) > 1 for text in files.values())
    assert float(next(csv.DictReader(files["scores.csv"].splitlines()))["UPA"]) == finished.upa
    assert f"LMDE & {finished.upa:.3f} &" in files["scores.tex"]


def test_exports_keep_users_text_as_text():
    table = ResultTable(["Cue", "Weight"], [["=1+1", -0.5], ["\\input{x} 5% [a]", 1.0]])
    assert as_csv(table).splitlines()[1] == "'=1+1,-0.5"
    assert r"\textbackslash{}input\{x\} 5\% {[}a]" in as_latex(table)


def test_a_model_is_applied_to_unlabelled_sessions_with_other_tier_names(
    client, upload, finished, broker, small_corpus, tmp_path
):
    elan = (
        (small_corpus / "story01.eaf")
        .read_bytes()
        .replace(b"speaker gaze", b"eyes")
        .replace(b"listener head", b"notes")
    )
    grid = (small_corpus / "story01.TextGrid").read_bytes()
    new = upload(
        {
            "new.eaf": elan,
            "new.TextGrid": grid,
            "offsets.csv": b"file,offset\nnew.eaf,1\nnew.TextGrid,1",
        }
    )
    url = f"{reverse('apply', args=[finished.pk])}?dataset={new.pk}"
    shown = initial(client.get(url).context["form"])
    gaze, predict = f"tier-{field_code('speaker gaze')}", {"dataset": new.pk, "predict": ""}
    assert shown[gaze] == ""
    answers = shown | predict | {gaze: "eyes"}
    assert "greater than" in client.post(url, answers | {"expressiveness": 0}).text
    assert "anything that the model knows" in client.post(url, predict).text
    client.post(url, answers)
    broker.drain()
    application = finished.applications.get()
    assert application.notes == []
    for form in application.FILES:
        content = client.get(
            reverse("applied", args=[finished.pk, application.pk, form])
        ).getvalue()
        zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    (tmp_path / "original.eaf").write_bytes(elan)
    tiers = read_document(tmp_path / "new.eaf").tiers
    added = [a.start - 1 for a in tiers.pop("predicted backchannels").annotations]
    assert tiers == read_document(tmp_path / "original.eaf").tiers
    with (tmp_path / "new.csv").open() as stream:
        times = [float(row["time"]) for row in csv.DictReader(stream) if row["predicted"] == "1"]
    [praat] = read_document(tmp_path / "new.TextGrid").tiers.values()
    assert times
    assert times == pytest.approx(added, abs=1e-3)
    assert times == pytest.approx([a.start for a in praat.annotations], abs=1e-3)
    assert f"Predicted {len(times)} backchannels in 1 session" in client.get(url).text

    client.post(url, answers | {"expressiveness": 0.01})
    broker.drain()
    assert (
        'error"><strong>No backchannel was predicted in 1 session, against' in client.get(url).text
    )


def test_a_run_on_the_mapping_of_dataset_toml_can_be_applied(upload, small_corpus, owner, broker):
    experiment = launch(upload({"small.zip": zipped(small_corpus)}), owner, QUICK)
    broker.drain()
    assert signed_in(owner).get(reverse("apply", args=[experiment.pk])).status_code == 200
