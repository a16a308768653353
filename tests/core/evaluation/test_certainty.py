"""Intervals, p-values, and which cues are called more than chance."""

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import ttest_1samp

from benchmarks.dyads import write_dyads
from lmde_core.evaluation.scores import HitCounts, summarise
from lmde_core.evaluation.shifts import SHIFTS, ShiftTest, angles
from lmde_core.evaluation.significance import Jackknife
from lmde_core.report.experiment.page import standalone_report
from lmde_core.study.results import jackknife
from tests.support import Study


def dyads(random, count, skill, spread=0.5):
    """Two sessions a group, which share their length and their luck."""
    tallies = []
    for _ in range(count):
        seconds, chance = 120 * random.lognormal(0, spread), random.beta(8 * skill, 8 - 8 * skill)
        for backchannels in 1 + random.poisson(seconds / 8, 2):
            hits = random.binomial(backchannels, chance)
            tallies.append(HitCounts(backchannels, backchannels, hits, hits, seconds))
    return tallies, Jackknife(np.repeat(range(count), 2))


@pytest.mark.parametrize(("count", "spread"), [(5, 0.0), (5, 0.8), (8, 0.5), (20, 0.5)])
def test_intervals_cover_the_truth_from_five_groups_up(count, spread):
    random, covered = np.random.default_rng(count), []
    for _ in range(1500):
        tallies, groups = dyads(random, count, 0.4, spread)
        covered.append([low <= 0.4 <= high for _, (low, high) in groups.intervals(tallies)])
    assert ((np.mean(covered, axis=0) >= 0.93) & (np.mean(covered, axis=0) <= 0.97)).all()


def test_with_equal_groups_it_is_students_test():
    hits = np.random.default_rng(0).binomial(100, [[0.4], [0.3]], (2, 7))
    one, other = ([HitCounts(100, 100, hit, hit, 60) for hit in row] for row in hits.tolist())
    expected = ttest_1samp((hits[0] - hits[1]) / 100, 0)
    found = Jackknife(range(7)).estimates(one, other)["upa"]
    assert found.p() == pytest.approx(expected.pvalue, rel=1e-9)
    assert found.interval(-1) == pytest.approx(tuple(expected.confidence_interval()), abs=1e-8)


def test_the_error_is_that_of_scoring_again_without_each_group():
    tallies, groups = dyads(np.random.default_rng(1), 6, 0.3)
    tallies[3] = HitCounts(0, 4, 0, 0, 50)
    for name, estimate in groups.estimates(tallies).items():
        whole = getattr(summarise(tallies), name)
        rests = [
            getattr(summarise(tallies[: 2 * g] + tallies[2 * g + 2 :]), name) for g in range(6)
        ]
        assert estimate.value == pytest.approx(whole)
        assert estimate.error**2 == pytest.approx(5 / 6 * sum((r - whole) ** 2 for r in rests))


def test_cross_validation_adds_the_variance_of_lucky_hits():
    random, draws = np.random.default_rng(4), []
    for _ in range(3000):
        onsets, guesses = random.uniform(0, 400, (2, 5, 20, 1))
        draws.append((abs(onsets - guesses.transpose(0, 2, 1)) < 0.5).any(axis=2).mean())
    tallies = [HitCounts(20, 20, hits, hits, 400) for hits in (0, 1, 1, 2, 4)]
    held_out, crossed = (Jackknife(range(5), w).estimates(tallies)["upa"] for w in (0.0, 1.0))
    assert crossed.error**2 - held_out.error**2 == pytest.approx(0.75 * np.var(draws), rel=0.1)


def test_p_agrees_with_its_interval():
    random, verdicts = np.random.default_rng(2), set()
    for _ in range(200):
        one, groups = dyads(random, 6, 0.4)
        other = [t._replace(best_hits=random.binomial(t.backchannels, 0.25)) for t in one]
        low, high = groups.intervals(one, other).upa
        verdicts.add((groups.estimates(one, other)["upa"].p() < 0.05, low > 0 or high < 0))
    assert verdicts == {(True, True), (False, False)}


