import zipfile

import numpy as np
import pytest

from lmde_core.corpus.folder import open_corpus
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.local import run_plan
from lmde_core.pipeline.workspace import LostOutput, Workspace
from lmde_core.study.planning.preparation import description_plan


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :]


DAMAGES = [
    lambda data: b"",
    lambda data: data[: len(data) // 2],
    lambda data: flipped(data, len(data) // 2),
    lambda data: flipped(data, len(data) - 40),
    lambda data: bytes(len(data)),
]


def damage(paths):
    for number, path in enumerate(sorted(paths)):
        path.write_bytes(DAMAGES[number % len(DAMAGES)](path.read_bytes()))


def test_a_change_to_any_byte_of_an_output_is_noticed(tmp_path):
    workspace = Workspace(None, tmp_path)
    Bundle({"n": 1}, {"a": np.arange(3.0)}).save(path := workspace.path("key"))
    whole = path.read_bytes()
    assert workspace.load("key").arrays["a"].tolist() == [0, 1, 2]
    assert zipfile.ZipFile(path).comment == whole[-8:]
    for place in range(len(whole)):
        path.write_bytes(flipped(whole, place))
        assert not workspace.refresh("key")
        with pytest.raises(LostOutput):
            workspace.load("key", "facts")


@pytest.mark.parametrize("harm", DAMAGES)
def test_a_damaged_copy_of_a_file_is_parsed_again(small_corpus, harm):
    with open_corpus(small_corpus) as (corpus, store):
        sources = [stream.source() for stream in corpus.sessions[0].streams]

        def read():
            documents = [store.document(source) for source in sources]
            return [(d.tiers, [s.values.tobytes() for s in d.series.values()]) for d in documents]

        expected = read()
        for copy in store.cache.iterdir():
            copy.write_bytes(harm(copy.read_bytes()))
        assert read() == expected


def test_outputs_damaged_during_a_local_run_are_computed_again(small_corpus, tmp_path):
    with open_corpus(small_corpus) as (corpus, store):
        plan, finished = description_plan(corpus, corpus.settings.mapping), []

        def after_step(planned):
            finished.append(planned)
            if len(finished) == len(plan.steps) - 1:
                damage(store.cache.glob("[!.]*"))

        description = run_plan(plan, store, 1, after_step)
        workspace = Workspace(store.locate, tmp_path)
        for key, planned in plan.steps.items():
            run_step(key, planned.step, workspace)
    assert description.facts == workspace.load(key).facts
    assert len(finished) == len(plan.steps)
