"""Intervals of the scores, and tests of their differences."""

from collections.abc import Iterable, Sequence
from statistics import mean, stdev
from typing import NamedTuple

from lmde_core.evaluation.scores import Scores
from lmde_core.evaluation.significance import LEAST_GROUPS
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable, between, mean_and_spread, p_value
from lmde_core.study.results import Comparison, ModelResult, Results

_SCORES = {"upa": "UPA", "pooled_f1": "Pooled F1", "mean_f1": "Mean F1"}
_FORMAT_1_CERTAINTY = (
    "These intervals come from resampling listeners, and p from a t-test on the sessions’ F1. Both "
    "overstate certainty where sessions share people, or listeners are few, so the summary at the "
    "top works out its own from the independent groups. Run it again for sound ones."
)


class ComparedPair(NamedTuple):
    title: str
    model: ModelResult
    against: ModelResult
    comparison: Comparison


def certainty_section(results: Results) -> Section:
    names = results.plain_models()
    pairs = []
    for comparison in results.comparisons:
        if comparison.against in names:
            model = results.models[comparison.model]
            against = results.models[comparison.against]
            pairs.append(
                ComparedPair(f"{model.title} − {against.title}", model, against, comparison)
            )
    if results.format == 1:
        hint = _FORMAT_1_CERTAINTY
    else:
        hint = certainty_hint(results.tested_groups(), results.comparisons[0].test == "sessions")
    differences = Exhibit("differences", "Differences", comparison_table(pairs))
    table = _interval_table(results, names)
    intervals = Exhibit("intervals", "Each model’s intervals", table, folded=True)
    return Section("How certain this is", hint, [differences, intervals])


def certainty_hint(groups: int, published: bool) -> str:
    if groups < LEAST_GROUPS:
        hint = (
            f"There are too few independent groups to say: {groups} with backchannels "
            f"{'was' if groups == 1 else 'were'} tested, and intervals need {LEAST_GROUPS}. "
            "Add people, or cross-validate so that every group is tested."
        )
    else:
        hint = (
            f"Intervals come from leaving out each of the {groups} independent groups in turn. The "
            "two-sided p agrees with its interval, and is not corrected for the number of pairs."
        )
    if published:
        hint += (
            " The one-tailed p is the papers’ paired t-test on the sessions’ F1, which takes "
            "sessions to be independent."
        )
    return hint


def comparison_table(pairs: Sequence[ComparedPair]) -> ResultTable:
    """The papers' test gets a column only where it was made."""
    published = any(pair.comparison.test == "sessions" for pair in pairs)
    rows: list[list[Cell]] = []
    for pair in pairs:
        comparison = pair.comparison
        row: list[Cell] = [pair.title, *_difference(pair, "upa"), p_value(comparison.upa_p)]
        if published:
            row += _difference(pair, "mean_f1")
            row.append(p_value(comparison.p if comparison.test == "sessions" else None))
        else:
            row += _difference(pair, "pooled_f1")
        rows.append(row)
    columns = ["Pair", "Difference", "95% interval", "p, two-sided", "Difference", "95% interval"]
    if published:
        return ResultTable([*columns, "p, one-tailed"], rows, (("", 1), ("UPA", 3), ("Mean F1", 3)))
    return ResultTable(columns, rows, (("", 1), ("UPA", 3), ("Pooled F1", 2)))


def _difference(pair: ComparedPair, score: str) -> list[Cell]:
    """With its interval."""
    one = getattr(pair.model.scores, score) or 0.0
    other = getattr(pair.against.scores, score) or 0.0
    return [one - other, between(getattr(pair.comparison.intervals, score, None))]


def _interval_table(results: Results, names: Iterable[str]) -> ResultTable:
    has_folds = len(results.folds) != 1
    rows: list[list[Cell]] = []
    for name in names:
        model = results.models[name]
        row: list[Cell] = [model.title]
        row += [between(getattr(model.intervals, score, None)) for score in _SCORES]
        if has_folds:
            row += [_spread(model.folds, score) for score in _SCORES]
        rows.append(row)
    columns = ["Model", *_SCORES.values()]
    groups = [("", 1), ("95% interval", 3)]
    if has_folds:
        columns += _SCORES.values()
        groups.append(("Mean ± standard deviation over folds", 3))
    return ResultTable(columns, rows, tuple(groups))


def _spread(folds: Sequence[Scores], score: str) -> str:
    values = [getattr(fold, score) for fold in folds]
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return mean_and_spread(None, None)
    return mean_and_spread(mean(known), stdev(known))
