"""Simulated listeners whose rate of backchannels is known, to calibrate the cue effects on."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.timing import row, table
from lmde_core.analysis.clock import Clock, Observed, merged
from lmde_core.analysis.cues import Occurrences
from lmde_core.analysis.effects import RateModels, judged, lag_curve
from lmde_core.pipeline.local import core_count

PLANTED = "planted"
_LAGS = (0.0, 0.5, 1.0, 1.5)
_RATIOS = (1.5, 2.0, 3.0, 4.0)
_GROUPS = (6, 10, 24)
_REST_SECONDS = 1.0


def _drift(random, seconds, spread):
    """A factor that wanders over a session, so that events come in bursts."""
    knots = np.arange(0, seconds + 15, 15)
    values = random.normal(0, spread, len(knots))
    return lambda times: np.exp(np.interp(times, knots, values) - values.max()), np.exp(
        values.max()
    )


def _events(random, seconds, rate, spread):
    share, peak = _drift(random, seconds, spread)
    times = np.sort(random.uniform(0, seconds, random.poisson(rate * peak * seconds)))
    return times[random.random(len(times)) < share(times)]


def _session(random, group, base, factor, spread):
    """`factor` gives the cues' effect at some times, and is at most 8."""
    seconds = random.uniform(120, 360)
    lengths = np.column_stack([random.exponential(0.6, 300), random.gamma(2, 1, 300)]) + 0.1
    speech = np.cumsum(lengths).reshape(-1, 2)
    speech = speech[speech[:, 1] < seconds]
    pauses = speech[:, 1]
    cues = {
        name: _events(random, seconds, 0.15 * random.lognormal(0, 0.5), spread)
        for name in (PLANTED, "other", "third")
    }
    cues["at pauses"] = pauses[random.random(len(pauses)) < 0.7]
    near = pauses + random.normal(0, 0.1, len(pauses))
    cues["near pauses"] = np.sort(near[random.random(len(pauses)) < 0.5])
    # Candidates at the highest possible rate are thinned to the true one.
    times = _events(random, seconds, base * 16 * 8, spread)
    after_pauses = np.exp(-0.5 * ((times[:, None] - pauses - 0.3) / 0.17) ** 2).sum(axis=1)
    share = np.minimum(1 + 7 * after_pauses, 16) / 16 * factor(times, cues) / 8
    onsets = []
    for time in times[random.random(len(times)) < share]:
        if not onsets or time - onsets[-1] > _REST_SECONDS:
            onsets.append(time)
    return Observed(group, seconds, np.array([[0, seconds]]), np.array(onsets), speech), cues


def in_window(times, anchors, first, last):
    return np.searchsorted(merged(anchors + first, anchors + last).ravel(), times) % 2 == 1


def simulate(seed, groups, factor, spread=0.0):
    """Listeners differ in rate, respond most just after a pause begins, and then rest. Cues differ
    in rate between sessions, and two of them only coincide with pauses."""
    random, sessions = np.random.default_rng(seed), []
    for group in range(groups):
        base = 0.06 * random.lognormal(0, 0.6)
        sessions += [
            _session(random, group, base, factor, spread) for _ in range(random.integers(1, 4))
        ]
    clock, cues = Clock([observed for observed, _ in sessions]), {}
    for name in sessions[0][1]:
        starts = clock.joined(own[name] for _, own in sessions)
        cues["visual", name] = Occurrences("visual", name, starts, starts, np.zeros((0, 2)))
    return RateModels(clock), cues


def planted(ratio, lag):
    return lambda times, cues: np.where(in_window(times, cues[PLANTED], lag, lag + 0.5), ratio, 1)


def _outcome(case):
    """Whether the interval covers the ratio, the effect is found at its lag, and another is."""
    seed, groups, ratio, spread = case
    lag = _LAGS[seed % len(_LAGS)]
    models, cues = simulate([seed, groups, int(2 * ratio)], groups, planted(ratio, lag), spread)
    curves = judged([lag_curve(models, cue, "start") for cue in cues.values()])
    [own] = [each for each in curves[0].lags if each.lag_from == lag]
    supported = sum(each.supported for curve in curves for each in curve.lags)
    is_found = own.supported and ratio != 1
    is_covered = own.adjusted.low is not None and own.adjusted.low <= ratio <= own.adjusted.high
    return is_covered, is_found, supported > is_found


def calibrate_effects(corpora, seed):
    columns = ["Covered", "Found at its lag", "Any false effect"]
    table("Cue effects", "Planted ratio", "Bursts", "Corpora", *columns)
    seeds = range(seed * 10**6, seed * 10**6 + corpora)
    kinds = [(1.0, 0.0), (1.0, 0.6), *((ratio, 0.0) for ratio in _RATIOS)]
    with ProcessPoolExecutor(core_count()) as pool:
        for ratio, spread in kinds:
            cases = [(each, _GROUPS[each % len(_GROUPS)], ratio, spread) for each in seeds]
            covered, found, false = np.mean(list(pool.map(_outcome, cases, chunksize=10)), axis=0)
            title, is_found = ("None", "–") if ratio == 1 else (f"{ratio:g}", f"{found:.1%}")
            row(
                title,
                "Yes" if spread else "No",
                corpora,
                f"{covered:.1%}",
                is_found,
                f"{false:.1%}",
            )
