"""A corpus as the arrays that a caller would pass to `CRF.fit`."""

from lmde_core.corpus.folder import open_corpus
from lmde_core.features.encodings import Encoding
from lmde_core.features.experts import sources
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import FeatureSpace
from lmde_core.pipeline.execution import run_step
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.spec import Spec
from lmde_core.study.training.labelled import LabelledSessions

LASTING = (Encoding(),)


def expert_matrices(folder, encodings=LASTING, expanded=True):
    """Each expert's matrices, and the labels. Not `expanded`, they stay as the product has them."""
    with open_corpus(folder) as (corpus, store):
        mapping = corpus.settings.mapping.model_copy(update={"language": ""})
        unparsed = Spec(mapping=mapping, cues={"phrasing": False})
        steps = {key: p.step for key, p in make_plan(corpus, unparsed, "").steps.items()}
        labelling = [*steps.values()][-1].labelling
        for key in labelling.extracts:
            run_step(key, steps[key], store)
        data = LabelledSessions(labelling, store)
        sessions = data.events
    experts = {}
    for name in sources(corpus.settings.mapping.speaker):
        if any(name in session for session in sessions):
            design = ExpertDesign(name=name, takes=(f"{name}/*",), encodings=encodings)
            X = FeatureSpace.learn([design], sessions).frames(sessions, data.lengths)
            experts[name] = X.as_list() if expanded else X
    return experts, [data.labels(index) for index in range(len(data.lengths))]
