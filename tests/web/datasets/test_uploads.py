"""What a second upload does to the files and settings that are there."""

import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils.html import escape

from lmde_core.corpus import survey
from lmde_core.errors import InputError
from tests.sounds import hiss, write_media
from tests.support import FORMATS, QUICK, ROOT
from tests.web.conftest import answer_all, post_form, zip_of, zipped
from webapp.datasets.models import Dataset, SourceFile
from webapp.experiments.launch import launch
from webapp.jobs.models import Run
from webapp.teams.models import ApiToken

MILLISECONDS = b"start,end,nod\n5000,9000,y"
SETTINGS = b'target.tier = "nod"\nspeaker.visual = "gaze"\n'


def nods(end):
    return f"start,end,nod\n{end - 0.5},{end},y".encode()


def lengths(dataset):
    """Of each readable file, which tells its versions apart."""
    return {entry.name: entry.last_end for entry in dataset.corpus().entries if entry.parts}


def url(name, dataset):
    return reverse(name, args=[dataset.pk])


def undo(client, dataset, name):
    file = dataset.files.get(name=name)
    return client.post(url("uploads", dataset), {"undo": file.pk}, follow=True)


def choose_unit(client, dataset, name, unit):
    digest = dataset.files.filter(name=name).latest("pk").digest
    post_form(client, reverse("table", args=[dataset.pk, digest]), {"unit": unit})


@pytest.fixture
def dyads(upload):
    files = {f"{side}/dyad{n}.csv": nods(n + 10) for side in ("left", "right") for n in (1, 2, 3)}
    return upload({"study.zip": zip_of(files | {"left/dyad2.csv": b"start,end,nod\n1.5,"})})


def test_a_corrected_file_replaces_nothing_until_someone_says_which(client, owner, upload, dyads):
    before = lengths(dyads)
    upload({"dyad2.csv": nods(20)}, dyads)
    assert lengths(dyads) == before
    assert dyads.questions.get().candidates == ["left/dyad2.csv", "right/dyad2.csv"]
    assert "1 uploaded file is not used yet" in client.get(url("files", dyads)).text
    with pytest.raises(InputError, match="say where 1 uploaded file should go"):
        launch(dyads, owner, QUICK)

    page = answer_all(client, dyads, "replace:left/dyad2.csv")
    assert "dyad2.csv replaced <strong>left/dyad2.csv</strong>" in page.text
    assert (lengths(dyads), dyads.corpus().bad) == (before | {"left/dyad2.csv": 20}, [])


def test_a_wrong_answer_is_undone_and_given_again(client, upload, dyads):
    before = lengths(dyads)
    upload({"dyad2.csv": nods(20)}, dyads)
    answer_all(client, dyads, "replace:right/dyad2.csv")
    file = dyads.files.get(name="right/dyad2.csv")
    assert "is set aside" in undo(client, dyads, file.name).text
    assert lengths(dyads) == before
    again = client.post(url("uploads", dyads), {"undo": file.pk}, follow=True)
    assert ("already undone" in again.text, lengths(dyads)) == (True, before)

    client.post(url("uploads", dyads), {"again": file.pk})
    answer_all(client, dyads, "replace:left/dyad2.csv")
    assert lengths(dyads) == before | {"left/dyad2.csv": 20}


def test_other_content_under_a_known_name_is_added_or_asked_about(client, upload):
    words = b"start,end,word\n1.5,7,so"
    dataset = upload({"a.zip": zip_of({"nods/s1.csv": nods(5)}), "s2.csv": nods(6)})
    upload({"s1.csv": words, "s2.csv": words}, dataset)
    assert lengths(dataset) == {"nods/s1.csv": 5, "s1.csv": 7, "s2.csv": 6}
    answer_all(client, dataset, "add")
    assert [[s.name for s in session.streams] for session in dataset.corpus().sessions] == [
        ["nod", "word"],
        ["word", "nod"],
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"left.zip": zip_of({"d.csv": nods(5)})}, {"right.zip": zip_of({"d.csv": nods(6)})}),
        ({"a.zip": zip_of({"left/d.csv": nods(5)})}, {"d.csv": nods(6)}),
        ({"a.zip": zip_of({"x/d.csv": nods(5)})}, {"a.zip": zip_of({"study/x/d.csv": nods(6)})}),
    ],
)
def test_a_name_that_only_may_be_the_same_file_is_a_question(upload, first, second):
    dataset = upload(second, upload(first))
    assert (list(lengths(dataset).values()), dataset.questions.count()) == ([5], 1)


