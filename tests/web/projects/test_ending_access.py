from argparse import Namespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from lmde_cli import accounts as command
from lmde_core.errors import InputError
from tests.support import QUICK
from tests.web.conftest import predict, signed_in
from webapp.experiments.launch import launch
from webapp.experiments.models import ShareLink
from webapp.jobs.models import Run
from webapp.teams.accounts import first_account, named_account, sign_in_path
from webapp.teams.models import ApiToken, Project, Role


def states(user):
    return list(Run.objects.filter(user=user).order_by("pk").values_list("state", flat=True))


def test_links_invitations_and_runs_end_with_their_makers_access(client, owner, trained, broker):
    project, dataset = trained.project, trained.dataset
    share, member = reverse("share", args=[trained.pk]), reverse("member", args=[project.pk])
    kept = client.post(share, {"days": 7}).context["secret"]
    unattributed = reverse("shared", args=[ShareLink.issue(experiment=trained)])
    ways = {
        "removed": (member, {"remove": ""}),
        "demoted": (member, {"role": Role.VIEWER.value}),
        "disabled": (reverse("people"), {"disable": ""}),
        "leaver": (member, {"leave": ""}),
    }
    for name, (url, button) in ways.items():
        user = named_account(name)
        project.members.create(user=user, role=Role.OWNER)
        theirs = signed_in(user)
        link = theirs.post(share, {"days": 365}).context["secret"]
        invite = theirs.post(reverse("invitations", args=[project.pk]), {"role": 1})
        experiment = launch(dataset, user, QUICK)
        predict(theirs, trained)
        file = SimpleUploadedFile("a.csv", b"start,end,label\n1,2,x")
        theirs.post(reverse("new-dataset", args=[project.pk]), {"files": file})
        listed = client.get(reverse("team", args=[project.pk]))
        makers = [link.maker and link.maker.user for link in listed.context["links"]]
        assert (makers, "not recorded</span>" in listed.text) == ([owner, None, user], True)

        actor = theirs if name == "leaver" else client
        page = actor.post(url, button | {"user": user.pk}, follow=True).text
        assert "That ended 1 share link, 1 invitation and 2 unfinished runs." in page
        assert ("1 share link whose maker was not recorded" in page) == (name != "leaver")
        assert Client().get(link).status_code == 404
        assert Client().get(invite.context["secret"]).status_code == 404
        assert "was cancelled because" in client.get(experiment.get_absolute_url()).text
        broker.drain()
        assert states(user) == ["cancelled", "cancelled", "finished"]
    assert [Client().get(link).status_code for link in (kept, unattributed)] == [200, 200]
    revoke = {"revoke": ShareLink.objects.get(maker=None).pk}
    client.post(reverse("revoke-link", args=[project.pk]), revoke)
    assert Client().get(unattributed).status_code == 404

    client.post(reverse("act", args=[project.pk]), {"action": "retry", "e": experiment.pk})
    run = Run.objects.get(experiment=experiment)
    assert (run.user, run.state, run.error) == (owner, "queued", "")


def test_removal_from_one_project_leaves_the_others_and_other_peoples_runs(client, owner, dataset):
    ann = named_account("ann")
    dataset.project.members.create(user=ann, role=Role.EDITOR)
    other = Project.start(owner, "Other")
    other.members.create(user=ann, role=Role.EDITOR)
    hers, his = (launch(dataset, user, QUICK) for user in (ann, owner))
    client.post(reverse("member", args=[other.pk]), {"user": ann.pk, "remove": ""})
    assert states(ann) == ["queued"]
    client.post(reverse("member", args=[dataset.project_id]), {"user": ann.pk, "remove": ""})
    assert [Run.objects.get(experiment=e).state for e in (hers, his)] == ["cancelled", "queued"]


def test_enabling_an_account_brings_back_its_password_and_nothing_else(client):
    ann = named_account("ann")
    ann.set_password("right")
    ann.save()
    idle, link = signed_in(ann), sign_in_path(ann)
    script = Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=ann)}"})
    client.post(reverse("people"), {"user": ann.pk, "disable": ""})
    assert not Client().login(username="ann", password="right")
    assert "is disabled" in client.post(reverse("people"), {"user": ann.pk}, follow=True).text
    client.post(reverse("people"), {"user": ann.pk, "enable": ""})
    assert Client().login(username="ann", password="right")
    assert (idle.get("/").status_code, script.get("/api/projects").status_code) == (302, 401)
    assert "has been used or has expired" in Client().get(link, follow=True).text


def test_staff_name_an_owner_only_where_none_is_active(client, owner):
    ann, bo, cy = map(named_account, ["ann", "bo", "cy"])
    project = Project.start(ann, "Hers")
    for user in (bo, cy):
        project.members.create(user=user, role=Role.VIEWER)
    people, appoint = reverse("people"), {"user": bo.pk, "project": project.pk}
    assert "has an owner" in client.post(people, appoint, follow=True).text
    page = client.post(people, {"user": ann.pk, "disable": ""}, follow=True).text
    assert "No active owner is left in Hers" in page
    member = reverse("member", args=[project.pk])
    assert "cy is no longer in" in signed_in(cy).post(member, {"leave": ""}, follow=True).text
    client.post(people, appoint)
    assert [member.user for member in project.active_owners()] == [bo]
    assert "needs an owner" in signed_in(bo).post(member, {"leave": ""}, follow=True).text


def test_the_command_keeps_one_account_that_runs_the_server(owner, monkeypatch, capsys):
    monkeypatch.setattr(command, "set_up", lambda: None)

    def account(name, flag=""):
        flags = {each: each == flag for each in ("disable", "enable", "staff")}
        command.account(Namespace(name=name, port=8000, **flags))
        return capsys.readouterr().out

    with pytest.raises(InputError, match="last account that runs"):
        account("owner", "disable")
    with pytest.raises(InputError, match="no account named ann"):
        account("ann", "disable")
    account("bo")
    account("ann")
    account("ann", "staff")
    assert account("Owner", "disable") == "Disabled owner.\n"
    assert first_account().username == "ann"  # whom `lmde up` prints a link for
    with pytest.raises(InputError, match="is disabled"):
        account("owner")
    account("owner", "enable")
    assert "New project" in Client().get(account("owner").strip(), follow=True).text
