"""Intervals, p-values, and which cues are called more than chance."""

from benchmarks.dyads import write_dyads
from lmde_core.report.experiment.page import standalone_report
from lmde_core.study.results import jackknife
from tests.support import Study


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
    setup, hit_counts = (
        results.setup.model_copy(update={"sessions": ungrouped}),
        results.models["lmde"],
    )
    assert jackknife(hit_counts.sessions, setup).intervals([*hit_counts.sessions.values()]) == (
        hit_counts.intervals
    )
