import csv
import io
import re
from argparse import Namespace
from html import unescape

import pytest
from django.test import Client
from django.urls import reverse

from lmde_cli.analysis import analyse
from lmde_core.errors import InputError
from tests.support import write_files
from tests.web.conftest import member, zip_of
from webapp.teams.models import ApiToken, Role

# Bo's files start 10 s early, and Bo did not code s4.
FILES = {
    "dataset.toml": 'pattern = "{session}.{person}"',
    "offsets.csv": "file,offset\n" + "".join(f"s{n}.bo.csv,10\n" for n in (1, 2, 3)),
    **{
        f"s{n}.ann.csv": "tier,start,end,label\nhead,1,2,nod\nhead,5,6,nod\nhead,9,10,=<b>x\n"
        for n in (1, 2, 3, 4)
    },
    **{
        f"s{n}.bo.csv": f"tier,start,end,label\nhead,11.{n},12,nod\nhead,19,20,nod\n"
        for n in (1, 2, 3)
    },
}
TIERS = {"first": "ann head", "second": "bo head"}


@pytest.fixture
def coded(upload):
    return upload({"coded.zip": zip_of(FILES)})


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_viewer_goes_from_the_suggestion_to_a_disagreement_on_the_timeline(coded, broker):
    viewer, url = member(coded.project, Role.VIEWER), reverse("agreement", args=[coded.pk])
    assert url in viewer.get(reverse("findings", args=[coded.pk])).text
    assert viewer.get(url).context["pairs"] == [("ann head", "bo head")]
    assert "Comparing the tiers" in viewer.get(url, TIERS).text
    broker.drain()
    page = viewer.get(url, TIERS).text
    assert "6 disagreements" in page
    assert "Left out 1 session with only one of the two tiers: s4." in page
    assert "<b>x" not in page

    link = unescape(re.search(r'href="([^"]*name=s2&amp;t=5\.000)"', page)[1])
    rows_url = unescape(re.search(r'data-rows="([^"]*)"', viewer.get(link).text)[1])
    first, second, marks = viewer.get(rows_url).json()["rows"][:3]
    assert (first["name"], second["items"][0]) == ("ann head", [1.2, 2, "nod"])
    assert marks["items"] == [[5, 6, "only in ann head"], [9, 10, "“=<b>x” against “nod”"]]

    scores = rows_of(viewer.get(f"{url}scores.csv", TIERS).content)
    assert float(scores[0]["Value"]) == pytest.approx(0.8)
    assert b"tabular" in viewer.get(f"{url}timing.tex", TIERS).content
    assert "same tier" in viewer.get(url, TIERS | {"second": "ann head"}).text
    assert viewer.get(url, TIERS | {"tolerance": "nan"}).context["form"].errors
    viewer.get(url, TIERS | {"labels": "nodd"})
    broker.drain()
    assert "neither tier has the label “nodd”" in viewer.get(url, TIERS | {"labels": "nodd"}).text


def test_the_command_and_the_api_give_the_same_files(coded, owner, broker, tmp_path):
    api = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=owner)}"})
    url, query = f"/api/datasets/{coded.pk}/agreement", TIERS | {"tolerance": 0.2}
    assert api.get(url, query).status_code == 202
    broker.drain()
    assert api.get(url, query).json()["agreement"]["overall"]["matched"] == 5
    assert api.get(url, query | {"tolerance": -1}).status_code == 422
    assert "there are “ann head”" in api.get(url, query | {"first": "x"}).json()["detail"]

    corpus, out = tmp_path / "corpus", tmp_path / "out"
    corpus.mkdir()
    write_files(corpus, FILES)
    options = {"corpus": corpus, "out": out, "skip_bad_files": False, "tolerance": 0.2}
    options |= {"point_width": None, "label": None}
    analyse(Namespace(agreement=list(TIERS.values()), **options))
    with pytest.raises(InputError, match="need --agreement"):
        analyse(Namespace(agreement=None, **options))
    written = {}
    for name in ("agreement.csv", "disagreements.csv"):
        written[name] = rows_of((out / name).read_bytes())
        assert written[name] == rows_of(api.get(f"{url}/{name}", query).content)
    overall = {row["measure"]: row for row in written["agreement.csv"] if row["scope"] == "overall"}
    f1 = overall["f1"]
    assert float(f1["low"]) < float(f1["value"]) == pytest.approx(2 / 3)
    assert float(overall["onset_mean"]["value"]) == pytest.approx(0.06)
    assert written["disagreements.csv"][1]["first_label"] == "'=<b>x"
    assert "within 0.2 s" in (out / "agreement.html").read_text("utf-8")
