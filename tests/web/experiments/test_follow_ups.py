"""Further analyses of a finished experiment, and its held-out predictions."""

from django.urls import reverse

from tests.web.conftest import member
from webapp.experiments.models import ShareLink
from webapp.teams.models import Role


def test_one_click_queues_an_analysis_of_the_same_data(client, trained, broker):
    page, url = trained.get_absolute_url(), reverse("follow-up", args=[trained.pk])
    assert "does not apply: the main model has only one expert" in client.get(page).text
    assert "Nothing was queued" in client.post(url, {"analysis": "ablation"}, follow=True).text
    viewer = member(trained.project, Role.VIEWER)
    assert 'value="learning_curve"' not in viewer.get(page).text
    for _ in range(2):
        client.post(url, {"analysis": "learning_curve"})
    broker.drain()
    curve = trained.follow_ups.get()
    assert (curve.data_id, curve.upa) == (trained.data_id, trained.upa)
    assert f'href="{curve.get_absolute_url()}"' in viewer.get(page).text
    assert "Whether more sessions would help cannot be" in client.get(curve.get_absolute_url()).text

    predictions = client.get(reverse("download", args=[trained.pk, "predictions.csv"]))
    assert predictions.content.decode("utf-8-sig").startswith("session,group,speaker,listener,")
    shared = reverse("shared-file", args=[ShareLink.issue(experiment=trained), "predictions.csv"])
    assert client.get(shared).status_code == 404
