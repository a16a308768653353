import re
import shutil
from pathlib import Path

from django.urls import reverse

from tests.samples import CASES, CAUSES
from tests.sounds import hiss, write_media
from tests.support import FORMATS, QUICK, recordings_at, write_files
from tests.web.conftest import answer_all, initial, post_form, zipped
from webapp.datasets.models import Dataset
from webapp.experiments.launch import launch
from webapp.jobs.models import Run


def test_a_bad_file_is_named_and_the_good_ones_are_kept(client, upload, small_corpus):
    broken = (FORMATS / "eaf_truncated.eaf").read_bytes()
    dataset = upload(
        {"a.zip": zipped(small_corpus), "cut.eaf": broken, "b.zip": b"junk", "c.eaf": b""}
    )
    assert (dataset.name, dataset.session_count, dataset.simulated) == (
        "Storytelling demo",
        8,
        True,
    )
    page = client.get(reverse("reading", args=[dataset.pk]), follow=True).text
    for text in ["Which tier is what", "cut.eaf", "line 9: the XML", "not a ZIP file", "is empty"]:
        assert text in page


def test_a_reading_that_ends_during_a_poll_leads_on_to_the_mapping(
    client, upload, small_corpus, monkeypatch
):
    dataset = upload({"a.zip": zipped(small_corpus)})
    stored = Dataset.objects.filter(pk=dataset.pk)
    stored.update(session_count=0)

    def ends_just_now(_):
        stored.update(session_count=dataset.session_count)
        return False

    monkeypatch.setattr(Dataset, "is_being_read", ends_just_now)
    onward = client.get(reverse("reading", args=[dataset.pk])).url
    assert onward == reverse("mapping", args=[dataset.pk])


def test_a_new_version_replaces_a_file_unless_it_is_bad(client, upload, dataset, small_corpus):
    def digest():
        return dataset.corpus().sessions[0].files[1].entry.digest

    original = digest()
    upload({"story01.eaf": b"<broken"}, dataset)
    assert (digest(), len(dataset.corpus().bad)) == (original, 1)
    upload({"story01.eaf": (small_corpus / "story02.eaf").read_bytes()}, dataset)
    assert digest() != original
    assert (len(dataset.corpus().bad), dataset.corpus().notes) == (0, [])

    for name in ("corpus/story01.eaf", "corpus/story01.TextGrid"):
        client.post(reverse("remove-file", args=[dataset.pk]), {"name": name})
    dataset.refresh_from_db()
    assert dataset.session_count == 7


def test_the_mapping_is_suggested_checked_and_remembered(client, upload, small_corpus):
    dataset = upload({path.name: path.read_bytes() for path in small_corpus.glob("story*")})
    url = reverse("mapping", args=[dataset.pk])
    page = client.get(url)
    assert "suggestions" in page.text
    answer = initial(page.context["form"])
    without_target = {name: "" if part == "target" else part for name, part in answer.items()}
    assert "Choose a tier as" in client.post(url, without_target).text

    answer = {name: "" if part == "syntax" else part for name, part in answer.items()}
    client.post(url, answer)
    dataset.refresh_from_db()
    assert dataset.tier_mapping().target.values == ("nod",)
    assert dataset.tier_mapping().speaker.syntax == ()
    assert initial(client.get(url).context["form"]).items() >= answer.items()


def test_every_sample_file_gives_its_result_through_upload(upload):
    cases = {case.id: case.values for case in CASES}
    dataset = upload({name: path.read_bytes() for name, (path, _) in cases.items()})
    entries = dataset.corpus().entries
    assert len(entries) == len(cases)
    for entry in entries:
        expected = cases[entry.name][1]
        counts = {
            f"{session} {stream.name}" if len(entry.parts) > 1 else stream.name: stream.count
            for session, part in entry.parts.items()
            for stream in part.streams
        }
        wanted = expected.get("counts") or {n: len(t) for n, t in expected.get("tiers", {}).items()}
        assert counts.items() >= wanted.items()
        assert re.search(CAUSES[entry.name], entry.problem) if "error" in expected else counts


def test_a_question_about_columns_is_answered_once_for_all_such_tables(client, upload, broker):
    dataset = upload({f"d{n}.csv": f"start,onset,end,nod\n1,{n},9,y".encode() for n in (2, 3)})
    assert "which is it?" in client.get(dataset.get_absolute_url()).text
    url = reverse("table", args=[dataset.pk, dataset.files.first().digest])
    assert "Choose either a start" in post_form(client, url, {}).text
    post_form(client, url, {"Use of onset": "start"})
    broker.drain()
    rows = client.get(reverse("timeline-rows", args=[dataset.pk]), {"name": "d3"}).json()["rows"]
    assert [(row["name"], row["items"]) for row in rows] == [("nod", [[3, 9, "y"]])]


def test_dataset_toml_chooses_columns_even_if_it_arrives_later(upload):
    dataset = upload({"d.csv": b"start,end,nod\n500,900,y"})
    assert dataset.session_count == 0
    assert upload({"dataset.toml": b'[[tables]]\ncolumns.unit = "ms"'}, dataset).seconds == 0.9


