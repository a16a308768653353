"""The folds, and the settings that validation chose in each."""

from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ChosenValue, Numbers, ResultTable
from lmde_core.study.results import Results, ValidationChoice


def split_section(results: Results) -> Section:
    splits = Exhibit("splits", "Splits", _split_table(results))
    choices = Exhibit("choices", "What validation chose", _choice_table(results), folded=True)
    return Section("Splits and validation", "", [splits, choices])


def _split_table(results: Results) -> ResultTable:
    rows: list[list[Cell]] = []
    for number, fold in enumerate(results.folds, 1):
        row: list[Cell] = [str(number), len(fold.test.sessions), fold.test.backchannels]
        row += [len(fold.training.sessions), fold.training.backchannels]
        row.append(_summands([len(part.sessions) for part in fold.validation]))
        row.append(_summands([part.backchannels for part in fold.validation]))
        rows.append([*row, ", ".join(fold.test.sessions)])
    return ResultTable(
        ["Fold", *["Sessions", "Backchannels"] * 3, "Tested on"],
        rows,
        (("", 1), ("Test", 2), ("Training", 2), ("Of which validation", 2), ("", 1)),
    )


def _summands(counts: list[int]) -> Numbers:
    parts = {f"in part {number}": count for number, count in enumerate(counts, 1)}
    return Numbers(" + ".join(map(str, counts)), {"": sum(counts), **parts})


def _choice_table(results: Results) -> ResultTable:
    folds = {str(number): fold.choices for number, fold in enumerate(results.folds, 1)}
    folds["Final model"] = {results.main: results.final_choice}
    rows: list[list[Cell]] = []
    for fold, choices in folds.items():
        for name, choice in choices.items():
            rows.append([fold, results.models[name].title, *_choice_cells(choice)])
    settings = ["Variance", "Hidden states", "Smoothing (s)", "Threshold"]
    return ResultTable(["Fold", "Model", *settings, "Validation score"], rows)


def _choice_cells(choice: ValidationChoice) -> list[Cell]:
    if choice.variance is None:
        variance = "–"
    elif choice.variance == 0:
        variance = "plain sum or mean"
    else:
        variance = f"{choice.variance:g}"
    smoothing = None if choice.smoothing is None else ChosenValue(choice.smoothing)
    threshold = ChosenValue(choice.threshold)
    cell = Numbers(variance, {"": choice.variance})
    return [cell, choice.hidden_states, smoothing, threshold, choice.validation_score]
