"""Tables of results, apart from any one way of showing them."""

from dataclasses import dataclass

from lmde_core.study.results import Choice, ExpertRanking, Results, title_of

Cell = str | int | float | None
_TOP_RANKS = 5


@dataclass(frozen=True)
class Table:
    """The first column names the rows. `groups` are headings over the columns, with their spans."""

    columns: list[str]
    rows: list[list[Cell]]
    groups: tuple[tuple[str, int], ...] = ()

    def numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) for row in self.rows)


def show(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def score_table(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for name, model in results.models.items():
        s = model.scores
        pooled = [s.pooled_precision, s.pooled_recall, s.pooled_f1]
        means = [s.mean_precision, s.mean_recall, s.mean_f1, s.f1_of_means]
        rows.append([title_of(name), s.upa, *pooled, *means, s.predictions_per_minute])
    triple = ["Precision", "Recall"]
    return Table(
        ["Model", "UPA", *triple, "F1", *triple, "Mean F1", "F1 of means", "Predictions a minute"],
        rows,
        (("", 2), ("Pooled", 3), ("Mean over sessions", 4), ("", 1)),
    )


def listener_table(results: Results) -> Table:
    chance = results.models["chance"].listeners
    listeners = results.models["lmde"].listeners
    rows: list[list[Cell]] = [
        [
            *(name, s.sessions, s.backchannels, s.upa, chance[name].upa),
            *(s.pooled_precision, s.pooled_recall, s.pooled_f1, s.predictions_per_minute),
        ]
        for name, s in sorted(listeners.items(), key=lambda item: (item[1].backchannels, item[0]))
    ]
    columns = ["Listener", "Sessions", "Backchannels", "UPA", "UPA by chance"]
    return Table([*columns, "Precision", "Recall", "F1", "Predictions a minute"], rows)


def top_cues_table(results: Results) -> Table:
    """Each expert's first cues side by side. A cue stands once, for its best timing."""
    columns = []
    for ranking in results.rankings.values():
        cues: dict[str, Cell] = {}
        for feature in ranking.top:
            arrow = "↑" if feature.raises else "↓"
            cues.setdefault(feature.cue, f"{arrow} {feature.cue}\n{feature.timing}")
        columns.append([*cues.values(), *[""] * _TOP_RANKS][:_TOP_RANKS])
    return Table(
        ["Order", *(title_of(name) for name in results.rankings)],
        [[str(order), *row] for order, row in enumerate(zip(*columns, strict=True), 1)],
    )


def ranking_table(ranking: ExpertRanking) -> Table:
    rows: list[list[Cell]] = [
        [str(f.rank), f.cue, f.timing, "↑\xa0raises" if f.raises else "↓\xa0lowers", f.occurrences]
        for f in ranking.top
    ]
    return Table(["Rank", "Cue", "When", "Effect", "Count"], rows)


def split_table(results: Results) -> Table:
    rows: list[list[Cell]] = []
    for number, fold in enumerate(results.folds, 1):
        row: list[Cell] = [str(number), len(fold.test.sessions), fold.test.backchannels]
        row.append(" + ".join(str(len(part.sessions)) for part in fold.validation))
        row.append(" + ".join(str(part.backchannels) for part in fold.validation))
        rows.append([*row, ", ".join(fold.test.sessions)])
    return Table(
        ["Fold", "Sessions", "Backchannels", "Sessions", "Backchannels", "Tested on"],
        rows,
        (("", 1), ("Test", 2), ("Training, by validation fold", 2), ("", 1)),
    )


def choice_table(results: Results) -> Table:
    def row(fold: str, name: str, choice: Choice) -> list[Cell]:
        variance = "–" if choice.variance is None else f"{choice.variance:g}"
        chosen = [variance, choice.hidden_states, choice.threshold, choice.validation_f1]
        return [fold, title_of(name), *chosen]

    folds = {str(number): fold.choices for number, fold in enumerate(results.folds, 1)}
    folds["Final model"] = results.final_choices
    return Table(
        ["Fold", "Model", "Variance", "Hidden states", "Threshold", "Validation F1"],
        [row(fold, *item) for fold, choices in folds.items() for item in choices.items()],
    )