def test_files_are_paired_and_shifted_on_the_page_and_the_toml_repeats_it(client, upload, tmp_path):
    files = {"a.csv": "start,end,nod\n5,6,y", "b.csv": "start,end,gaze\n5,6,away"}
    dataset = upload({name: text.encode() for name, text in files.items()})
    url = reverse("files", args=[dataset.pk])
    assert "Give seconds" in post_form(client, url, {"Offset of b.csv": "soon"}, form="files").text
    post_form(client, url, {"Session of b.csv": "a", "Offset of b.csv": "-1,5"}, form="files")
    changes = {"Part of nod": "target", "Part of gaze": "visual"}
    post_form(client, reverse("mapping", args=[dataset.pk]), changes)
    settings = client.get(reverse("dataset-toml", args=[dataset.pk])).getvalue().decode()
    recordings = recordings_at(write_files(tmp_path, files | {"dataset.toml": settings}))
    assert recordings["a"].tiers["gaze"].annotations == [(6.5, 7.5, "away")]


def test_a_full_mapping_survives_the_form(client, upload):
    settings = """
        language = "nl"
        both_directions = true
        counterparts = {"B talk" = "A talk", "A lean" = "B lean"}
        scope = {tier = "A task", values = ["free talk"], floor = true}
        target = {tier = "B talk", words = ["ja", "oh ja"], whole_utterance = true}
        [speaker]
        words = "A talk"
        thresholds = [{track = "A lean", above = 0.5}, {track = "A lean", below = -1}]
    """
    table = "speaker,start,end,talk,task,lean\nA,0,1,zo,free talk,0.7\nB,1,2,ja,,0.2"
    dataset = upload({"a.csv": table.encode(), "dataset.toml": settings.encode()})
    post_form(client, reverse("mapping", args=[dataset.pk]), {"Counterpart of A task": ""})
    dataset.refresh_from_db()
    saved, given = dataset.tier_mapping(), dataset.corpus().settings.mapping
    assert saved.model_dump(exclude=["counterparts"]) == given.model_dump(exclude=["counterparts"])
    assert [saved.counterpart(name) for name in ("B talk", "A lean")] == ["A talk", "B lean"]


def test_counts_come_from_one_run_however_often_the_page_is_loaded(client, dataset, broker):
    for _ in range(2):
        assert "counting the backchannels" in client.get(dataset.get_absolute_url()).text
    assert Run.objects.exclude(purpose="").count() == 1
    broker.drain()
    page = client.get(dataset.get_absolute_url())
    assert page.context["total"].backchannels == dataset.corpus().tier_named("listener head").count
    assert page.text.count('class="plot"') == 15


def test_sessions_come_and_go_but_an_experiment_keeps_its_data(client, owner, dataset, broker):
    experiment = launch(dataset, owner, QUICK)
    url = reverse("change-sessions", args=[dataset.pk])
    client.post(url, {"action": "exclude", "session": ["story01", "story02"]})
    client.post(url, {"action": "include", "session": "story02"})
    client.post(url, {"action": "delete", "session": "story03"})
    refused = client.post(url, {"action": "swap", "session": "story04"}, follow=True)
    assert "needs a counterpart" in refused.text
    dataset.refresh_from_db()
    assert (dataset.session_count, len(dataset.corpus().sessions)) == (6, 7)
    assert "story04" not in dataset.edits().sessions
    broker.drain()
    assert "8 of 8 sessions" in client.get(experiment.get_absolute_url()).text


def test_originals_are_unchanged_and_only_media_is_served_inline(client, upload, tmp_path):
    wave = write_media(tmp_path / "a.wav", hiss(1)).read_bytes()
    dataset = upload({"a.wav": wave, "b.wav": b"<script>"})
    good, bad = (
        reverse("original", args=[dataset.pk, f.digest]) for f in dataset.files.order_by("name")
    )
    assert client.get(good).getvalue() == wave
    part = client.get(f"{good}?play", headers={"Range": "bytes=100-"})
    assert (part.status_code, part["Content-Type"], part.getvalue()) == (
        206,
        "audio/wav",
        wave[100:],
    )
    assert client.get(f"{bad}?play")["Content-Disposition"].startswith("attachment")


def test_a_corrected_file_finds_its_folder_and_uploaded_offsets_replace_typed_ones(
    client, upload, tmp_path
):
    files = {
        "study/head/a.csv": "start,end,nod\n1,9,y",
        "study/eyes/a.csv": "start,end,gaze\n1,9,x",
    }
    archive = shutil.make_archive(tmp_path / "a", "zip", write_files(tmp_path / "in", files))
    dataset = upload({"a.zip": Path(archive).read_bytes()})
    post_form(
        client, reverse("files", args=[dataset.pk]), {"Offset of study/head/a.csv": 1}, form="files"
    )
    upload({"a.csv": b"start,end,nod\n2,20,y"}, dataset)
    answer_all(client, dataset, "replace:study/head/a.csv")
    [session] = dataset.corpus().sessions
    assert (session.duration, session.clashes) == (19, [])
    assert b'"head/a.csv"' in client.get(reverse("dataset-toml", args=[dataset.pk])).getvalue()
    assert upload({"offsets.csv": b"file,offset\nhead/a.csv,4"}, dataset).seconds == 16
