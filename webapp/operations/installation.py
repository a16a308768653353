"""Keeps the site and its workers on one version of the code."""

from django.db import transaction
from django.db.models import QuerySet

import lmde_core
from lmde_core.errors import InputError
from lmde_core.version import code_version
from webapp.experiments.launch import run_again
from webapp.jobs import queue
from webapp.jobs.models import Installation, Run


def own_version() -> str:
    return f"{lmde_core.__version__}+{code_version('webapp', 'workers')[:12]}"


@transaction.atomic
def announce() -> None:
    """The site's code is the installation's. Steps that other code planned are planned again."""
    if not Installation.objects.filter(version=own_version()).exists():
        Installation.objects.update_or_create(pk=1, defaults={"version": own_version()})
        plan_again(Run.objects.filter(state__in=Run.ACTIVE))


def plan_again(runs: QuerySet[Run]) -> None:
    queue.cancel_all(runs.exclude(purpose=""))  # a page that still wants its steps asks again
    run_again(runs.filter(experiment__isnull=False))


def check_version() -> None:
    site = Installation.objects.values_list("version", flat=True).first()
    if site not in (None, own_version()):
        raise InputError(
            f"this worker runs LMDE {own_version()}, but the site runs {site}; "
            "install the same version"
        )
