import csv
import io
import json

from django.test import Client
from django.urls import reverse

from tests.web.conftest import member
from webapp.teams.models import ApiToken, Role

POLL = {"HX-Request": "true"}


def test_a_viewer_and_the_api_wait_for_one_analysis_and_get_the_same_files(dataset, owner, broker):
    viewer, tab = member(dataset.project, Role.VIEWER), reverse("findings", args=[dataset.pk])
    api = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=owner)}"})
    route = f"/api/datasets/{dataset.pk}/findings"
    broker.drain()
    runs = dataset.project.runs.count()
    assert "No worker is running" in viewer.get(tab).text
    assert "steps done" in viewer.get(tab, headers=POLL).text
    assert viewer.get(f"{tab}effects.csv").url == tab
    for waiting in (api.get(route), api.get(f"{route}/effects.csv")):
        assert waiting.status_code == 202
        assert "Ask again" in waiting.json()["detail"]
    assert dataset.project.runs.count() == runs + 1

    broker.drain()
    assert viewer.get(tab, headers=POLL)["HX-Refresh"] == "true"
    findings = api.get(route).json()
    assert findings == json.loads(viewer.get(f"{tab}findings.json").content)
    effects = viewer.get(f"{tab}effects.csv").content
    assert effects == api.get(f"{route}/effects.csv").content
    curves = findings["cues"]["curves"]
    assert len(list(csv.DictReader(io.StringIO(effects.decode("utf-8-sig"))))) == 10 * len(curves)

    assert "simulated sessions" in viewer.get(tab, {"curve": "no number"}).text
    picked = viewer.get(tab, {"curve": 3}).text
    assert f"Around when “{curves[3]['cue']}” {curves[3]['anchor']}s" in picked
    assert b"\\toprule" in viewer.get(f"{tab}lag-curve-3-table.tex").content
    for name in ("nothing.csv", "effects.exe", f"lag-curve-{len(curves)}.csv"):
        assert api.get(f"{route}/{name}").status_code == 404


def test_without_a_mapping_the_tab_and_the_api_say_so(upload, client, owner):
    dataset = upload({"dyad1.csv": b"start,end,nod\n1,2,y"})
    assert "not mapped yet" in client.get(reverse("findings", args=[dataset.pk])).text
    api = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=owner)}"})
    refusal = api.get(f"/api/datasets/{dataset.pk}/findings")
    assert refusal.status_code == 422
    assert "not mapped yet" in refusal.json()["detail"]
