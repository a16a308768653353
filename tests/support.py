from pathlib import Path

import pytest

from lmde_core.corpus.directions import usable_directions
from lmde_core.corpus.folder import open_corpus
from lmde_core.features.recording import Loader
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.parsers import installed_version
from lmde_core.pipeline.execution import run_step
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.recipes import changed
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec

ROOT = Path(__file__).parent.parent
FORMATS = ROOT / "tests/data/formats"
# Other people's files, which may lie beside the checkout.
PUBLIC = ROOT.parent / "shared/formats/public"
CORPORA = ROOT.parent / "shared/corpora"

QUICK = Spec(
    folds=2,
    inner_folds=2,
    variances=(0.01, 1.0),
    fusion_variances=(1.0,),
    hidden_states=(2,),
    smoothing=(0.3,),
    restarts=1,
    ranking_steps=8,
)
QUICK_SETTINGS = QUICK.model_dump(mode="json", exclude_defaults=True)  # as the API takes them


def corpus_at(path):
    with open_corpus(path) as (corpus, _):
        return corpus


def recordings_at(path, live=False):
    """Each direction of a corpus, by name, under its own mapping. Live sound needs a folder."""
    with open_corpus(path) as (corpus, store):
        loader = Loader(store, None) if live else Loader.direct(store, CueSettings())
        directions = usable_directions(corpus, corpus.settings.mapping, [])
        return {direction.name: loader.recording(direction) for direction in directions}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def needs_parser():
    if not installed_version("en"):
        pytest.skip("spaCy's English model is not installed")


class Study:
    """A plan, run in this process, with every step's output."""

    def __init__(self, folder, spec=QUICK, **settings):
        spec = changed(spec, settings)
        with open_corpus(folder) as (corpus, store):
            self.plan = make_plan(corpus, spec, "test")
            workspace = store
            self.outputs = []
            for key, planned in self.plan.steps.items():
                run_step(key, planned.step, workspace)
                self.outputs.append((planned.step, workspace.load(key)))
        self.collected = self.outputs[-1][1]
        self.results = Results.of_bundle(self.collected)
