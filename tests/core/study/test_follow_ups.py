"""The main model without each expert and on less data, and the CSV files of its results."""

import csv
import io
import re
from itertools import pairwise

import numpy as np
import pytest

from lmde_core.evaluation.significance import Intervals
from lmde_core.report.batch import BatchRun, batch_sections
from lmde_core.report.comparison import comparison_sections
from lmde_core.report.experiment.follow_ups import ablation_verdict, learning_verdict
from lmde_core.report.experiment.methods import methods_paragraph
from lmde_core.report.experiment.page import sections
from lmde_core.report.experiment.predictions import _rows, predictions_csv
from lmde_core.report.export import as_csv, exported
from lmde_core.report.histograms import co_occurrence
from lmde_core.report.tables import ResultTable, between, formatted, mean_and_spread, p_value
from lmde_core.study.description import LAGS, Histogram
from lmde_core.study.follow_ups import ONE_EXPERT, TOO_FEW_GROUPS, follow_up_spec, supported_shares
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.recipes import changed
from lmde_core.study.results import Results
from lmde_core.study.steps.fit import Fit
from lmde_core.study.steps.subsample import Subsample
from tests.support import QUICK, Study, corpus_at

SPEC = changed(
    QUICK,
    {"models": ["lmde"], "experts": ["visual", "lexical"], "hidden_states": [1], "variances": [1]},
)
# Columns of names, which may hold digits. Settings are compared as they were typed.
NAMES = {
    "Model",
    "Pair",
    "Series",
    "Session",
    "Listener",
    "Feature",
    "Tested on",
    "Expert",
    "speaker",
}
WORDED = ("settings", "top-cues", "ranking-1", "ranking-2")


@pytest.fixture(scope="module")
def study(small_corpus):
    return Study(small_corpus, SPEC, ablation=True, learning_curve=True)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_leaving_an_expert_out_is_the_experiment_without_it(study, small_corpus):
    results = study.results
    alone = Study(small_corpus, SPEC, experts=["lexical"]).results
    without = {each.expert: each for each in results.ablations}
    assert set(without) == {"visual", "lexical"}
    assert without["visual"].result.sessions == alone.models["lmde"].sessions
    gap = results.models["lmde"].scores.upa - alone.models["lmde"].scores.upa
    assert sum(without["visual"].comparison.intervals.upa) / 2 == pytest.approx(gap, abs=1e-6)
    assert "ablations" not in alone.model_dump()
    assert Results.model_validate_json(results.model_dump_json()) == results
    assert "again without each in turn" in methods_paragraph(results)


def test_an_ablation_fits_no_expert_again(study, small_corpus):
    def expert_fits(spec):
        steps = make_plan(corpus_at(small_corpus), spec, "test").steps.items()
        return {key for key, each in steps if isinstance(each.step, Fit) and not each.step.experts}

    assert expert_fits(follow_up_spec(study.results, "ablation")) == expert_fits(SPEC)


def test_shares_are_nested_and_hold_no_test_session(study):
    results = study.results
    names = [session.name for session in results.setup.sessions]
    drawn = [output.facts["folds"] for step, output in study.outputs if isinstance(step, Subsample)]
    for number, fold in enumerate(results.folds):
        trained = []
        for folds in drawn:
            scored, fitted = folds[number], folds[number + 2]
            assert tuple(names[n] for n in scored["test"]) == fold.test.sessions
            assert scored["validation"] == fitted["validation"]
            trained.append({names[n] for part in fitted["validation"] for n in part})
        assert [len(each) for each in trained] == [2, 3]
        assert all(less < more for less, more in pairwise([*trained, set(fold.training.sessions)]))
    points = results.learning_curve
    assert [(point.share, point.sessions) for point in points] == [(0.5, 2), (0.75, 3), (1, 4)]
    # Each of the two folds trains on what the other tests.
    seconds = sum(counts.seconds for counts in results.models["lmde"].sessions.values())
    assert points[-1].minutes == pytest.approx(seconds / 60 / 2, rel=1e-9)
    assert points[-1].result == results.models["lmde"]
    assert list(results.left_out) == ["Learning curve at 25%"]
    assert "about 50% and 75% of each training set’s groups" in methods_paragraph(results)


@pytest.mark.parametrize(
    ("groups", "shares"),
    [([2], []), ([3], [0.75]), ([4, 2], []), ([5], [0.5, 0.75]), ([6, 40], [0.25, 0.5, 0.75])],
)
def test_a_share_needs_two_groups_and_must_differ_from_the_next(groups, shares):
    assert supported_shares(groups) == shares


def test_analyses_that_do_not_apply_say_why(small_corpus):
    settings = {"ablation": True, "learning_curve": True, "experts": ["visual"], "folds": 3}
    settings["only"] = {"session": ["story01", "story02", "story03"]}
    *_, last = make_plan(corpus_at(small_corpus), changed(SPEC, settings), "test").steps.values()
    assert list(last.step.left_out.values()) == [ONE_EXPERT, TOO_FEW_GROUPS]


