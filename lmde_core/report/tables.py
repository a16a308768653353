"""Tables of results, apart from any one way of showing them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mean, stdev

from lmde_core.evaluation.scores import Scores, summarise
from lmde_core.evaluation.significance import Interval
from lmde_core.study.catalogue import title_of
from lmde_core.study.results import (
    Choice,
    Comparison,
    ExpertRanking,
    ModelResult,
    RankedFeature,
    Results,
    Selection,
)

Cell = str | int | float | None
_TOP_RANKS = 5
_SCORES = {"upa": "UPA", "pooled_f1": "Pooled F1", "mean_f1": "Mean F1"}


class Rate(float):
    """Events per minute, which are shown to one decimal."""


class Setting(float):
    """A value that validation chose, which is shown to three digits at most."""


@dataclass(frozen=True)
class ResultTable:
    """The first column names the rows. `groups` are headings over the columns, with their spans."""

    columns: list[str]
    rows: list[list[Cell]]
    groups: tuple[tuple[str, int], ...] = ()

    def column_groups(self) -> list[str]:
        """The heading over each column."""
        groups = self.groups or (("", len(self.columns)),)
        return [title for title, span in groups for _ in range(span)]

    def numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)


def show(cell: Cell) -> str:
    if isinstance(cell, Rate):
        return f"{cell:.1f}"
    if isinstance(cell, Setting):
        return f"{cell:.3g}"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def between(interval: Interval | None) -> str:
    return "–" if interval is None else f"{interval[0]:.3f}\xa0to\xa0{interval[1]:.3f}"


def p_value(p: float | None) -> str:
    if p is None:
        return "–"
    if p < 0.001:
        return "<\xa00.001"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def score_table(results: Results, names: Iterable[str]) -> ResultTable:
    beta = results.setup.spec.beta
    extra = [] if beta == 1 else [f"F{beta:g}"]
    rows: list[list[Cell]] = []
    for model in map(results.models.__getitem__, names):
        s = model.scores
        pooled = [s.pooled_precision, s.pooled_recall, s.pooled_f1]
        means = [s.mean_precision, s.mean_recall, s.mean_f1]
        if extra:
            pooled.append(s.pooled_f_beta)
            means.append(s.mean_f_beta)
        rows.append(
            [model.title, s.upa, *pooled, *means, s.f1_of_means, Rate(s.predictions_per_minute)]
        )
    scores = ["Precision", "Recall", "F1", *extra]
    return ResultTable(
        ["Model", "UPA", *scores, *scores, "F1 of means", "Predictions per minute"],
        rows,
        (("", 2), ("Pooled", len(scores)), ("Mean over sessions", len(scores) + 1), ("", 1)),
    )


def certainty_table(results: Results, names: Iterable[str]) -> ResultTable:
    def spread(values: list[float | None]) -> Cell:
        known = [value for value in values if value is not None]
        return f"{mean(known):.3f}\xa0±\xa0{stdev(known):.3f}" if len(known) > 1 else "–"

    rows: list[list[Cell]] = []
    for model in map(results.models.__getitem__, names):
        intervals = [between(getattr(model.intervals, s, None)) for s in _SCORES]
        spreads = [spread([getattr(fold, name) for fold in model.folds]) for name in _SCORES]
        rows.append([model.title, *intervals, *spreads])
    titles = [*_SCORES.values()]
    groups = (("", 1), ("95% interval", 3), ("Mean ± standard deviation over folds", 3))
    if len(results.folds) == 1:
        return ResultTable(["Model", *titles], [row[:4] for row in rows], groups[:2])
    return ResultTable(["Model", *titles, *titles], rows, groups)


def comparison_table(
    comparisons: Iterable[tuple[str, ModelResult, ModelResult, Comparison]],
) -> ResultTable:
    """The papers' test gets a column only where it was made."""
    comparisons = list(comparisons)
    published = any(found.test == "sessions" for *_, found in comparisons)
    rows: list[list[Cell]] = []
    for title, one, other, found in comparisons:
        cells: dict[str, list[Cell]] = {}
        for name in _SCORES:
            gap = (getattr(one.scores, name) or 0.0) - (getattr(other.scores, name) or 0.0)
            cells[name] = [gap, between(getattr(found.intervals, name, None))]
        rows.append([title, *cells["upa"], p_value(found.upa_p)])
        if published:
            rows[-1] += [*cells["mean_f1"], p_value(found.p if found.test == "sessions" else None)]
        else:
            rows[-1] += cells["pooled_f1"]
    columns = ["Pair", "Difference", "95% interval", "p, two-sided", "Difference", "95% interval"]
    if published:
        return ResultTable([*columns, "p, one-tailed"], rows, (("", 1), ("UPA", 3), ("Mean F1", 3)))
    return ResultTable(columns, rows, (("", 1), ("UPA", 3), ("Pooled F1", 2)))


