from django.urls import reverse

from tests.support import ROOT
from tests.web.conftest import post_form

FOLDER = ROOT / "tests/data/corpora/listener-as-input"
FILES = {path.name: path.read_bytes() for path in FOLDER.iterdir()}


def test_the_mapping_page_passes_over_the_listeners_tiers_and_proposes_one_person(upload, client):
    dataset = upload(FILES | {"dataset.toml": b'pattern = "{session}.{person}"'})
    url = reverse("mapping", args=[dataset.pk])
    page = client.get(url)
    parts = {row["tier"].name: row["part"].value() for row in page.context["form"].rows()}
    assert {name: part for name, part in parts.items() if part} == {
        "f backchannel": "target",
        "Adult2 POS": "pos",
    }
    assert "“f” and “Adult1” seem to be one person" in page.text
    assert "belongs to the listener" in post_form(client, url, {"Part of Adult1 POS": "pos"}).text
    assert "two names with = between" in post_form(client, url, {"same_person": "f"}).text
    post_form(client, url, {})
    dataset.refresh_from_db()
    assert dataset.tier_mapping().same_person == {"f": "Adult1"}
    assert "seem to be one person" not in client.get(url).text


def test_the_datasets_page_says_that_experiments_will_be_refused(upload, client, broker):
    dataset = upload(FILES)
    post_form(client, reverse("mapping", args=[dataset.pk]), {"same_person": ""})
    client.get(dataset.get_absolute_url())
    broker.drain()
    page = client.get(dataset.get_absolute_url()).text
    assert "Experiments will be refused. The input “Adult1” gives the answer away" in page
