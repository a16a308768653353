"""A step's key follows the code that the step uses, and no other."""

import importlib
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

from lmde_core.pipeline.step import parse_step
from lmde_core.study import steps
from lmde_core.version import files_used_by
from tests.support import ROOT

KEYS = """
from lmde_core.study.steps.compile import Compile
from lmde_core.study.steps.check_leaks import CheckLeaks
print(Compile().key, CheckLeaks(extracts=()).key)
"""


def test_the_files_in_a_key_are_those_that_the_step_imports():
    graph = grimp.build_graph("lmde_core", cache_dir=None)
    packages = {module for module in graph.modules if graph.find_children(module)}
    for imported in graph.find_modules_directly_imported_by("lmde_core"):  # for type checkers
        graph.remove_import(importer="lmde_core", imported=imported)
    for module in pkgutil.iter_modules(steps.__path__, f"{steps.__name__}."):
        names = {module.name, *graph.find_upstream_modules(module.name)}
        expected = {Path(importlib.import_module(name).__file__) for name in names - packages}
        assert files_used_by(module.name) >= expected
        assert not any("report" in path.parts[-2:] for path in files_used_by(module.name))


def test_an_edit_changes_only_the_keys_of_steps_that_use_it(tmp_path):
    core = tmp_path / "lmde_core"
    shutil.copytree(ROOT / "lmde_core", core, ignore=shutil.ignore_patterns("__pycache__"))

    def keys_after_editing(name):
        with (core / name).open("a") as source:
            source.write("# edited\n")
        program = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n{KEYS}"
        return subprocess.check_output([sys.executable, "-c", program], text=True).split()

    first = keys_after_editing("demo/dyad.py")
    assert keys_after_editing("report/figures.py") == first
    compiling, checking = keys_after_editing("chain/recursions.py")
    assert (compiling != first[0], checking == first[1]) == (True, True)


@pytest.mark.parametrize("text", ["json JSONDecoder {}", "lmde_core.record Record {}"])
def test_only_steps_are_read_back(text):
    with pytest.raises(ValueError, match="is no step"):
        parse_step(text)
