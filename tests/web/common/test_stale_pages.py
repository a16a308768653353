"""A form changes only what its user changed, and acts only on what its page showed."""

import importlib
import pkgutil

import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import webapp
from lmde_core.study.spec import Spec
from tests.support import QUICK
from tests.web.conftest import member
from tests.web.pages import OpenForm
from webapp.common.forms import Form
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.teams.models import Project, Role


def table(end=20):
    return f"tier,start,end,label\nnods,1,2,nod\nwords,0.5,{end},hello\n".encode()


@pytest.fixture
def tables(upload):
    return upload({"a.csv": table(), "b.csv": table(21), "c.csv": table(22)})


def offsets(dataset):
    return {f.entry.name: f.offset for session in dataset.corpus().sessions for f in session.files}


def files_form(client, dataset):
    return OpenForm(client, reverse("files", args=[dataset.pk]), "Offset of a.csv")


def test_every_form_of_ours_has_the_guard():
    for module in pkgutil.walk_packages(webapp.__path__, "webapp."):
        for kind in vars(importlib.import_module(module.name)).values():
            is_form = isinstance(kind, type) and issubclass(kind, forms.Form)
            if is_form and kind.__module__ == module.name:
                assert issubclass(kind, Form), kind


def test_an_old_page_leaves_newer_values_alone(client, tables):
    old = files_form(client, tables)
    timeline = reverse("session", args=[tables.pk]) + "?name=a"
    OpenForm(client, timeline, "Offset of a.csv").send({"Offset of a.csv": "0.123456789012"})
    assert old.send({"Offset of b.csv": "0,5"}).status_code == 302
    assert offsets(tables) == {"a.csv": 0.123456789012, "b.csv": 0.5, "c.csv": 0}


def test_two_edits_of_one_field_are_shown_before_one_replaces_the_other(client, tables):
    old = files_form(client, tables)
    files_form(client, tables).send({"Offset of a.csv": "0.25"})
    page = old.send({"Offset of a.csv": "0.75", "Offset of b.csv": "0.5"})
    assert "is now “0.25”" in page.text
    assert offsets(tables) == {"a.csv": 0.25, "b.csv": 0, "c.csv": 0}
    OpenForm(client, page, "Offset of a.csv").send()
    assert offsets(tables) == {"a.csv": 0.75, "b.csv": 0.5, "c.csv": 0}


def test_an_edit_of_a_row_that_is_gone_is_not_called_saved(client, tables):
    old = files_form(client, tables)
    client.post(reverse("remove-file", args=[tables.pk]), {"name": "c.csv"})
    assert "moved or removed" in old.send({"Offset of c.csv": "0.5"}).text
    assert old.send({"Offset of b.csv": "0.5"}).status_code == 302


def test_remove_spares_a_file_that_arrived_after_the_page(client, tables, upload):
    old = next(entry.digest for entry in tables.corpus().entries if entry.name == "a.csv")
    remove = f"{reverse('remove-file', args=[tables.pk])}?version={old}"
    assert remove in client.get(reverse("files", args=[tables.pk])).text
    upload({"a.csv": table(30)}, tables)
    assert "replaced by a newer" in client.post(remove, {"name": "a.csv"}, follow=True).text
    assert "a.csv" in offsets(tables)


@pytest.mark.parametrize(("offset", "cause"), [("2500", "ends at 20 s"), ("-2500", "others end")])
def test_an_offset_that_leaves_nothing_of_a_file_is_refused(client, upload, offset, cause):
    dataset = upload({"a.csv": table(), "a.srt": b"1\n00:00:01,000 --> 00:00:22,000\nwell\n"})
    page = files_form(client, dataset).send({"Offset of a.csv": offset})
    summary = page.text.partition('id="problems"')[2].partition("</div>")[0]
    assert "Offset of a.csv" in summary
    assert cause in summary
    assert offsets(dataset)["a.csv"] == 0
    assert files_form(client, dataset).send({"Offset of a.csv": "-3"}).status_code == 302


def test_two_people_edit_one_mapping(client, dataset):
    url, before = reverse("mapping", args=[dataset.pk]), dataset.tier_mapping()
    hers, his = OpenForm(client, url, "language"), OpenForm(client, url, "language")
    labels = next(name for name in hers.values if name.startswith("values-"))
    hers.send({labels: [], "floor": "on"})
    dataset.refresh_from_db()
    edited = dataset.tier_mapping()
    assert (edited.target.values, edited.scope.floor) == ((), True)
    assert before.target.values
    his.send({"language": "nl"})
    dataset.refresh_from_db()
    assert dataset.tier_mapping() == edited.model_copy(update={"language": "nl"})


