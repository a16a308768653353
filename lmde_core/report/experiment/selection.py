"""The steps of each method of feature selection."""

from collections.abc import Iterable, Iterator, Sequence

from lmde_core.report import figures
from lmde_core.report.figures import Figure
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable
from lmde_core.study.catalogue import title_of
from lmde_core.study.results import Results, Selection

_METHODS = {
    "joint": "Joint selection adds the feature that helps most, until none helps.",
    "individual": "Individual selection keeps the cues that do best alone, in their best encoding.",
    "greedy": "Greedy selection adds the feature that helps each expert most.",
    "sparse": "Sparse selection keeps each expert’s first features on the L1 path.",
}


def selection_sections(results: Results) -> Iterator[Section]:
    for method, hint in _METHODS.items():
        selections = [each for each in results.selections if each.method == method]
        if not selections:
            continue
        table = _selection_table(selections)
        exhibits = [Exhibit(f"{method}-steps", f"Steps of {method} selection", table)]
        if method in ("joint", "greedy"):
            figure = _search_figure(selections)
            exhibits.append(Exhibit(f"{method}-search", f"The {method} search", figure))
        title = f"{method.capitalize()} selection"
        yield Section(title, f"{hint} It sees training data only.", exhibits)


def _search_figure(selections: Sequence[Selection]) -> Figure:
    """Of a joint search every fold, and of a search within each expert the first."""
    series = {}
    for selection in selections:
        if selection.method != "joint" and selection.fold != selections[0].fold:
            continue
        name = selection.fold
        if selection.pool:
            name = f"{title_of(selection.pool)}, {name}"
        scores = [step.score for step in selection.picks]
        series[name] = ([str(n + 1) for n in range(len(scores))], scores)
    return figures.lines(series, "Features", "Validation score")


def _selection_table(selections: Iterable[Selection]) -> ResultTable:
    """Without the columns that say nothing."""
    rows: list[list[Cell]] = []
    for selection in selections:
        for order, step in enumerate(selection.picks, 1):
            if not step.kept and selection.method != "joint":
                continue
            feature = step.feature
            runner_up = step.others[0] if step.others else None
            row: list[Cell] = [selection.fold, str(order), title_of(feature.expert), feature.cue]
            row += [feature.encoding.describe(), step.score, runner_up]
            rows.append([*row, "kept" if step.kept else "no gain"])
    columns = ["Fold", "Step", "Expert", "Cue", "Timing"]
    columns += ["Validation score", "Runner-up", "Outcome"]
    used = [n for n in range(len(columns)) if any(row[n] not in (None, "kept") for row in rows)]
    return ResultTable(columns, rows).with_columns(used or [0])
