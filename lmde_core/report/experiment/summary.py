"""A result in three plain sentences: how well it predicts, how surely that beats chance, and from
what. They claim no more than the intervals and the tests of the cues do."""

from lmde_core.evaluation.significance import LEAST_GROUPS, Interval
from lmde_core.study.results import Comparison, Results
from lmde_core.wording import counted, listed, quoted

_CLEAR_P = 0.01
_FAINT_P = 0.32  # above it, a lead is smaller than its standard error
_CUES_NAMED = 3  # each of another expert, since one expert's cues often say the same


def summary(results: Results) -> list[str]:
    if not results.models[results.main].scores.backchannels:
        return ["The tested sessions have no backchannels, so nothing could be scored."]
    return [_accuracy(results), _against_chance(results), _cues(results)]


def _in_ten(share: float) -> str:
    if share in (0, 1):
        return "all" if share else "none"
    tenths = round(share * 10)
    return {0: "fewer than 1", 10: "nearly all"}.get(tenths, f"about {tenths}")


def _accuracy(results: Results) -> str:
    model, spec = results.models[results.main], results.setup.spec
    scores = model.scores
    window = f"within {spec.hit_after:g}\xa0s"
    if not spec.hit_before:
        window = f"up to {spec.hit_after:g}\xa0s after its start"
    elif spec.hit_before != spec.hit_after:
        window = f"from {spec.hit_before:g}\xa0s before its start to {spec.hit_after:g}\xa0s after"
    name = f"the model ({model.title})"
    if not scores.predictions:
        return f"In the tested sessions {name} predicted no backchannel, and so found none."
    return (
        f"Of every 10 backchannels that {name} predicted in sessions it had not trained on, "
        f"{_in_ten(scores.pooled_precision)} hit a real one ({window}), and of every 10 real ones "
        f"it found {_in_ten(scores.pooled_recall or 0.0)}."
    )


def _against_chance(results: Results) -> str:
    own, chance = (results.models[name].scores.upa or 0.0 for name in (results.main, "chance"))
    # Worked out anew, since the intervals that release 0.1.0 stored are too narrow.
    found = Comparison.of(results.models, results.main, "chance", results.setup)
    rates = (
        f"given as many guesses as there were backchannels, it hits {own:.0%} of the time and "
        f"random guessing {chance:.0%}"
    )
    if found.intervals is None or found.upa_p is None:
        groups = counted(results.tested_groups(), "independent group")
        verdict = "It may be no better" if own > chance else "It did no better"
        return (
            f"{verdict} than chance: {rates}, but with {groups} tested, and {LEAST_GROUPS} "
            "needed, how sure that is cannot be said."
        )
    low, high = found.intervals.upa
    if low > 0:
        verdict = f"It is {'clearly' if found.upa_p < _CLEAR_P else 'probably'} better than chance"
    elif high < 0:
        verdict = "It is no better than chance, and even worse"
    elif own <= chance or found.upa_p > _FAINT_P:
        verdict = "As far as these data show, it is no better than chance"
    else:
        verdict = "Its lead is uncertain, so it may be no better than chance"
    return f"{verdict}: {rates} (95% interval of the difference: {in_points(found.intervals.upa)})."


def in_points(interval: Interval) -> str:
    def signed(share: float) -> str:
        """An end near zero keeps a digit, since its side of zero is the verdict."""
        points = 100 * share
        return (f"{points:+.0f}" if abs(points) >= 1 else f"{points:+.1g}").replace("-", "−")

    return f"{signed(interval[0])} to {signed(interval[1])} points"


def _cues(results: Results) -> str:
    if not results.rankings:
        return "This experiment did not test which cues matter."
    if any(feature.supported is None for feature in results.ranked_features()):
        return "Its cues were not tested against chance, so none is named here."
    firsts = []
    for ranking in results.rankings.values():
        if supported := [feature for feature in ranking.top if feature.supported]:
            firsts.append(supported[0])
    if not firsts:
        return "No cue goes with backchannels more than chance would explain."
    named = sorted(firsts, key=lambda feature: -(feature.strength or 0.0))[:_CUES_NAMED]
    clauses = []
    for raises, effect in ((True, "likelier"), (False, "less likely")):
        cues = [
            f"{quoted(feature.cue)} ({feature.timing})"
            for feature in named
            if feature.raises == raises
        ]
        if cues:
            clauses.append(f"{effect} with {listed(cues)}")
    effects = ", and ".join(clauses)
    mapping = results.setup.spec.mapping
    if mapping and mapping.both_directions:
        effects += "; in the reversed direction, each cue is the other person’s"
    return f"Going by the leading cues that beat chance, a backchannel is {effects}."