def frame_table(results: Results, names: Iterable[str]) -> ResultTable:
    models = map(results.models.__getitem__, names)
    return ResultTable(
        ["Model", "Precision", "Recall", "F1"],
        [[m.title, m.frames.precision, m.frames.recall, m.frames.f1] for m in models if m.frames],
    )


def group_table(heading: str, scores: dict[str, Scores], chance: dict[str, Scores]) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            *(name or "(none)", s.sessions, s.backchannels, s.upa, chance[name].upa),
            *(s.pooled_precision, s.pooled_recall, s.pooled_f1, Rate(s.predictions_per_minute)),
        ]
        for name, s in scores.items()
    ]
    columns = [heading, "Sessions", "Backchannels", "UPA", "UPA by chance"]
    return ResultTable([*columns, "Precision", "Recall", "F1", "Predictions per minute"], rows)


def breakdown_table(results: Results, column: str) -> ResultTable:
    scores, chance = (results.broken_down(model, column) for model in (results.main, "chance"))
    table = group_table(column, scores, chance)
    intervals = results.intervals_by(results.main, column)
    for row, value in zip(table.rows, scores, strict=True):
        found = intervals[value]
        row += [between(found.upa), between(found.pooled_f1)] if found else ["too few groups"] * 2
    groups = (("", len(table.columns)), ("95% interval", 2))
    return ResultTable([*table.columns, "UPA", "F1"], table.rows, groups)


def listener_table(results: Results) -> ResultTable:
    listeners = results.models[results.main].listeners
    ordered = dict(sorted(listeners.items(), key=lambda item: (item[1].backchannels, item[0])))
    return group_table("Listener", ordered, results.models["chance"].listeners)


def session_table(results: Results) -> ResultTable:
    own, chance = (
        {name: summarise([tally]) for name, tally in results.models[model].sessions.items()}
        for model in (results.main, "chance")
    )
    table = group_table("Session", own, chance)
    return ResultTable([table.columns[0], *table.columns[2:]], [[r[0], *r[2:]] for r in table.rows])


def by_duration(results: Results) -> dict[str, dict[float, Scores]]:
    """The scores of each model that was trained with several label durations."""
    found: dict[str, dict[float, Scores]] = defaultdict(dict)
    for model in sorted(results.models.values(), key=lambda model: model.label_duration):
        if model.gesture is None:
            found[results.models[model.model].title][model.label_duration] = model.scores
    return {title: scores for title, scores in found.items() if len(scores) > 1}


def duration_table(results: Results) -> ResultTable:
    durations = sorted(results.setup.spec.label_durations)
    return ResultTable(
        ["Model", *["F1 of means", "Mean F1", "UPA"] * len(durations)],
        [
            [title, *(cell for s in scores.values() for cell in (s.f1_of_means, s.mean_f1, s.upa))]
            for title, scores in by_duration(results).items()
        ],
        (("", 1), *((f"Labels of {duration:g} s", 3) for duration in durations)),
    )


def selection_table(selections: Iterable[Selection]) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            *(selection.fold, str(order), title_of(pick.feature.expert), pick.feature.cue),
            *(pick.feature.encoding.describe(), pick.score, next(iter(pick.others), None)),
            "kept" if pick.kept else "no gain",
        ]
        for selection in selections
        for order, pick in enumerate(selection.picks, 1)
        if pick.kept or selection.method == "joint"
    ]
    columns = [
        "Fold",
        "Step",
        "Expert",
        "Cue",
        "Timing",
        "Validation score",
        "Runner-up",
        "Outcome",
    ]
    used = [n for n in range(len(columns)) if any(row[n] not in (None, "kept") for row in rows)]
    return ResultTable([columns[n] for n in used or [0]], [[row[n] for n in used] for row in rows])


