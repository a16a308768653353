"""Every model's scores: on all backchannels, by label duration and by gesture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lmde_core.evaluation.scores import Scores
from lmde_core.report import figures
from lmde_core.report.sections import Exhibit, Section, slug
from lmde_core.report.tables import Cell, Rate, ResultTable
from lmde_core.study.catalogue import LIVE
from lmde_core.study.results import (
    Results,
)
from lmde_core.wording import counted


def score_section(results: Results) -> Section:
    names = results.plain_models()
    models = results.models
    hint = (
        "For UPA, a model makes as many predictions in each session as the listener made "
        "backchannels there. UPA is the share that hit, averaged over the sessions with their "
        "length as the weight. Offline models see the whole session, including what follows a "
        "moment."
    )
    if LIVE in models and results.format == 1:
        hint += " Live LMDE was scored 0.2 s before it could have acted, which flatters it."
    elif LIVE in models:
        hint += " Live LMDE sees past input only, and is scored at the moment that it decides."
    if silent := models[results.main].scores.sessions_without_backchannels:
        hint += (
            f" Without backchannels, so not in UPA or the means: {counted(silent, 'session')}."
            " False alarms there still count in the pooled scores."
        )
    frames = _frame_table(results, names)
    return Section(
        "Scores",
        hint,
        [
            Exhibit("scores", "Scores", score_table(results, names), lead=True),
            Exhibit("frame-scores", "Frame by frame, instead of by peaks", frames, folded=True),
        ],
        menu="Scores",
    )


def gesture_sections(results: Results) -> Iterator[Section]:
    if names := [name for name, model in results.models.items() if model.gesture]:
        joint = results.setup.spec.gestures == "joint"
        hint = "One model tells the gestures apart." if joint else "Each gesture has its own model."
        table = Exhibit("gestures", "Scores by gesture", score_table(results, names))
        yield Section("By gesture", f"{hint} Only that gesture’s onsets count as hits.", [table])


def duration_sections(results: Results) -> Iterator[Section]:
    by_model = _by_duration(results)
    if not by_model:
        return
    table = Exhibit("durations", "Scores by label duration", _duration_table(results))
    yield Section("Label duration", "The hit window stays the same.", [table])
    plots = [_duration_plot(by_model, "upa", "UPA"), _duration_plot(by_model, "mean_f1", "Mean F1")]
    yield Section("Scores against label duration", "", plots, side_by_side=True)


def _duration_plot(by_model: dict[str, dict[float, Scores]], score: str, label: str) -> Exhibit:
    series = {}
    for title, by_duration in by_model.items():
        values = [getattr(scores, score) for scores in by_duration.values()]
        series[title] = (list(by_duration), values)
    figure = figures.lines(series, "Training label (s)", label)
    return Exhibit(f"durations-{slug(label)}", f"{label} against label duration", figure)


def score_table(results: Results, names: Iterable[str]) -> ResultTable:
    beta = results.setup.spec.beta
    extra = [] if beta == 1 else [f"F{beta:g}"]
    rows: list[list[Cell]] = []
    for name in names:
        model = results.models[name]
        scores = model.scores
        pooled = [scores.pooled_precision, scores.pooled_recall, scores.pooled_f1]
        means = [scores.mean_precision, scores.mean_recall, scores.mean_f1]
        if extra:
            pooled.append(scores.pooled_f_beta)
            means.append(scores.mean_f_beta)
        rate = Rate(scores.predictions_per_minute)
        rows.append([model.title, scores.upa, *pooled, *means, scores.f1_of_means, rate])
    titles = ["Precision", "Recall", "F1", *extra]
    return ResultTable(
        ["Model", "UPA", *titles, *titles, "F1 of means", "Predictions per minute"],
        rows,
        (("", 2), ("Pooled", len(titles)), ("Mean over sessions", len(titles) + 1), ("", 1)),
    )


def _frame_table(results: Results, names: Iterable[str]) -> ResultTable:
    rows: list[list[Cell]] = []
    for name in names:
        model = results.models[name]
        if model.frames:
            rows.append([model.title, model.frames.precision, model.frames.recall, model.frames.f1])
    return ResultTable(["Model", "Precision", "Recall", "F1"], rows)


def _by_duration(results: Results) -> dict[str, dict[float, Scores]]:
    """The scores of each model that was trained with several label durations."""
    found: dict[str, dict[float, Scores]] = defaultdict(dict)
    for model in sorted(results.models.values(), key=lambda model: model.label_duration):
        if model.gesture is None:
            found[results.models[model.model].title][model.label_duration] = model.scores
    return {title: scores for title, scores in found.items() if len(scores) > 1}


def _duration_table(results: Results) -> ResultTable:
    columns = ["Model"]
    groups = [("", 1)]
    for duration in sorted(results.setup.spec.label_durations):
        columns += ["F1 of means", "Mean F1", "UPA"]
        groups.append((f"Labels of {duration:g} s", 3))
    rows: list[list[Cell]] = []
    for title, by_duration in _by_duration(results).items():
        row: list[Cell] = [title]
        for scores in by_duration.values():
            row += [scores.f1_of_means, scores.mean_f1, scores.upa]
        rows.append(row)
    return ResultTable(columns, rows, tuple(groups))
