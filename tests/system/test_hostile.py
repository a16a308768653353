"""Input that is out to exhaust or escape is refused in one line, under a memory cap."""

import io
import resource
import subprocess
import zipfile

import numpy as np
import pytest

from tests.support import FORMATS, ROOT
from tests.system.processes import LMDE

MODEL = ROOT / "tests/data/releases/0.1.0/default.lmde"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def model_with(name, data):
    with zipfile.ZipFile(MODEL) as model:
        return zipped({each: model.read(each) for each in model.namelist()} | {name: data})


def array(shape, claimed=None):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": claimed or shape}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue() + np.zeros(shape).tobytes()


CASES = {
    "bomb.zip": (lambda: zipped({"a.csv": bytes(200_000_000)}), "times its size"),
    "laughs.eaf": (
        lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e10;</a>'.encode(),
        "entit",
    ),
    "outside.trs": (
        lambda: b'<!DOCTYPE a [<!ENTITY e SYSTEM "private.txt">]><Trans>&e;</Trans>',
        "entit",
    ),
    "ages.csv": (lambda: b"start,end,label\n0.5,1e15,nod\n", "hours"),
    "ages.ctm": (lambda: b"a 1 0 9e99 word\n", "hours"),
    "deep.json": (lambda: b"[" * 200_000, "deep.json"),
    "cut.lmde": (lambda: MODEL.read_bytes()[:5000], "damaged"),
    "shape.lmde": (lambda: model_with("0/weights.npy", array((3, 2))), "damaged"),
    "huge.lmde": (lambda: model_with("0/weights.npy", array((1,), (10**12,))), "damaged"),
    "million.spec": (lambda: b'{"variances": [%s1]}' % (b"1, " * 10**6), "variances"),
}


def capped(folder, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1024**3, 1024**3))

    options = {"capture_output": True, "text": True, "timeout": 60}
    return subprocess.run([*LMDE, *arguments], cwd=folder, preexec_fn=cap, **options)


@pytest.mark.parametrize("name", CASES)
def test_a_clear_refusal(tmp_path, name):
    content, cause = CASES[name]
    (path := tmp_path / name).write_bytes(content())
    arguments = {
        ".zip": ["run", name, "--out", "o"],
        ".lmde": ["predict", name, FORMATS, "--out", "o"],
        ".spec": ["run", FORMATS, "--spec", name, "--out", "o"],
    }
    result = capped(tmp_path, *arguments.get(path.suffix, ["inspect", name]))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr[-500:]
    assert cause in result.stderr


def test_a_zips_names_never_become_paths(tmp_path):
    (inner := tmp_path / "a/b").mkdir(parents=True)
    with zipfile.ZipFile(MODEL.with_name("corpus.zip")) as corpus:
        members = {f"x/../../../{name}": corpus.read(name) for name in corpus.namelist()}
    (inner / "c.zip").write_bytes(zipped(members | {f"{tmp_path}/escaped.txt": "x"}))
    subprocess.run([*LMDE, "predict", MODEL, "c.zip", "--out", "o", "--skip-bad-files"], cwd=inner)
    written = {path.parent for path in tmp_path.rglob("*") if path.is_file()}
    assert written - {inner / "o"} == {inner}