def test_a_mapping_that_is_sent_during_an_upload_stays_on_the_page(client, dataset):
    form = OpenForm(client, reverse("mapping", args=[dataset.pk]), "language")
    files = {"files": SimpleUploadedFile("late.csv", table())}
    client.post(reverse("add-files", args=[dataset.pk]), files)
    page = form.send({"language": "nl"})
    assert "being read" in page.text
    assert OpenForm(client, page, "language").values["language"] == ["nl"]


def test_a_rename_keeps_notes_and_tags_that_were_added_meanwhile(client, dataset, owner):
    experiment = launch(dataset, owner, QUICK, "Pilot")
    Experiment.objects.update(notes="one\ntwo")
    old = OpenForm(client, experiment.get_absolute_url(), "notes")
    Experiment.objects.update(notes="one\ntwo\nthree", tags=",final,")
    old.send({"name": "Main"})
    stored = Experiment.objects.values_list("name", "notes", "tags").get()
    assert stored == ("Main", "one\ntwo\nthree", ",final,")


def settings_form(client, dataset, query=""):
    return OpenForm(client, reverse("new-experiment", args=[dataset.pk]) + query, "seed")


def test_nothing_runs_with_a_mapping_that_the_page_did_not_show(client, dataset):
    url = reverse("new-experiment", args=[dataset.pk])
    cards, form = OpenForm(client, url, "shown-mapping"), settings_form(client, dataset)
    OpenForm(client, reverse("mapping", args=[dataset.pk]), "floor").send({"floor": "on"})
    assert "mapping was changed" in client.get(cards.send(run="paper").url).text
    page = form.send({"seed": 7})
    assert "mapping was changed" in page.text
    assert not Experiment.objects.exists()
    OpenForm(client, page, "seed").send()
    assert Spec.model_validate_json(Experiment.objects.get().spec).seed == 7


def test_the_highlighted_card_starts_the_form(client, dataset):
    settings_form(client, dataset, "?recipe=toolbox").send(start="")
    settings_form(client, dataset, "?recipe=toolbox").send({"seed": 7}, start="")
    plain, edited = Experiment.objects.order_by("pk")
    assert plain.name == f"The toolbox on {dataset}"
    assert "toolbox" not in edited.name
    assert Spec.model_validate_json(edited.spec).seed == 7


def test_a_recipe_keeps_its_grid_and_is_replaced_only_on_request(client, dataset, project):
    batch = {"name": "Seeds", "vary-1": "seed", "values-1": "0-2"}
    saved = settings_form(client, dataset).send(batch, save="")
    old = settings_form(client, dataset, "?" + saved.url.partition("?")[2])
    asked = settings_form(client, dataset).send({"name": "seeds", "folds": 3}, save="")
    assert "has a recipe named" in asked.text
    assert project.recipes.get().grid == {"vary-1": "seed", "values-1": "0-2"}
    OpenForm(client, asked, "seed").send(replace="seeds")
    assert Spec.model_validate_json(project.recipes.get().spec).folds == 3
    assert project.recipes.get().grid == {}

    old.send(confirmed=3)
    specs = [Spec.model_validate_json(e.spec) for e in Experiment.objects.order_by("pk")]
    assert [(spec.seed, spec.folds) for spec in specs] == [(n, Spec().folds) for n in range(3)]


def test_no_run_starts_on_a_dataset_that_was_archived_meanwhile(client, dataset, owner):
    experiment = launch(dataset, owner, QUICK)
    url = f"{reverse('clone', args=[dataset.project_id])}?e={experiment.pk}"
    form = OpenForm(client, url, "name")
    client.post(reverse("change-dataset", args=[dataset.pk]), {"archive": "yes"})
    assert "is archived" in form.send().text
    assert Experiment.objects.count() == 1


def test_an_old_team_page_gives_no_role_back_and_undoes_no_rename(client, project):
    member(project, Role.EDITOR)
    url = reverse("team", args=[project.pk])
    old_role, old_name = (OpenForm(client, url, n) for n in ("Role of editor2", "Project name"))
    OpenForm(client, url, "Role of editor2").send({"role": Role.VIEWER})
    OpenForm(client, url, "Project name").send({"name": "Newer"})
    old_role.send()
    old_name.send()
    assert project.members.get(user__username="editor2").role == Role.VIEWER
    assert Project.objects.get().name == "Newer"


def test_a_form_sent_after_signing_out_says_so_and_leads_back_to_its_page(client, project):
    client.logout()
    page, act = project.get_absolute_url(), reverse("act", args=[project.pk])
    answer = client.post(act, headers={"Referer": f"http://testserver{page}"}, follow=True)
    assert answer.context["next"] == page
    assert "was not acted on" in answer.text
