"""Ending access, and with it whatever would go on in a person's name."""

from typing import NamedTuple

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet

from lmde_core.errors import InputError
from lmde_core.wording import counted, listed, some
from webapp.experiments.models import ShareLink
from webapp.jobs import queue
from webapp.jobs.models import Run
from webapp.jobs.registry import kinds_taking_turns
from webapp.teams.models import Invitation, Membership, Project, Role, SignInLink, User


class Ended(NamedTuple):
    links: int = 0
    invitations: int = 0
    runs: int = 0

    def sentences(self) -> list[str]:
        counts = {
            "share link": self.links,
            "invitation": self.invitations,
            "unfinished run": self.runs,
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        return [f"That ended {listed(parts)}."] if parts else []


def _end_access(members: QuerySet[Membership], cause: str) -> Ended:
    """The one place where a person's share links, invitations and runs end."""
    runs = Run.objects.filter(project__members__in=members, user__in=members.values("user"))
    return Ended(
        links=ShareLink.unexpired().filter(maker__in=members).delete()[0],
        invitations=_end_invitations(members),
        runs=_cancel(runs, cause),
    )


def _end_invitations(members: QuerySet[Membership]) -> int:
    return Invitation.unexpired().filter(inviter__in=members).delete()[0]


def _cancel(runs: QuerySet[Run], cause: str) -> int:
    """Only those that take turns, such as experiments. An accepted upload is still read."""
    computing = runs.filter(state__in=Run.ACTIVE, jobs__kind__in=kinds_taking_turns())
    ids = list(computing.values_list("pk", flat=True))
    queue.cancel_all(Run.objects.filter(pk__in=ids))
    cancelled = Run.objects.filter(pk__in=ids, state=Run.State.CANCELLED)
    return cancelled.update(error=f"This run was cancelled because {cause}.")


@transaction.atomic
def change_role(member: Membership, role: Role | None) -> Ended:
    """No role removes the member. Raises `InputError` if that would leave no owner."""
    # Two owners must not both step down.
    project = Project.objects.select_for_update().get(pk=member.project_id)
    if role != Role.OWNER and list(project.active_owners()) == [member]:
        raise InputError("a project needs an owner, so make someone else one first")
    row, ended = project.members.filter(pk=member.pk), Ended()
    if role is None:
        ended = _end_access(row, f"{member.user} is no longer in the project")
        row.delete()
        return ended
    if role == Role.VIEWER:
        ended = _end_access(row, f"{member.user} became a viewer")
    elif role == Role.EDITOR:
        ended = Ended(invitations=_end_invitations(row))
    row.update(role=role)
    return ended


@transaction.atomic
def disable(user: User) -> list[str]:
    """Returns what to tell whoever did it. Memberships stay, in case it is enabled again."""
    staff = User.objects.select_for_update().filter(is_staff=True, is_active=True).order_by("pk")
    if list(staff) == [user]:
        raise InputError(
            f"{user} is the last account that runs this server; "
            "first name another with “lmde account NAME --staff”"
        )
    User.objects.filter(pk=user.pk).update(is_active=False)
    user.tokens.all().delete()
    SignInLink.objects.filter(user=user).delete()
    # Django only ignores an inactive user's sessions, so enabling would bring them back.
    for session in list(Session.objects.all()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
    ended = _end_access(user.memberships.all(), f"the account {user} was disabled")
    projects = Project.objects.filter(members__user=user)
    report = [f"Disabled {user}.", *ended.sentences(), *unattributed_links(projects)]
    if ownerless := [p.name for p in Project.without_owner().filter(members__user=user)]:
        report.append(f"No active owner is left in {some(ownerless)}: name one under People.")
    return report


def unattributed_links(projects: QuerySet[Project]) -> list[str]:
    """A warning of the links that may be a leaver's, and cannot be ended with their access."""
    links = ShareLink.unexpired().filter(maker=None, experiment__project__in=projects)
    if not links:
        return []
    return [
        f"Still working: {counted(len(links), 'share link')} whose maker was not recorded. "
        "An owner can revoke such links under “Team and settings”."
    ]


@transaction.atomic
def archive(project: Project) -> Ended:
    Project.objects.filter(pk=project.pk).update(archived=True)
    return Ended(runs=_cancel(project.runs.all(), "the project was archived"))