def test_two_files_of_one_name_in_one_upload_are_both_kept(client, upload):
    dataset = upload({"a.zip": zip_of({"x/d.csv": nods(5), "x/D.csv": nods(6)})})
    answer_all(client, dataset, "add")
    assert lengths(dataset) == {"x/d.csv": 5, "added 2/x/D.csv": 6}


def test_a_renamed_copy_of_the_folder_replaces_the_old_one_in_one_click(client, upload):
    dataset = upload({"v1.zip": zip_of({"v1/a.csv": nods(5), "v1/b.csv": nods(6)})})
    upload({"v2.zip": zip_of({"v2/a.csv": nods(5), "v2/b.csv": nods(7)})}, dataset)
    shown = [file.pk for file in dataset.questions]
    client.post(url("uploads", dataset), {"shown": shown, "others": "replace"})
    assert lengths(dataset) == {"v1/a.csv": 5, "v1/b.csv": 7}


def test_an_upload_ends_by_saying_what_it_did(client, upload, broker):
    dataset = upload({"a.csv": nods(5), "b.csv": nods(6)})
    files = {"a.csv": nods(7), "b.csv": nods(6), "c.csv": nods(8)}
    sent = {"files": [SimpleUploadedFile(*item) for item in files.items()]}
    onward = client.post(url("add-files", dataset), sent).url
    broker.drain()
    page = client.get(onward, follow=True).text
    summary = "Added 1 file: c.csv. Replaced 1 file: a.csv. The dataset already had 1 file."
    assert summary in page
    assert 'aria-label="Undo a.csv"' in page


def test_milliseconds_go_with_the_file_that_they_were_said_of(client, upload, broker):
    dataset = upload({"a.csv": MILLISECONDS, "b.csv": nods(6)})
    choose_unit(client, dataset, "a.csv", "ms")
    broker.drain()
    assert lengths(dataset) == {"a.csv": 9, "b.csv": 6}
    assert lengths(upload({"a.csv": b"start,end,nod\n5000,8000,y"}, dataset))["a.csv"] == 8
    assert lengths(upload({"a.csv": nods(7)}, dataset))["a.csv"] == 7
    undo(client, dataset, "a.csv")
    broker.drain()
    assert lengths(dataset)["a.csv"] == 8
    client.post(url("remove-file", dataset), {"name": "a.csv"})
    assert lengths(upload({"a.csv": nods(300)}, dataset))["a.csv"] == 300


def test_columns_chosen_for_a_new_version_do_not_touch_the_one_before(client, upload, broker):
    dataset = upload({"a.csv": b"start,end,nod\n5000,9000,y\n9000,,y"}, upload({"a.csv": nods(6)}))
    choose_unit(client, dataset, "a.csv", "ms")
    broker.drain()
    assert (lengths(dataset), len(dataset.corpus().bad)) == ({"a.csv": 6}, 1)
    client.post(url("remove-file", dataset), {"name": "a.csv", "bad": ""})
    broker.drain()
    assert (lengths(dataset), dataset.corpus().bad) == ({"a.csv": 6}, [])


@pytest.mark.parametrize("excluded_by", ["page", "dataset.toml"])
def test_a_renamed_session_stays_excluded(client, upload, excluded_by):
    dataset = upload({"a.csv": nods(5), "b.csv": nods(6)})
    if excluded_by == "page":
        client.post(url("change-sessions", dataset), {"action": "exclude", "session": "a"})
    else:
        upload({"dataset.toml": b"sessions.a.exclude = true"}, dataset)
    post_form(client, url("files", dataset), {"Session of a.csv": "pilot"}, form="files")
    assert [session.name for session in dataset.corpus().included] == ["b"]


def test_a_person_set_on_the_page_leaves_the_offset_of_dataset_toml(client, upload):
    files = {"study/a.csv": nods(5), "study/dataset.toml": 'files."a.csv".offset = 1'}
    dataset = upload({"a.zip": zip_of(files)})
    post_form(client, url("files", dataset), {"Person of study/a.csv": "Ann"}, form="files")
    [file] = dataset.corpus().sessions[0].files
    assert (file.person, file.offset) == ("Ann", 1)


