"""A whole installation as one ZIP file: a manifest, each table as JSON lines, and the files.

Rows are restored into the schema that they were written under, and then migrated. So a backup opens
in every later version, on either database.
"""

import io
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

import lmde_core
from lmde_core.annotations.archive import member_chunks
from lmde_core.errors import InputError
from lmde_core.wording import counted
from webapp.common.storage import ProjectStorage
from webapp.operations.installation import announce
from webapp.operations.integrity import needed_files

FORMAT = 1
_MANIFEST = "lmde-backup.json"
_APPS = ("teams", "jobs", "datasets", "experiments")
_TRANSIENT = ("jobs.Worker", "jobs.Installation", "teams.SignInAttempt")
_FILE = re.compile(r"projects/(\d{1,18})/files/([0-9a-f]{64})")


def _models(apps: Apps) -> Iterator[type[Model]]:
    for model in apps.get_models(include_auto_created=True):
        if model._meta.app_label in _APPS and model._meta.label not in _TRANSIENT:
            yield model


def _schema(migrations: list[tuple[str, str]]) -> Apps:
    loader = MigrationExecutor(connection).loader
    if not set(migrations) <= set(loader.graph.nodes):
        raise InputError("the data is from a newer version of LMDE; upgrade first")
    return loader.project_state(migrations).apps


def _applied() -> list[tuple[str, str]]:
    return sorted(MigrationExecutor(connection).loader.applied_migrations)


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()


def write_backup(path: Path) -> None:
    """While the site runs. One that lacks files gets another name, and so replaces no whole one."""
    if not path.parent.is_dir():
        raise InputError(f"{path.parent}: no such folder")
    if path.exists() and not _is_backup(path):
        raise InputError(f"{path} exists and is not a backup; choose another name")
    missing = []
    # The folder is private, and so is the file: it holds recordings and password hashes.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, "backup")
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in sorted(_write_tables(archive)):
                try:
                    archive.write(file, file.relative_to(settings.MEDIA_ROOT))
                except FileNotFoundError:
                    missing.append(file)
        with draft.open("rb") as stream:
            os.fsync(stream.fileno())
        written = draft.replace(f"{path}.incomplete" if missing else path)
    if missing:
        lack = counted(len(missing), "stored file")
        raise InputError(f"{lack} could not be found (see “lmde check”); the rest is in {written}")


@transaction.atomic
def _write_tables(archive: zipfile.ZipFile) -> set[Path]:
    """As of one moment. Returns the files that the rows refer to."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    migrations = _applied()
    manifest = {"format": FORMAT, "version": lmde_core.__version__, "migrations": migrations}
    archive.writestr(_MANIFEST, json.dumps(manifest))
    for model in _models(_schema(migrations)):
        with archive.open(f"tables/{model._meta.label}.jsonl", "w", force_zip64=True) as stream:
            for row in model._base_manager.order_by("pk").values().iterator():
                stream.write(json.dumps(row, default=str).encode() + b"\n")
    return needed_files()


def restore_backup(path: Path) -> None:
    _require_unused()
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError("it is from a newer version of LMDE; upgrade first")
            migrations = [(app, name) for app, name in manifest["migrations"]]
            apps = _schema(migrations)
            _restore_files(archive)
            MigrationExecutor(connection).migrate([*dict(migrations).items()])
            _restore_tables(archive, apps)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise InputError(f"{path}: not an LMDE backup, or a damaged one") from None
    call_command("migrate", verbosity=0)
    announce()  # the step cache is not kept, so unfinished experiments are planned again
    if missing := sum(not file.exists() for file in needed_files()):
        raise InputError(f"{path} is restored, but lacks {counted(missing, 'stored file')}")


def _require_unused() -> None:
    """A site that was merely started has one account without a password, which may go."""
    if "teams_project" in connection.introspection.table_names():
        apps = _schema(_applied())
        users, projects = (apps.get_model("teams", name).objects for name in ("User", "Project"))
        if projects.exists() or users.exclude(password__startswith="!").exists():
            raise InputError("this installation is in use; restore into an empty one")


def _restore_files(archive: zipfile.ZipFile) -> None:
    for member in archive.infolist():
        if found := _FILE.fullmatch(member.filename):
            storage = ProjectStorage(int(found[1]))
            # One that was corrupt before the backup keeps its name, for `lmde check` to report.
            storage.keep(member_chunks(archive, member)).replace(storage.locate(found[2]))


@transaction.atomic
def _restore_tables(archive: zipfile.ZipFile, apps: Apps) -> None:
    models = list(_models(apps))
    apps.get_model("teams", "User").objects.all().delete()
    apps.get_model("jobs", "Installation").objects.all().delete()
    for model in models:
        for line in io.TextIOWrapper(archive.open(f"tables/{model._meta.label}.jsonl"), "ascii"):
            row: dict[str, Any] = json.loads(line)
            fields = model._meta.concrete_fields
            values = {field.attname: field.to_python(row[field.attname]) for field in fields}
            model(**values).save_base(raw=True, force_insert=True)  # raw keeps the creation times
    for statement in connection.ops.sequence_reset_sql(no_style(), models):
        connection.cursor().execute(statement)
