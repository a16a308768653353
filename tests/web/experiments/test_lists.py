import re
import unicodedata

import pytest
from django.urls import reverse

from tests.support import QUICK
from tests.web.experiments.test_batches import act
from webapp.experiments.launch import Axis, ExperimentGrid, StartingPoint, launch
from webapp.experiments.models import Experiment


@pytest.fixture
def tiny(upload):
    """Enough to queue experiments on."""
    table = b"tier,start,end,label\nwords,0,9,so\nnods,2,3,nod\n"
    files = {f"s{n}.csv": table + f"words,10,2{n},w{n}\n".encode() for n in range(6)}
    settings = b'[target]\ntier = "nods"\n[speaker]\nwords = "words"'
    return upload(files | {"dataset.toml": settings})


def seeds(dataset, user, count):
    axis = Axis("seed", "Seed", {str(n): n for n in range(count)})
    return ExperimentGrid([StartingPoint(dataset, QUICK)], [axis]).queue(user)


def test_search_and_tags_ignore_case_and_accents_in_every_script(client, owner, tiny):
    project = tiny.project
    names = ["Écoute", "ΟΔΌΣ Straße", "कुल", "कल", "IŞIK"]
    first, *_ = [launch(tiny, owner, QUICK, name) for name in names]
    act(client, project, "tag", [first], tags=unicodedata.normalize("NFD", "Été, été"))
    assert Experiment.objects.get(pk=first.pk).tag_list() == ["été"]
    for key, text, expected in [
        *(("q", text, names[:1]) for text in ("Écoute", "écoute", "ECOUTE", "été")),
        *(("tag", text, names[:1]) for text in ("ÉTÉ", "ete")),
        ("tag", "ét", []),
        ("q", "οδος STRASSE", names[1:2]),
        ("q", "कुल", names[2:3]),
        ("q", "ışık", names[4:]),
    ]:
        rows = client.get(project.get_absolute_url(), {key: text}).context["rows"]
        assert [row["experiment"].name for row in rows] == expected, text


def test_bulk_actions_act_on_what_was_shown_and_say_what_they_did(client, owner, tiny):
    project, runs = tiny.project, seeds(tiny, owner, 51)
    batch = runs[0].batch_id
    page = client.get(project.get_absolute_url()).text
    everything = re.search(r'name="everything" value="(.*?)"', page)[1]
    assert re.search(r'<button class="unseen"[^>]*name="action" value="tag"', page)
    later = launch(tiny, owner, QUICK)
    assert "Deleted 1 experiment." in act(client, project, "delete", runs[-1:]).text
    page = act(client, project, "star", everything=everything).text
    assert "Starred 50 experiments." in page
    assert "1 experiment had been deleted meanwhile." in page
    assert Experiment.objects.get(starred=False) == later

    assert "Archived 2 experiments." in act(client, project, "archive", runs[:2]).text
    assert "Cancelled 1 run." in act(client, project, "cancel", runs[2:3]).text
    page = act(client, project, "cancel", batch=batch).text
    assert "Cancelled 49 runs. 1 run had already ended." in page
    assert "Queued 50 failed or cancelled runs" in act(client, project, "retry", batch=batch).text

    act(client, project, "tag", runs[:1], tags=",".join("abcdefghijkl"))
    assert "would have more than 12 tags" in act(client, project, "tag", runs[:2], tags="m").text
    assert [len(e.tag_list()) for e in Experiment.objects.order_by("pk")[:2]] == [12, 0]
    assert "Tagged 2 experiments with a." in act(client, project, "tag", runs[:2], tags="A").text
    assert "type the tag first" in act(client, project, "tag", runs[:2], tags=" ").text

    act(client, project, "cancel", [later])
    client.post(reverse("change-dataset", args=[tiny.pk]), {"archive": "yes"})
    for action in ("retry", "clone"):
        assert "first restore the archived dataset" in act(client, project, action, [later]).text


def test_a_change_of_sessions_says_what_it_did(client, tiny):
    ticked = {"action": "exclude", "session": ["s0", "s1"]}
    page = client.post(reverse("change-sessions", args=[tiny.pk]), ticked, follow=True).text
    assert "Excluded 2 sessions." in page
    assert "4 sessions, 1:34 of recorded time, without those that are excluded" in page


def test_an_invalid_name_is_refused_aloud(client, tiny):
    for route, subject in [("change-project", tiny.project), ("change-dataset", tiny)]:
        url, before = reverse(route, args=[subject.pk]), subject.name
        for name in (" ", "x" * 121, "a\0"):
            assert "Nothing was renamed" in client.post(url, {"name": name}, follow=True).text
        subject.refresh_from_db()
        assert subject.name == before
        assert "Renamed to New." in client.post(url, {"name": "New"}, follow=True).text