def test_a_new_dataset_toml_counts_says_so_and_can_be_undone(client, upload):
    table = b"start,end,nod,gaze,smile\n8.5,9,y,away,big"
    dataset = upload({"a.zip": zip_of({"study/a.csv": table, "study/dataset.toml": SETTINGS})})
    post_form(client, url("mapping", dataset), {})
    post_form(
        client,
        url("files", dataset),
        {"Offset of study/a.csv": 1, "Person of study/a.csv": ""},
        form="files",
    )
    newer = SETTINGS.replace(b"gaze", b"smile") + b'files."a.csv".offset = 3'
    dataset = upload({"dataset.toml": newer}, dataset)
    assert (dataset.known_mapping().speaker.visual, dataset.seconds) == (("smile",), 6)
    assert "on the pages: the tier mapping, files" in client.get(url("uploads", dataset)).text
    undo(client, dataset, "study/dataset.toml")
    dataset.refresh_from_db()
    assert (dataset.tier_mapping().speaker.visual, dataset.seconds) == (("gaze",), 8)


def test_a_zips_error_ends_with_its_good_version(client, upload):
    dataset = upload({"a.zip": b"cut short"})
    assert [entry.name for entry in dataset.corpus().bad] == ["a.zip"]
    upload({"a.zip": zip_of({"a.csv": nods(5)})}, dataset)
    assert (dataset.corpus().bad, lengths(dataset)) == ([], {"a.csv": 5})


def test_a_failed_upload_is_reported_until_it_is_sent_again(client, upload):
    dataset = upload({"a.csv": nods(5)})
    dataset.imports.update(state=Run.State.FAILED, error="The disk is full.")
    assert "The disk is full" in client.get(dataset.get_absolute_url()).text
    upload({"a.csv": nods(5)}, dataset)
    assert "The disk is full" not in client.get(dataset.get_absolute_url()).text


def test_no_file_fails_an_upload_whatever_it_raises(upload, monkeypatch):
    def probe(path):
        raise TypeError("unexpected keyword")

    monkeypatch.setattr(survey, "probe", probe)
    half_a_character = b'{"tiers": {"\\ud83d": [[0, 1, "a"]]}}'
    files = {"a.wav": b"RIFF", "b.json": half_a_character, "c.csv": nods(5)}
    dataset = upload({"a.zip": zip_of(files)})
    assert lengths(dataset) == {"c.csv": 5}
    assert [entry.name for entry in dataset.corpus().bad] == ["a.wav", "b.json"]


def test_skipped_tables_are_shown_with_the_way_to_read_them(client, upload, broker):
    tables = {f"d{n}.csv": f"Anfang des Nickens,Kode\n{n}.5,y\n9.5,y".encode() for n in range(3)}
    dataset = upload(tables | {"e.csv": nods(5), ".DS_Store": b"x", "notes.docx": b"x"})
    for page in ("mapping", "files", "dataset", "uploads"):
        text = client.get(url(page, dataset)).text
        assert ("4 files were skipped" in text, "Choose columns" in text) == (True, True), page
    table = reverse("table", args=[dataset.pk, dataset.files.get(name="d0.csv").digest])
    post_form(client, table, {"Use of Anfang des Nickens": "start"})
    broker.drain()
    client.post(url("remove-file", dataset), {"cause": "not a known format", "bad": ""})
    assert (len(dataset.corpus().sessions), dataset.corpus().unused_notes()) == (4, [])


def test_a_replay_keeps_its_sound_when_the_recording_leaves_the_dataset(
    client, owner, upload, dataset, broker, tmp_path
):
    sound = write_media(tmp_path / "a.wav", hiss(50)).read_bytes()
    upload({"story01.wav": sound}, dataset)
    experiment = launch(dataset, owner, QUICK)
    broker.drain()
    client.post(url("remove-file", dataset), {"name": "story01.wav"})
    assert not dataset.file_versions.filter(name="story01.wav")
    page = client.get(reverse("predictions", args=[experiment.pk]), {"name": "story01"}).text
    source = page.partition("<audio")[2].partition('src="')[2].partition('"')[0]
    assert client.get(source.replace("&amp;", "&")).getvalue() == sound


def test_files_that_a_release_misread_are_read_again_on_request(client, upload, broker):
    name = "unit_in_one_header.csv"
    dataset = upload({name: (FORMATS / "field" / name).read_bytes()})
    stored = (ROOT / "tests/data/releases/0.1.0/entries.jsonl").read_text("utf-8").splitlines()
    [entry] = [line.replace("field/", "") for line in stored if name in line]
    SourceFile.objects.update(entry=entry, upload=None, sent_as="")
    Dataset.objects.update(revision="0" * 32)
    assert lengths(dataset)[name] > 500
    assert "Read them again" in client.get(url("files", dataset)).text
    client.post(url("read-again", dataset))
    broker.drain()
    assert lengths(dataset) == {name: pytest.approx(4.85)}
    assert "Read them again" not in client.get(url("files", dataset)).text