def feature_words(feature: RankedFeature) -> str:
    arrow = "↑" if feature.raises else "↓"
    doubt = "; could be chance" if feature.supported is False else ""
    return f"{arrow} {feature.cue}\n{feature.timing}{doubt}"


def top_cues_table(results: Results) -> ResultTable:
    """Each expert's first cues that chance does not explain. A cue stands once, for its best
    timing."""
    columns = []
    for ranking in results.rankings.values():
        cues: dict[str, Cell] = {}
        for feature in ranking.top:
            if feature.supported is not False:
                cues.setdefault(feature.cue, feature_words(feature))
        found = [*cues.values()] or ["none beats chance"]
        columns.append([*found, *[""] * _TOP_RANKS][:_TOP_RANKS])
    rows = [[str(order), *row] for order, row in enumerate(zip(*columns, strict=True), 1)]
    return ResultTable(
        ["Order", *(title_of(name) for name in results.rankings)],
        [row for row in rows if any(row[1:])],
    )


def ranking_table(ranking: ExpertRanking) -> ResultTable:
    def support(feature: RankedFeature) -> str:
        if feature.p_adjusted is None:
            return "not tested"
        return f"{'yes' if feature.supported else 'no'}\np\xa0=\xa0{feature.p_adjusted:.3f}"

    def stability(ranks: tuple[int | None, ...]) -> str:
        known = [rank for rank in ranks if rank]
        span = "–".join(map(str, sorted({min(known), max(known)}))) if known else ""
        unlisted = len(ranks) - len(known)
        rest = f"lower in {unlisted} of {len(ranks)}" if unlisted else ""
        return "\n".join(filter(None, [span, rest]))

    rows: list[list[Cell]] = [
        [
            *(str(f.rank), f"{f.cue}\n{f.timing}", "↑\xa0raises" if f.raises else "↓\xa0lowers"),
            *(support(f), stability(f.fold_ranks), f.occurrences),
        ]
        for f in ranking.top
    ]
    return ResultTable(
        ["Rank", "Feature", "Effect", "Beats chance", "Rank in folds", "Occurrences"], rows
    )


def split_table(results: Results) -> ResultTable:
    rows: list[list[Cell]] = []
    for number, fold in enumerate(results.folds, 1):
        row: list[Cell] = [str(number), len(fold.test.sessions), fold.test.backchannels]
        row += [len(fold.training.sessions), fold.training.backchannels]
        row.append(" + ".join(str(len(part.sessions)) for part in fold.validation))
        row.append(" + ".join(str(part.backchannels) for part in fold.validation))
        rows.append([*row, ", ".join(fold.test.sessions)])
    return ResultTable(
        ["Fold", *["Sessions", "Backchannels"] * 3, "Tested on"],
        rows,
        (("", 1), ("Test", 2), ("Training", 2), ("Of which validation", 2), ("", 1)),
    )


def choice_table(results: Results) -> ResultTable:
    def row(fold: str, name: str, choice: Choice) -> list[Cell]:
        variance = "–" if choice.variance is None else f"{choice.variance:g}"
        if choice.variance == 0:
            variance = "plain sum or mean"
        smoothing = None if choice.smoothing is None else Setting(choice.smoothing)
        chosen: list[Cell] = [variance, choice.hidden_states, smoothing, Setting(choice.threshold)]
        return [fold, results.models[name].title, *chosen, choice.validation_score]

    folds = {str(number): fold.choices for number, fold in enumerate(results.folds, 1)}
    folds["Final model"] = {results.main: results.final_choice}
    return ResultTable(
        [
            "Fold",
            "Model",
            "Variance",
            "Hidden states",
            "Smoothing (s)",
            "Threshold",
            "Validation score",
        ],
        [row(fold, *item) for fold, choices in folds.items() for item in choices.items()],
    )
