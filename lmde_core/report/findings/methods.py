"""A paragraph for a paper's Methods section, which says only what was done for these data."""

import lmde_core
from lmde_core.analysis.estimates import LAG_BINS, CueFindings
from lmde_core.study.findings import Findings
from lmde_core.wording import counted


def methods_paragraph(findings: Findings) -> str:
    cues = findings.cues
    parts = [_data(findings)]
    if cues.curves:
        parts += [_model(cues), _certainty(cues)]
    if cues.combinations:
        parts.append(_combinations(cues))
    if any(each.difference for each in cues.breakdowns):
        parts.append(
            "Conditions were compared by an F-test (with two levels, a t-test) on one value for "
            "each group and level: the log rate with half an onset added, or the jackknife "
            "pseudo-value of the pooled log rate ratio. The test was paired if at least half of "
            "the groups had several levels, and otherwise Welch’s. Holm’s correction covered all "
            "such tests."
        )
    return " ".join([*parts, "The ratios are associations, and do not prove a cause."])


def _data(findings: Findings) -> str:
    setup = findings.setup
    noun = "simulated session" if setup.simulated else "session"
    sessions = counted(len({each.recording for each in setup.sessions}), noun)
    if setup.mapping.both_directions:
        sessions += f" ({counted(len(setup.sessions), 'direction')} of speaker and listener)"
    return (
        f"We analysed the onsets of {counted(findings.backchannels, 'backchannel')} in "
        f"{findings.seconds / 60:,.0f} minutes of listening, from {sessions} in "
        f"{counted(findings.cues.groups, 'independent group')}, with LMDE {lmde_core.__version__}."
    )


def _model(cues: CueFindings) -> str:
    tested = counted(len({(curve.expert, curve.cue) for curve in cues.curves}), "cue")
    rare = f" (leaving out {counted(cues.rare_cues, 'rarer one')})" if cues.rare_cues else ""
    (first, second), (_, last) = LAG_BINS[0], LAG_BINS[-1]
    text = (
        f"For each of {tested}{rare}, from its starts and, if it lasts, from its ends, we fitted a "
        f"Poisson regression in continuous time with {len(LAG_BINS)} lag bins of "
        f"{second - first:g} s, from {-first:g} s before to {last:g} s after. Each model had a "
        "base rate for each session’s listener, and a factor for the time since that listener’s "
        "last backchannel. "
    )
    if cues.has_timing:
        text += (
            "Except for speech and pauses themselves, it also had factors for the time into the "
            "speaker’s current speech or pause, the time until its end, the length of the speech "
            "before a pause and, during speech, the time since the last pause began. "
        )
    else:
        text += "The speaker’s speech and pauses were not known, and were not adjusted for. "
    return text + "A raw ratio is the pooled rate within a bin over that outside it."


def _certainty(cues: CueFindings) -> str:
    lags = [lag for curve in cues.curves for lag in curve.lags]
    if all(lag.group_p is None for lag in lags):
        return "There were too few independent groups for intervals or tests."
    return (
        "The 95% intervals are cluster-robust over groups, with Bell and McCaffrey’s correction "
        "and degrees of freedom, and are not adjusted for multiple comparisons. A lag after a cue "
        "counted as supported if p was below 0.05 both in a two-sided Poisson test with Holm’s "
        f"correction over all {len(lags):,} bins, and in the cluster-robust t-test; the adjusted p "
        "is the greater of the two. Of adjacent supported lags we report the one with the most "
        "evidence, which may overstate a weak effect."
    )


def _combinations(cues: CueFindings) -> str:
    return (
        f"For {counted(len(cues.combinations), 'pair')} of cues, drawn from the leading effects, "
        "the commonest lasting cues and a pause’s first second, we compared the rate with both "
        "cues to that with each alone and to the product of the two ratios, with the same tests "
        "and Holm’s correction over the pairs."
    )
