"""The models that an experiment can compare, in the order in which they are shown."""

from typing import Literal

from lmde_core.features.experts import EXPERTS

ModelName = Literal[
    "lmde",
    "lmde-live",
    "experts",
    "logistic",
    "boosted",
    "mixture",
    "early-crf",
    "early-ldcrf",
    "hmm",
    "lmde-sparse",
    "lmde-greedy",
    "joint",
    "individual",
    "unimodal",
    "ward",
    "pause-random",
    "ward-random",
    "chance",
]
RuleName = Literal["ward", "pause-random", "ward-random", "chance"]
RULES: tuple[RuleName, ...] = ("ward", "pause-random", "ward-random", "chance")
LIVE = "lmde-live"
NEVER_MAIN = (*RULES, LIVE, "boosted")  # these cannot be the model file's offline model
OFFLINE_FUSIONS = ("lmde", "mixture", "lmde-sparse", "lmde-greedy")
WITH_FUSION = (*OFFLINE_FUSIONS, LIVE)
WITH_HIDDEN_STATES = ("lmde", LIVE, "lmde-sparse", "lmde-greedy", "early-ldcrf", "hmm")
SEARCHED = ("joint", "individual", "unimodal")
ALWAYS_SEQUENCES = ("early-crf", "early-ldcrf", "hmm", *SEARCHED)

# Each one's title in results, and what the form says about it.
MODELS: dict[ModelName, tuple[str, str]] = {
    "lmde": ("LMDE", "LMDE"),
    "lmde-live": ("Live LMDE", "LMDE from past input only"),
    "experts": ("Experts", "Each expert alone"),
    "logistic": ("Logistic regression", "Logistic regression on all features"),
    "boosted": ("Boosted trees", "Boosted trees on all features"),
    "mixture": ("Mixture of experts", "Mixture of experts without hidden states"),
    "early-crf": ("Early CRF", "Early-fusion CRF"),
    "early-ldcrf": ("Early LDCRF", "Early-fusion LDCRF"),
    "hmm": ("HMM", "HMM"),
    "lmde-sparse": ("LMDE{k}", "LMDE on sparsely ranked features"),
    "lmde-greedy": ("Greedy{k}", "LMDE on greedily chosen features"),
    "joint": ("Joint selection", "CRF with joint selection"),
    "individual": ("Individual selection", "CRF with individual selection"),
    "unimodal": ("Without visual cues", "CRF with individual selection, less visual cues"),
    "ward": ("Ward’s rule", "Ward and Tsukahara’s rule"),
    "pause-random": ("Pause-random", "Random at pauses"),
    "ward-random": ("Speech-random", "Random during speech"),
    "chance": ("Chance", "Chance"),
}
_TITLES = {name: expert.title for name, expert in EXPERTS.items()}
_TITLES |= {name: title for name, (title, _) in MODELS.items()}


def title_of(model: str, top_k: int = 5) -> str:
    """An expert's name with `-sparse` is that expert on its top features."""
    if model not in _TITLES and model.endswith("-sparse"):
        return f"{title_of(model.removesuffix('-sparse'))}{top_k}"
    return _TITLES[model].format(k=top_k) if model in _TITLES else model


def title_in_results(model: str, top_k: int, training: str) -> str:
    """The mixture is the paper's CRF mixture only where it is made of chains."""
    if model == "mixture" and training == "sequences":
        return "CRF mixture"
    return title_of(model, top_k)


def is_frame_wise(model: str, training: str) -> bool:
    """Of a trained model. The others are chains, or the HMM."""
    if model in (LIVE, "logistic", "boosted"):
        return True
    return training == "frames" and model not in ALWAYS_SEQUENCES