@pytest.mark.parametrize(
    ("interval", "on_sessions", "on_experts"),
    [
        ((0.01, 0.05), "would probably help", "UPA is lower without Visual,"),
        ((-0.01, 0.05), "do not show whether", "No expert is shown"),
        ((-0.05, -0.01), "Nothing suggests", "It is higher without Visual."),
        (None, "cannot be said", "cannot be said"),
    ],
)
def test_verdicts_follow_the_intervals(study, interval, on_sessions, on_experts):
    results = study.results
    intervals = interval and Intervals(upa=interval, pooled_f1=interval, mean_f1=interval)
    *_, fewer, whole = results.learning_curve
    found = fewer.to_all.model_copy(update={"intervals": intervals})
    [visual] = [each for each in results.ablations if each.expert == "visual"]
    changes = {
        "learning_curve": (fewer.model_copy(update={"to_all": found}), whole),
        "ablations": (visual.model_copy(update={"comparison": found}),),
    }
    assert on_sessions in learning_verdict(results.model_copy(update=changes))
    assert on_experts in ablation_verdict(results.model_copy(update=changes))


def test_predictions_add_up_to_the_scores(study):
    rows = rows_of(predictions_csv(study.results, study.collected.get_bundle("curves")))
    for name, counts in study.results.models["lmde"].sessions.items():
        own = [row for row in rows if (row["session"], row["model"]) == (name, "LMDE")]
        hits = [int(row["hit"]) for row in own if row["predicted"] == "1"]
        found = [int(row["found"]) for row in own if row["kind"] == "onset"]
        assert (len(found), len(hits)) == (counts.backchannels, counts.predictions)
        assert sum(hits) == sum(found) == counts.hits
        assert name in study.results.folds[int(own[0]["fold"]) - 1].test.sessions


def test_an_onset_is_found_only_by_a_prediction_in_its_window():
    peaks = np.array([[1.4, 2.0], [4.6, 1.5], [9.1, 0.5]])
    assert list(_rows(peaks, np.array([1.0, 5.0, 9.0]), 0.2, (0.0, 0.5))) == [
        ["peak", "1.400", "0.4", "2", 1, 1, None],
        ["peak", "4.600", "0.3", "1.5", 1, 0, None],
        ["peak", "9.100", "0.1", "0.5", 0, 1, None],
        ["onset", "1.000", None, None, None, None, 1],
        ["onset", "5.000", None, None, None, None, 0],
        ["onset", "9.000", None, None, None, None, 0],
    ]


def test_cells_give_their_numbers_to_csv():
    known = ["=a", between((-0.022, 0.02)), p_value(1e-5), mean_and_spread(2, 0.5)]
    unknown = ["-3", between(None), p_value(None), mean_and_spread(None, None)]
    rows = [[*known, formatted(0.25, ".0%")], [*unknown, float("nan")]]
    assert as_csv(ResultTable(["Name", "X", "p", "Y", "Share"], rows)).splitlines() == [
        "Name,X low,X high,p,Y mean,Y sd,Share",
        "'=a,-0.022,0.02,1e-05,2,0.5,0.25",
        "-3,,,,,,",
    ]


def test_no_exported_number_stands_inside_text(study):
    results = study.results
    runs = [
        BatchRun(n, (("dataset", "d"),), (("Silence", str(-n)),), 0, "", 0.1 * n, 0.2)
        for n in (1, 2)
    ]
    shown = [
        *sections(results),
        *comparison_sections({"a": results, "b": results}, "a"),
        *batch_sections(runs, ["Silence"]),
    ]
    contents = [(e.name, e.content) for s in shown for e in s.exhibits if e.name not in WORDED]
    counts = [1] * (len(LAGS) - 1)
    histogram = Histogram.model_construct(starts=counts, ends=counts, chance=0.5)
    for name, content in [*contents, ("histogram", co_occurrence(histogram))]:
        for row in rows_of(exported(content, "csv")):
            for column, text in row.items():
                if column not in NAMES:
                    is_number = re.fullmatch(r"-?[\d.]+(e[+-]\d+)?", text)
                    assert is_number or not re.search(r"[\d–]", text), (name, column, text)
    first = rows_of(exported(dict(contents)["learning-curve"], "csv"))[0]
    ends = (float(first["UPA low"]), float(first["UPA high"]))
    assert ends == pytest.approx(results.learning_curve[0].result.intervals.upa, abs=1e-9)


def test_a_share_grows_until_every_fit_has_what_it_needs(study):
    [step, *_] = [step for step, _ in study.outputs if isinstance(step, Subsample)]
    whole = step.folds[0]
    drawn = step._narrowed(whole, 0, [])
    [added] = set(step.changed(share=0.75)._narrowed(whole, 0, []).train) - set(drawn.train)
    assert step._narrowed(whole, 0, [{*drawn.train, added}]) == drawn
    rare = set(whole.train) - set(drawn.train)
    assert step._narrowed(whole, 0, [rare]) == whole
