from django.urls import reverse

from tests.web.conftest import initial
from tests.web.controls import Controls
from webapp.common.forms import field_code


def test_the_dataset_and_the_tiers_on_screen_are_the_ones_predicted(
    client, trained, upload, small_corpus
):
    own = trained.dataset
    same = upload({path.name: path.read_bytes() for path in small_corpus.glob("story01.*")})
    other = upload({"x.csv": b"tier,start,end,label\ntalk,1,2,so"})
    url = reverse("apply", args=[trained.pk])
    page = f"{url}?dataset={own.pk}"
    shown = initial(client.get(page).context["form"])
    assert shown[f"tier-{field_code('speaker gaze')}"] == "speaker gaze"

    assert client.post(page, shown | {"dataset": same.pk}).url == f"{url}?dataset={same.pk}"
    refused = client.post(page, shown | {"dataset": other.pk, "predict": ""})
    assert "This dataset has no tier “speaker gaze”" in refused.text
    assert refused.context["chosen"] == other
    gone = client.post(page, shown | {"dataset": 999, "predict": ""}, follow=True)
    assert "deleted or archived" in gone.text
    assert not trained.applications.exists()

    client.post(page, shown | {"dataset": same.pk, "predict": ""})
    application = trained.applications.get()
    assert application.data.dataset == same
    assert application.tiers["speaker gaze"] == "speaker gaze"

    forms = Controls(client.get(url).text).forms.values()
    [cancel] = [form for form in forms if "run" in form.hidden]
    assert client.post(cancel.attributes["action"], cancel.hidden).url == url
    assert trained.applications.get().run.state == "cancelled"
