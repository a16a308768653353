"""What Compare leaves out."""

from django.urls import reverse

from tests.stored_results import released
from tests.support import QUICK
from webapp.common.storage import ProjectStorage
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment
from webapp.jobs.models import Run


def test_compare_says_what_it_leaves_out_and_why(client, dataset, owner):
    digest = ProjectStorage(dataset.project_id).keep([released().model_dump_json().encode()]).name
    ids = [launch(dataset, owner, QUICK, f"Run {n}").pk for n in range(12)]
    Experiment.objects.filter(pk__in=ids[3:]).update(results_digest=digest)
    for pk, state in [(ids[1], "failed"), (ids[2], "cancelled")]:
        Run.objects.filter(experiment=pk).update(state=state)
    url = reverse("compare", args=[dataset.project_id])
    reasons = [
        "Not finished yet: “Run 0”.",
        "Failed: “Run 1”.",
        "Cancelled: “Run 2”.",
        "Deleted, or not in this project: no. 9999.",
    ]

    page = client.get(url, {"e": [*ids, 9999]})
    assert [experiment.pk for experiment in page.context["experiments"]] == ids[3:11]
    for reason in [*reasons, "Too many, since only 8 can be compared: “Run 11”."]:
        assert reason in page.text

    page = client.get(url, {"e": [*ids[:4], 9999]})
    for reason in [*reasons, "Nothing to compare", ">Run 3</a> has results"]:
        assert reason in page.text
    assert client.get(f"{url}scores.csv", {"e": ids[:4]}).status_code == 404
    assert "Left out" not in client.get(url, {"e": ids[3:5]}).text
