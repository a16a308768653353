"""A corpus as the arrays that a caller would pass to `CRF.fit`."""

from lmde_core.annotations.folder import open_corpus
from lmde_core.features.encodings import Encoding
from lmde_core.features.experts import sources
from lmde_core.features.frames import FeatureSpace
from lmde_core.study.execution import run_step
from lmde_core.study.extraction import Extracted
from lmde_core.study.plan import make_plan
from lmde_core.study.spec import Spec
from lmde_core.study.workspace import Workspace


def expert_matrices(folder):
    """Each expert's matrices, with features on while their event lasts, and the labels."""
    with open_corpus(folder) as (corpus, store):
        unparsed = Spec(mapping=corpus.settings.mapping.model_copy(update={"language": ""}))
        steps = {key: p.step for key, p in make_plan(corpus, unparsed, "").steps.items()}
        workspace, labelled = Workspace.of(store), [*steps.values()][-1].data
        for key in labelled.extracts:
            run_step(key, steps[key], workspace)
        data = Extracted(labelled, workspace)
    experts = {}
    for expert in sources(corpus.settings.mapping.speaker):
        events = [session.get(expert) for session in data.sessions]
        space = FeatureSpace.learn(events, [Encoding()])
        if any(events):
            X = [space.frames(*pair) for pair in zip(events, data.lengths, strict=True)]
            experts[expert], y = data.training(X, range(len(X)))
    return experts, y
