"""`lmde backup`, `lmde restore` and `lmde check`."""

from argparse import Namespace
from collections import Counter

from lmde_cli.server import require_current_schema, set_up
from lmde_core.errors import InputError


def backup(arguments: Namespace) -> None:
    set_up(migrate=False)
    require_current_schema()
    from webapp.operations.backup import write_backup

    write_backup(arguments.file)
    print(f"Wrote {arguments.file}")


def restore(arguments: Namespace) -> None:
    set_up(migrate=False)
    from webapp.operations.backup import restore_backup

    restore_backup(arguments.file)
    print(f"Restored {arguments.file}")


def check(arguments: Namespace) -> None:
    """Orphans only take space, so they alone do not fail it."""
    set_up(migrate=False)
    require_current_schema()
    from webapp.operations.integrity import findings, removable, remove

    found = list(findings())
    counts = Counter[str]()
    doomed = removable(found) if arguments.clean else set()
    for kind, path in found:
        if path in doomed:
            remove(path)
            print(f"removed: {path}")
        else:
            print(f"{kind}: {path}")
            counts[kind] += 1
    summary = ", ".join(f"{counts[kind]} {kind}" for kind in ("missing", "corrupt", "orphaned"))
    if counts["missing"] or counts["corrupt"]:
        raise InputError(f"stored files: {summary}")
    print(f"Stored files: {summary}")