def test_a_script_answers_and_undoes(owner, upload, dyads):
    script = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=owner)}"})
    path = f"/api/datasets/{upload({'dyad2.csv': nods(20)}, dyads).pk}"
    [question] = script.get(path).json()["questions"]
    answer = {"id": question["id"], "action": "replace", "replaces": "left/dyad1.csv"}
    assert script.post(f"{path}/answers", [answer], "application/json").status_code == 422
    answer["replaces"] = question["may_replace"][0]
    found = script.post(f"{path}/answers", [answer], "application/json").json()
    [replaced] = found["last_upload"]["replaced"]
    assert (replaced["name"], found["problems"], found["questions"]) == ("left/dyad2.csv", {}, [])
    found = script.post(f"{path}/undo", {"ids": [replaced["id"]]}, "application/json").json()
    assert list(found["problems"]) == ["left/dyad2.csv"]


def test_the_same_zip_again_changes_nothing(upload, dataset, small_corpus):
    files = list(dataset.file_versions.values())
    again = upload({"small.zip": zipped(small_corpus)}, dataset)
    assert (list(again.file_versions.values()), again.mapping) == (files, dataset.mapping)


def test_a_folder_for_each_person_is_noticed(client, upload):
    files = {"left/d.csv": nods(5), "right/d.csv": nods(6)}
    page = client.get(url("mapping", upload({"a.zip": zip_of(files)})))
    assert page.context["pattern"] == "{person}/{session}"


def test_what_a_reader_had_to_pass_over_is_said(client, upload, tmp_path):
    sound = write_media(tmp_path / "a.flac", hiss(20, 0.1)).read_bytes()
    table = b"start,end,nod\n1.5,2,y\n# checked until here\n3.5,4,y"
    dataset = upload({"a.flac": sound[: len(sound) // 2], "a.csv": table})
    notes = dataset.corpus().notes
    assert [note.partition(":")[0] for note in notes] == ["a.csv", "a.flac"]
    assert all(escape(note) in client.get(url("mapping", dataset)).text for note in notes)


@pytest.mark.parametrize("times", ["15.25,15.75\n600.25,601", "15,16\n600,601"])
def test_a_much_longer_version_in_seconds_drops_the_milliseconds(client, upload, broker, times):
    dataset = upload({"a.csv": b"start,end\n1000,1500\n20000,20500"})
    choose_unit(client, dataset, "a.csv", "ms")
    broker.drain()
    assert lengths(upload({"a.csv": f"start,end\n{times}".encode()}, dataset)) == {"a.csv": 601}


def test_a_workbook_that_is_down_to_one_sheet_needs_no_choice(client, upload, broker):
    def workbook(*sheets):
        book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
        for number, name in enumerate(sheets):
            sheet = book.create_sheet(name)
            sheet.append(["start", "end", "nod"])
            sheet.append([len(sheets) + 0.5, len(sheets) + number + 1, "y"])
        book.save(content)
        return {"a.xlsx": content.getvalue()}

    dataset = upload(workbook("old", "final"))
    table = reverse("table", args=[dataset.pk, dataset.files.get().digest])
    post_form(client, table, {"sheet": "final"})
    broker.drain()
    assert lengths(dataset) == {"a.xlsx": 4}
    assert lengths(upload(workbook("Sheet1"), dataset)) == {"a.xlsx": 2}


def test_a_renamed_session_keeps_its_group(client, upload):
    table = b"session,group\na,x\nb,y"
    dataset = upload({"a.csv": nods(5), "b.csv": nods(6), "sessions.csv": table})
    post_form(client, url("files", dataset), {"Session of a.csv": "pilot"}, form="files")
    corpus = dataset.corpus()
    groups = {session.name: session.columns["group"] for session in corpus.sessions}
    assert (groups, corpus.blockers, corpus.notes) == ({"b": "y", "pilot": "x"}, [], [])


@pytest.mark.parametrize("name", ["sessions (1).csv", "wave2/sessions.csv"])
def test_another_table_of_sessions_is_a_question(upload, name):
    first = {"wave1/a.csv": nods(5), "wave1/sessions.csv": "session,group\na,x"}
    dataset = upload({"a.zip": zip_of(first)})
    upload({"b.zip": zip_of({name: "session,group\na,y"})}, dataset)
    assert dataset.questions.get().candidates == ["wave1/sessions.csv"]
