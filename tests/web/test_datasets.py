from django.urls import reverse

from tests.support import FORMATS
from tests.web.conftest import initial, zipped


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


def test_a_new_version_replaces_a_file_unless_it_is_bad(client, upload, dataset, small_corpus):
    def digest():
        return dataset.corpus().sessions[0].files[1].digest

    original = digest()
    upload({"story01.eaf": b"<broken"}, dataset)
    assert (digest(), len(dataset.corpus().bad)) == (original, 1)
    upload({"story01.eaf": (small_corpus / "story02.eaf").read_bytes()}, dataset)
    assert digest() != original
    assert (len(dataset.corpus().bad), dataset.corpus().notes) == (0, [])

    for name in ("story01.eaf", "corpus/story01.TextGrid"):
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
    assert "Choose exactly one tier" in client.post(url, without_target).text

    answer = {name: "" if part == "syntax" else part for name, part in answer.items()}
    client.post(url, answer)
    dataset.refresh_from_db()
    assert dataset.tier_mapping().target.values == ("nod",)
    assert dataset.tier_mapping().speaker.syntax == ()
    assert initial(client.get(url).context["form"]) == answer
