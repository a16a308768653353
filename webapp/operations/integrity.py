"""Compares the stored files with what the database says they should be."""

import hashlib
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from django.conf import settings

from webapp.common.storage import ProjectStorage
from webapp.jobs.models import Job, Run
from webapp.jobs.registry import quick_kinds
from webapp.operations.housekeeping import files_in_use
from webapp.teams.models import Project

_SETTLED_SECONDS = 3600  # a younger file may be about to get its row


class Finding(NamedTuple):
    kind: Literal["missing", "corrupt", "orphaned"]
    path: Path


def needed_files() -> set[Path]:
    projects = Project.objects.values_list("pk", flat=True)
    return {ProjectStorage(pk).locate(digest) for pk in projects for digest in files_in_use(pk)}


def findings() -> Iterator[Finding]:
    needed = needed_files()
    for path in sorted(needed):
        try:
            with path.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() != path.name:
                    yield Finding("corrupt", path)
        except FileNotFoundError:
            yield Finding("missing", path)
    roots = {ProjectStorage(pk).root for pk in Project.objects.values_list("pk", flat=True)}
    for root in sorted((settings.MEDIA_ROOT / "projects").glob("*")):
        found = {root}
        if root in roots:
            patterns = ("files/*", ".partial-*", "cache/.partial-*")
            found = {path for pattern in patterns for path in root.glob(pattern)}
        yield from (Finding("orphaned", path) for path in sorted(found - needed))


def removable(found: Sequence[Finding]) -> set[Path]:
    """The orphans that nothing can come to refer to.

    With the wrong database every file looks orphaned. So there are none while a file is missing,
    and none in a project that this database knows no file of.
    """
    importing = Job.objects.filter(kind__in=quick_kinds(), run__state__in=Run.ACTIVE)
    if importing.exists() or any(finding.kind == "missing" for finding in found):
        return set()
    known = {path.parent.parent for path in needed_files()}
    orphans = [path for kind, path in found if kind == "orphaned"]
    in_known_projects = [path for path in orphans if not known.isdisjoint(path.parents)]
    settled_before = time.time() - _SETTLED_SECONDS
    return {path for path in in_known_projects if path.stat().st_mtime < settled_before}


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
