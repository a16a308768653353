import os
import subprocess
import sys

from lmde_core.checksums import is_intact

PROGRAM = """
from pathlib import Path
from numba.core.caching import IndexDataCacheFile
from lmde_core.optimise.compiled import kernel

def answer():
    return 42

def call():
    answer.__qualname__ = "answer"
    compiled = kernel(answer)
    assert compiled() == 42
    print("cached" if compiled.stats.cache_hits else "compiled")

assert IndexDataCacheFile._load_data.__module__ == "numba.core.caching"  # others' is untouched
call(), call()
for path in list(Path(__file__).parent.rglob("*.nb?")):
    for harm in (lambda data: data[:50], lambda data: data[:200] + b"broken" + data[206:]):
        path.write_bytes(harm(path.read_bytes()))
        call(), call()
"""


def test_damaged_machine_code_is_compiled_again(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kept")}
    printed = subprocess.check_output([sys.executable, tmp_path / "program.py"], env=environment)
    assert printed.split() == [b"compiled", b"cached"] * 5
    assert [is_intact(path) for path in tmp_path.rglob("*.nb?")] == [True, True]
