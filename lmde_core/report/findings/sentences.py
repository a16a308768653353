"""The findings in words."""

from collections import Counter
from collections.abc import Iterator

from lmde_core.analysis.certainty import LEAST_GROUPS, LEVEL
from lmde_core.analysis.estimates import Breakdown, Combination, CueFindings, Effect, Window
from lmde_core.report.findings.numbers import adjusted_p_text, lags_text, moment, times, when
from lmde_core.wording import counted, some

_LEADING_AN_EXPERT = 3


def leading_and_other(effects: tuple[Effect, ...]) -> tuple[list[Effect], list[Effect]]:
    """Each expert's best comes before any expert's second best."""
    ranked, seen = [], Counter[str]()
    for effect in effects:
        ranked.append((seen[effect.window.expert], effect))
        seen[effect.window.expert] += 1
    leading = sorted((p for p in ranked if p[0] < _LEADING_AN_EXPERT), key=lambda pair: pair[0])
    others = [effect for rank, effect in ranked if rank >= _LEADING_AN_EXPERT]
    return [effect for _, effect in leading], others


def peak_window(effect: Effect) -> Window:
    lags = {"lag_from": effect.peak.lag_from, "lag_to": effect.peak.lag_to}
    return effect.window.model_copy(update=lags)


def effect_sentence(effect: Effect) -> str:
    ratio = effect.peak.adjusted
    comparison = "likelier" if (ratio.value or 0.0) > 1 else "as likely"
    return f"Backchannels are {times(ratio)} {comparison} {when(peak_window(effect))}."


def effect_remarks(effect: Effect) -> str:
    window, remarks = effect.window, []
    if window != peak_window(effect):
        remarks.append(f"The effect holds from {lags_text(window.lag_from, window.lag_to)}.")
    if effect.twins:
        twins = list(dict.fromkeys(moment(twin) for twin in effect.twins))
        remarks.append(f"It cannot be told apart from what coincides with it: {some(twins, 3)}.")
    if effect.is_anticipated:
        remarks.append("The rate has already changed just before, so the cue may not be the cause.")
    if effect.is_timing:
        remarks.append("This cue is itself timing, so it is not adjusted for speech and pauses.")
    return " ".join(remarks)


def verdict(cues: CueFindings) -> str:
    tested = counted(len({(curve.expert, curve.cue) for curve in cues.curves}), "cue")
    if not cues.curves:
        return "No cue occurs often enough to be analysed."
    if cues.groups < LEAST_GROUPS:
        return f"There are too few independent groups to test the {tested} analysed."
    if not cues.effects:
        return f"No effect is supported, among {tested} analysed. That does not show there is none."
    return f"Of {tested} analysed, the data support {counted(len(cues.effects), 'effect')}."


def supported_comparisons(cues: CueFindings) -> Iterator[str]:
    yield from filter(None, map(combination_sentence, cues.combinations))
    for breakdown in cues.breakdowns:
        if breakdown.difference and breakdown.difference.p_adjusted < LEVEL:
            yield difference_sentence(breakdown)


def limits(cues: CueFindings) -> Iterator[str]:
    if cues.groups < LEAST_GROUPS:
        yield (
            f"With {counted(cues.groups, 'independent group')}, there are no intervals and no "
            f"effect can be supported: that takes at least {LEAST_GROUPS}."
        )
    if cues.rare_cues:
        yield f"Left out as too rare: {counted(cues.rare_cues, 'cue')}."
    if not cues.has_timing:
        yield (
            "Nothing shows when the speaker speaks, so nothing is adjusted for speech and pauses, "
            "and a cue may only stand for those. Map the speaker’s words or voice to change that."
        )
    elif any(curve.is_timing for curve in cues.curves):
        yield "Speech and pauses themselves are not adjusted for speech and pause timing."
    yield "Tags from the parser are not analysed."


def combination_sentence(combination: Combination) -> str:
    """Empty unless something about it is supported."""
    stronger, product = combination.over_stronger, combination.over_product
    findings = []
    if stronger.supported:
        verb = "more than each" if (stronger.ratio.value or 0.0) > 1 else "less than the stronger"
        findings.append(f"Together they do {verb} alone: {times(stronger.ratio)} the stronger one.")
    if product.supported:
        side = "above" if (product.ratio.value or 0.0) > 1 else "below"
        findings.append(
            f"Their ratio is {side} the product of the two alone, "
            f"an interaction of {times(product.ratio)}."
        )
    if not findings:
        return ""
    return (
        f"Backchannels are {times(combination.both)} as likely when it is both "
        f"{when(combination.first)} and {when(combination.second)}. {' '.join(findings)}"
    )


def subject_of(breakdown: Breakdown) -> str:
    return f"Rate ratio {when(breakdown.effect)}" if breakdown.effect else "Backchannels per minute"


def difference_sentence(breakdown: Breakdown) -> str:
    difference = breakdown.difference
    assert difference is not None
    verb = "a supported difference" if difference.p_adjusted < LEVEL else "no supported difference"
    size = ""
    if difference.ratio.value is not None:
        first, second = breakdown.levels
        size = f" With “{second.name}” it is {times(difference.ratio)} that with “{first.name}”."
    return (
        f"{subject_of(breakdown)}: {verb} by {breakdown.column} "
        f"({adjusted_p_text(difference.p_adjusted)}, {difference.design}, "
        f"{counted(difference.groups, 'group')}).{size}"
    )
