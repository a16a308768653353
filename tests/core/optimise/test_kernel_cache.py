import os
import shutil
import subprocess
import sys

from tests.support import ROOT

KERNEL = """
from core.optimise.compiled import kernel
from core.chain.lanes import WIDTH

@kernel
def width():
    return WIDTH
"""
PROGRAM = "from core.chain.kernel import width; print(width(), len(width.stats.cache_hits))"


def test_a_kept_cache_is_used_until_any_file_of_the_kernels_changes(tmp_path):
    (package := tmp_path / "core/chain").mkdir(parents=True)
    (tmp_path / "core/optimise").mkdir()
    shutil.copy(ROOT / "lmde_core/optimise/compiled.py", tmp_path / "core/optimise")
    (package / "kernel.py").write_text(KERNEL)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kept")}
    environment["PYTHONPATH"] = os.pathsep.join(map(str, [tmp_path, ROOT]))

    def run(width):
        (package / "lanes.py").write_text(f"WIDTH = {width}\n")
        command = [sys.executable, "-B", "-c", PROGRAM]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [run(8), run(8), run(4)] == [["8", "0"], ["8", "1"], ["4", "0"]]
