"""Which code is running."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
# A test holds this to the imports that import-linter finds.
_IMPORT = re.compile(r"^ *from (lmde_core[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_version(*packages: str) -> str:
    """Changes with any line of the core, or of the named packages beside it."""
    return _digest(path for name in ("lmde_core", *packages) for path in _sources(name))


@cache
def code_used_by(module: str) -> str:
    """Changes with any line of a module, or of what it imports from the core, directly or not."""
    return _digest(files_used_by(module))


def files_used_by(module: str) -> set[Path]:
    found, waiting = set[Path](), _sources(module)
    while waiting:
        path = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += _imported_by(path)
    return found


def _sources(name: str) -> list[Path]:
    """A module's file, or all of a package's."""
    path = _ROOT.joinpath(*name.split("."))
    return list(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


@cache
def _imported_by(source: Path) -> list[Path]:
    """Imports inside functions count too."""
    found = []
    for origin, names in _IMPORT.findall(source.read_text("utf-8")):
        folder = _ROOT.joinpath(*origin.split("."))
        if not folder.is_dir():
            found.append(folder.with_suffix(".py"))
            continue
        for name in re.findall(r"\w+", names):
            if (folder / f"{name}.py").is_file():
                found.append(folder / f"{name}.py")
            elif origin != "lmde_core":
                # The package itself defines it, and may load any of its files by itself.
                found += _sources(origin)
    return found


def _digest(sources: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
