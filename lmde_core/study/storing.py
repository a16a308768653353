"""Models and candidates as bundles."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from lmde_core.evaluation.peaks import Candidates
from lmde_core.features.encodings import Encoding
from lmde_core.features.frames import FeatureSpace
from lmde_core.models.crf import CRF, LDCRF
from lmde_core.models.lmde import Expert
from lmde_core.study.bundle import Bundle
from lmde_core.study.results import Choice

Chain = TypeVar("Chain", bound=LDCRF)


def chain_bundle(model: LDCRF) -> Bundle:
    return Bundle(
        {"hidden_states": model.hidden_states, "variance": model.variance},
        {"classes": model.classes_, "weights": model.weights_, "transitions": model.transitions_},
    )


def restore_chain(model: Chain, bundle: Bundle) -> Chain:
    model.hidden_states, model.variance = bundle.facts["hidden_states"], bundle.facts["variance"]
    model.classes_ = bundle.arrays["classes"]
    model.weights_ = np.ascontiguousarray(bundle.arrays["weights"], float)
    model.transitions_ = np.ascontiguousarray(bundle.arrays["transitions"], float)
    # Kernels do not check bounds, so a damaged file must not reach them.
    states = len(model.classes_) * model.hidden_states
    shapes = (model.weights_.shape[1:], model.transitions_.shape)
    if shapes != ((states,), (states, states)) or not np.isfinite(model.parameters().flat()).all():
        raise ValueError("the weights do not fit the number of states")
    return model


def expert_bundle(space: FeatureSpace, expert: Expert) -> Bundle:
    bundle = chain_bundle(expert.crf)
    bundle.facts["cues"] = space.cues
    bundle.facts["encodings"] = [encoding.model_dump() for encoding in space.encodings]
    bundle.arrays["base_rates"] = expert.base_rates
    return bundle


def restore_expert(bundle: Bundle) -> tuple[FeatureSpace, Expert]:
    encodings = [Encoding(**values) for values in bundle.facts["encodings"]]
    space = FeatureSpace(bundle.facts["cues"], encodings)
    expert = Expert(restore_chain(CRF(), bundle), bundle.arrays["base_rates"])
    if len(expert.crf.weights_) != len(space.cues) * len(encodings):
        raise ValueError("the weights do not fit the features")
    return space, expert


def candidates_bundle(sessions: Sequence[Candidates]) -> Bundle:
    bundle = Bundle({"sessions": [(s.backchannels, s.duration) for s in sessions]})
    bundle.put_list("heights", [session.heights for session in sessions])
    bundle.put_list("hits", [session.hits for session in sessions])
    return bundle


def restore_candidates(bundle: Bundle) -> list[Candidates]:
    columns = (bundle.get_list("heights"), bundle.get_list("hits"), bundle.facts["sessions"])
    return [Candidates(heights, hits, *rest) for heights, hits, rest in zip(*columns, strict=True)]


def outcome(choice: Choice, model: Bundle, tested: list[Candidates]) -> Bundle:
    """One model on one fold: what validation chose, the fitted model, and its test candidates."""
    bundle = Bundle({"choice": choice.model_dump()})
    bundle.put_bundle("model", model)
    bundle.put_bundle("tested", candidates_bundle(tested))
    return bundle
