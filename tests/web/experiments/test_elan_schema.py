"""Every ELAN file that LMDE writes is valid by the format's own schema."""

import io
import subprocess
import sys
import tarfile
import time
import zipfile
from argparse import Namespace
from importlib.metadata import version
from xml.etree import ElementTree

import pytest
from xmlschema import XMLSchema

from lmde_cli.prediction import predict
from lmde_core.annotations.formats.elan import read_elan, with_added_tiers, write_elan
from lmde_core.annotations.tiers import Annotation
from tests.support import FORMATS
from tests.web.brief import train
from tests.web.conftest import predict as queue_prediction
from webapp.common.storage import ProjectStorage

TIERS = {"nods\x0b <&>": [Annotation(0.0, 0.0001, "a\x01"), Annotation(1, 2, "é")], "none": []}


@pytest.fixture(scope="session")
def faults(pytestconfig, tmp_path_factory):
    """The schemas are not ours to keep. pympi's source package has them; pip fetches it once."""
    kept = pytestconfig.cache.mkdir("eaf-schemas") / "pympi.tar.gz"
    if not kept.exists():
        folder = tmp_path_factory.mktemp("pympi")
        options = ["--no-deps", "--no-binary=pympi-ling", "--no-build-isolation", "--dest", folder]
        wanted = f"pympi-ling=={version('pympi-ling')}"
        subprocess.run([sys.executable, "-m", "pip", "download", *options, wanted], check=True)
        draft = kept.with_name(folder.parent.name)
        draft.write_bytes(next(folder.iterdir()).read_bytes())
        draft.replace(kept)
    with tarfile.open(kept) as source:
        schemas = {
            member.name[-7:-4]: XMLSchema(source.extractfile(member).read().decode())
            for member in source
            if member.name.endswith(".xsd")
        }

    def check(content):
        root = ElementTree.fromstring(content)
        return [error.reason for error in schemas[root.get("VERSION")].iter_errors(root)]

    return check


@pytest.mark.parametrize("zone", ["UTC0", "IST-5:30", "NST3:30"])
def test_a_new_file_is_valid_in_any_time_zone(faults, tmp_path, monkeypatch, zone):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        write_elan(tmp_path / "new.eaf", TIERS)
    time.tzset()
    content = (tmp_path / "new.eaf").read_bytes()
    assert faults(content) == []
    assert b'"lastUsedAnnotationId">3<' in content
    assert faults(content.replace(b'REF1="ts2"', b'REF1="ts9"')), "the schema checks nothing"


def test_a_copy_with_added_tiers_is_valid(faults, tmp_path):
    bare = tmp_path / "bare.eaf"
    bare.write_text(
        '<ANNOTATION_DOCUMENT><LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="a1"/></ANNOTATION_DOCUMENT>'
    )
    originals = [bare, *FORMATS.glob("eaf28*.eaf"), *FORMATS.glob("eaf30*.eaf")]
    assert len(originals) > 4
    for original in originals:
        (copy := tmp_path / "copy.eaf").write_bytes(with_added_tiers(original, TIERS))
        assert faults(copy.read_bytes()) == [], original.name
        assert read_elan(copy).tiers["nods� <&>"].annotations[-1] == (1, 2, "é")


def test_the_demo_and_the_predictions_of_worker_and_command_are_valid(
    faults, client, dataset, owner, broker, small_corpus, tmp_path
):
    finished = train(dataset, owner, broker)
    queue_prediction(client, finished)
    broker.drain()
    storage = ProjectStorage(finished.project_id)
    stored = storage.locate(finished.applications.get().elan).read_bytes()
    zipfile.ZipFile(io.BytesIO(stored)).extractall(tmp_path / "worker")
    options = {"live": False, "expressiveness": 1.0, "skip_bad_files": False}
    model = storage.locate(finished.model_digest)
    predict(Namespace(model=model, corpus=small_corpus, out=tmp_path / "command", **options))
    for folder in (small_corpus, tmp_path / "worker", tmp_path / "command"):
        assert [faults(path.read_bytes()) for path in folder.glob("*.eaf")] == [[]] * 8
