"""The methods paragraph's sentences on which models ran, and on what validation chose for them."""

from collections.abc import Collection, Iterator, Sequence

from lmde_core.study.catalogue import (
    LIVE,
    MODELS,
    OFFLINE_FUSIONS,
    RULES,
    SEARCHED,
    WITH_FUSION,
    WITH_HIDDEN_STATES,
    is_frame_wise,
)
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec
from lmde_core.wording import counted, listed


def numbers(values: Sequence[float], last: str = "and") -> str:
    return listed([f"{value:g}" for value in values], last)


def _titles(results: Results) -> dict[str, str]:
    """Of the models that were scored, without their variants."""
    return {name: results.models[name].title for name in results.plain_models()}


def about_models(results: Results) -> Iterator[str]:
    spec, titles = results.setup.spec, _titles(results)
    others = [title for name, title in titles.items() if name != results.main]
    yield f"{titles[results.main]} was compared with {listed(others)}."
    if results.left_out:
        yield f"{listed([*results.left_out])} could not be run on these data."
    frames = spec.training == "frames"
    expert = "a logistic regression on single frames" if frames else "a CRF"
    alone = [name for name in titles if name not in MODELS]
    if whole := [titles[name] for name in alone if not name.endswith("-sparse")]:
        yield f"Experts were scored alone ({listed(whole)}), each {expert}."
    if sparse := [titles[name] for name in alone if name.endswith("-sparse")]:
        yield f"The experts of {titles['lmde-sparse']} were scored alone too ({listed(sparse)})."
    kinds = _kinds(spec, expert)
    for name, title in titles.items():
        if name in kinds:
            yield f"{title} was {kinds[name]}."
    if not titles.keys().isdisjoint(OFFLINE_FUSIONS):
        outputs = "probabilities" if spec.fusion_inputs == "probability" else "log-odds"
        yield f"An offline fusion learned from its experts’ {spec.fusion_training} {outputs}."
    for name in titles:
        if name in WITH_FUSION and is_frame_wise(name, spec.training) and results.format > 1:
            yield _about_plain_fusion(results, name)


def _about_plain_fusion(results: Results, name: str) -> str:
    title = results.models[name].title
    plain = sum(fold.choices[name].variance == 0 for fold in results.folds)
    if not plain:
        return (
            f"{title}’s learned fusion always validated clearly better than a plain sum or mean "
            "of its experts."
        )
    return (
        f"In {plain} of {counted(len(results.folds), 'training set')}, {title} instead took the "
        "plain sum or mean of its experts, since a learned fusion did not validate clearly better."
    )


def _kinds(spec: Spec, expert: str) -> dict[str, str]:
    latent = max(spec.hidden_states) > 1
    softmax = "a softmax over hidden states" if latent else "a logistic regression"
    if spec.training == "frames":
        fusion, plain = softmax, "a logistic regression"
    else:
        fusion = "an LDCRF" if latent else "a CRF"
        plain = "a CRF"
    experts = f"a fusion of experts, each {expert}"
    kept = counted(spec.top_k, "feature")
    best = f"the {counted(spec.individually_kept, 'cue')} that validated best alone"
    return {
        "lmde": f"{experts}, by {fusion}",
        LIVE: f"a fusion of logistic regressions on single frames, by {softmax}",
        "mixture": f"{experts}, by {plain}",
        "lmde-sparse": f"{experts} with the first {kept} of its L1 path, by {fusion}",
        "lmde-greedy": f"{experts} with up to {kept} chosen greedily, by {fusion}",
        "logistic": "fitted on single frames, with all features",
        "boosted": "fitted on single frames, with the features most associated with the label",
        "early-crf": "one CRF with all features",
        "early-ldcrf": f"one {'LDCRF' if latent else 'CRF'} with all features",
        "hmm": "a hidden Markov model of all features",
        "individual": f"a CRF with at most {best}",
        "joint": f"a CRF with features chosen greedily from at most {best}",
        "unimodal": f"a CRF with at most {best}, less the visual ones",
    }


def about_validation(results: Results) -> Iterator[str]:
    """Each setting is named once for each model, with the one criterion that chose it."""
    spec, titles = results.setup.spec, _titles(results)
    trained = [name for name in titles if name not in RULES]
    frame_wise = [name for name in trained if is_frame_wise(name, spec.training)]
    chains = [name for name in trained if name not in frame_wise]
    counts = sorted({len(fold.validation) for fold in results.folds})
    how = f"{numbers(counts, 'or')} validation folds" if counts != [1] else "one validation set"
    yield f"Settings were chosen within each training set, on {how}."

    def whose(names: Sequence[str]) -> str:
        return "" if len(names) == len(trained) else f" of {listed([titles[n] for n in names])}"

    by_likelihood = _varied(_grids(spec, frame_wise))
    if "boosted" in frame_wise:
        by_likelihood.append("the number of boosting rounds")
    if by_likelihood:
        scope = "" if not chains else f"For {listed([titles[n] for n in frame_wise])}, "
        sentence = f"{scope}the held-out likelihood of onsets chose {listed(by_likelihood)}."
        yield sentence[0].upper() + sentence[1:]
    by_score = ["each trained model’s threshold"]
    if frame_wise and len(spec.smoothing) > 1:
        by_score.append(f"the smoothing ({numbers(spec.smoothing, 'or')} s){whose(frame_wise)}")
    if searching := [name for name in trained if name in (*SEARCHED, "lmde-greedy")]:
        by_score.append(f"the features{whose(searching)} (on one validation set)")
    by_score += [grid + whose(chains) for grid in _varied(_grids(spec, chains))]
    score = "pooled" if spec.criterion == "pooled" else "sessions’ mean"
    yield f"The {score} F{spec.beta:g} chose {listed(by_score)}."
    tuned = [title for name, title in titles.items() if name in ("pause-random", "chance")]
    yield f"On all training sessions, it also set how often {listed(tuned)} responded."
    grids_used = _grids(spec, trained)
    fixed = [f"{what} at {values[0]:g}" for what, values in grids_used.items() if len(values) == 1]
    if frame_wise and len(spec.smoothing) == 1:
        fixed.append(f"the smoothing{whose(frame_wise)} at {spec.smoothing[0]:g} s")
    if fixed:
        yield f"We fixed {listed(fixed)}."


def _grids(spec: Spec, models: Collection[str]) -> dict[str, Sequence[float]]:
    grids: dict[str, Sequence[float]] = {}
    if set(models) - {"boosted"}:
        grids["the prior’s variance"] = spec.variances
    if not set(models).isdisjoint(WITH_FUSION):
        grids["the fusion’s variance"] = spec.fusion_variances
    if not set(models).isdisjoint(WITH_HIDDEN_STATES):
        grids["the number of hidden states for each label"] = spec.hidden_states
    return grids


def _varied(grids: dict[str, Sequence[float]]) -> list[str]:
    return [f"{what} ({numbers(each, 'or')})" for what, each in grids.items() if len(each) > 1]
