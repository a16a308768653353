from datetime import timedelta

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support import QUICK
from tests.web.conftest import signed_in
from webapp.experiments.launch import launch
from webapp.teams.accounts import first_account, named_account, sign_in_path
from webapp.teams.models import SignInLink
from webapp.urls import urlpatterns

PUBLIC = {"healthz", "sign-in", "sign-in-link"}


def test_every_route_turns_outsiders_away(client, owner, dataset, broker):
    experiment = launch(dataset, owner, QUICK)
    broker.drain()
    ids = {
        "project_id": dataset.project_id,
        "dataset_id": dataset.pk,
        "experiment_id": experiment.pk,
    }
    values = ids | {
        "name": "model.lmde",
        "digest": dataset.files.filter(name__endswith="eaf")[0].digest,
    }
    stranger = signed_in(named_account("stranger"))
    for route in urlpatterns:
        if route.name in PUBLIC:
            continue
        url = reverse(route.name, kwargs={name: values[name] for name in route.pattern.converters})
        assert Client().post(url).url.startswith(reverse("sign-in")), url
        if route.pattern.converters:
            assert stranger.post(url).status_code == 404, url
            assert stranger.get(url).status_code in (404, 405), url
            assert route.name == "table" or client.post(url).status_code in (200, 302), url
    assert "Lab" not in stranger.get("/").text


def test_there_is_no_default_password():
    assert not first_account().has_usable_password()


def test_a_link_works_once_and_is_stored_hashed(owner):
    link = sign_in_path(owner)
    assert SignInLink.objects.get().digest not in link
    assert "New project" in Client().get(link, follow=True).text
    assert "has been used or has expired" in Client().get(link, follow=True).text


def test_a_link_expires(owner):
    link = sign_in_path(owner)
    SignInLink.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert "has been used or has expired" in Client().get(link, follow=True).text


def test_a_link_lets_one_set_a_password_which_is_then_needed_to_change_it(owner):
    browser = Client()
    browser.get(sign_in_path(owner))
    for password in ("tea with lemon", "coffee with milk"):
        browser.post(reverse("account"), {"new_password1": password, "new_password2": password})
    assert Client().login(username="owner", password="tea with lemon")


def test_pages_allow_no_other_site(client):
    assert client.get("/")["Content-Security-Policy"].startswith("default-src 'self';")