def test_four_groups_are_too_few_and_agreement_is_not_certainty():
    nothing = [HitCounts(4, 4, 0, 0, 60)] * 5
    assert Jackknife(range(5)).intervals([*nothing[:4], HitCounts(0, 4, 0, 0, 60)]) is None
    assert Jackknife([0, 0, 1, 2, 3]).intervals(nothing) is None
    assert Jackknife(range(5)).intervals(nothing).upa == (0, pytest.approx(0.139, abs=1e-3))
    assert Jackknife(range(5)).intervals(nothing, nothing).pooled_f1 == (0, 0)


def test_the_shift_test_is_that_of_rolling_the_labels():
    random = np.random.default_rng(3)
    table, rows = (random.random((9, 4)) < 0.4) * 1.0, random.integers(9, size=300)
    labels = (np.arange(300) % 60 < 12) * 1
    test, [turns] = ShiftTest(4), angles([0])
    test.add(sparse.csr_array(table), rows, labels, 5, turns)
    X, marked = table[rows], np.isin(np.arange(300), np.flatnonzero(labels)[::4])
    seen = np.array([5 * X[np.roll(marked, int(turn * 300))].mean(axis=0) for turn in turns])
    expected = 5 * X.mean(axis=0)
    deviance = 2 * (seen * np.log(np.maximum(seen, 1e-12) / expected) - seen + expected)
    strengths, greatest = test.strengths()
    assert strengths == pytest.approx(np.sign(seen - expected)[0] * deviance[0] ** 0.5, abs=1e-3)
    assert greatest == pytest.approx(deviance[1:].max(axis=1) ** 0.5, abs=1e-3)
    assert len(greatest) == SHIFTS


def run(folder, count, signal):
    folder = write_dyads(folder, count, signal, 0)
    return Study(folder, models=["lmde"], hidden_states=[1]).results


def supported(results):
    return {f.cue for ranking in results.rankings.values() for f in ranking.top if f.supported}


def test_three_dyads_without_signal_get_no_interval_and_no_cue(tmp_path):
    results = run(tmp_path, 3, signal=False)
    assert (results.models["lmde"].intervals, results.against_chance().p) == (None, None)
    assert supported(results) == set()
    page = standalone_report(results, "Noise")
    for text in ("too few independent groups to say: 3 with", "No cue beats chance"):
        assert text in page
    assert "stable" not in page.partition("<main")[2].partition("</main")[0]


def test_a_planted_cue_is_supported_and_beats_chance(tmp_path):
    folder = write_dyads(tmp_path, 10, True, 0)
    rooms = "\n".join(f"d{n},{'big' if n < 6 else 'small'}" for n in range(10))
    (folder / "sessions.csv").write_text(f"session,room\n{rooms}")
    results = Study(folder, models=["lmde"], hidden_states=[1]).results
    gain = results.against_chance()
    assert (results.tested_groups(), gain.p, gain.test) == (10, gain.upa_p, "groups")
    assert gain.p < 0.05
    assert gain.intervals.upa[0] > 0
    assert supported(results)
    assert all("gaze" in cue for cue in supported(results))
    by_room = results.intervals_by("lmde", "room")
    low, high = by_room["big"].upa
    assert (low < results.broken_down("lmde", "room")["big"].upa < high, by_room["small"]) == (
        True,
        None,
    )

    # The first format stored no groups. They follow from the recordings and the people.
    ungrouped = [session.model_copy(update={"group": None}) for session in results.setup.sessions]
    setup, tallies = (
        results.setup.model_copy(update={"sessions": ungrouped}),
        results.models["lmde"],
    )
    assert jackknife(tallies.sessions, setup).intervals([*tallies.sessions.values()]) == (
        tallies.intervals
    )
