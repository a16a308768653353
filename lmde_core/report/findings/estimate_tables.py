"""Every estimate as a long table, for R, pandas or a spreadsheet."""

from lmde_core.analysis.estimates import CueFindings, Estimate, Window
from lmde_core.report.tables import Cell, ResultTable

_WINDOW = ["expert", "cue", "anchor", "lag_from", "lag_to"]


def _cells(estimate: Estimate) -> list[Cell]:
    return [estimate.value, estimate.low, estimate.high]


def _named(name: str) -> list[str]:
    return [f"{name}_ratio", f"{name}_low", f"{name}_high"]


def _window_cells(window: Window | None) -> list[Cell]:
    if window is None:
        return [None for _ in _WINDOW]
    if window.anchor is None:
        return [window.expert, window.cue, "during", None, None]
    return [window.expert, window.cue, window.anchor, window.lag_from, window.lag_to]


def effects_table(cues: CueFindings) -> ResultTable:
    columns = [*_WINDOW, "rate_ratio", "low", "high", "p_adjusted", "supported", *_named("raw")]
    columns += ["before_cue", "onsets", "seconds", "occurrences", "groups", "p", "group_p"]
    columns += ["adjusted_for_timing"]
    rows = []
    for curve in cues.curves:
        for lag in curve.lags:
            row: list[Cell] = [curve.expert, curve.cue, curve.anchor, lag.lag_from, lag.lag_to]
            row += [*_cells(lag.adjusted), lag.p_adjusted, int(lag.supported), *_cells(lag.raw)]
            row += [int(lag.is_before_cue), lag.onsets, round(lag.seconds, 3)]
            row += [curve.occurrences, curve.groups, lag.p, lag.group_p]
            rows.append([*row, int(cues.has_timing and not curve.is_timing)])
    return ResultTable(columns, rows)


def combinations_table(cues: CueFindings) -> ResultTable:
    columns = [f"{which}_{name}" for which in ("first", "second") for name in _WINDOW]
    columns += ["onsets", *_named("first"), *_named("second"), *_named("both")]
    for name in ("over_stronger", "over_product"):
        columns += [*_named(name), f"{name}_p_adjusted", f"{name}_supported"]
    rows = []
    for pair in cues.combinations:
        row = [*_window_cells(pair.first), *_window_cells(pair.second), pair.onsets]
        row += [*_cells(pair.first_alone), *_cells(pair.second_alone), *_cells(pair.both)]
        for contrast in (pair.over_stronger, pair.over_product):
            row += [*_cells(contrast.ratio), contrast.p_adjusted, int(contrast.supported)]
        rows.append(row)
    return ResultTable(columns, rows)


def conditions_table(cues: CueFindings) -> ResultTable:
    """A row for each level. All of a column's levels repeat the test between them."""
    test_columns = ["design", "test_groups", *_named("difference"), "p", "p_adjusted"]
    columns = ["column", "level", "measure", *_WINDOW, "sessions", "groups", "onsets"]
    columns += ["value", "low", "high", *test_columns]
    rows = []
    for breakdown in cues.breakdowns:
        measure = "rate_ratio" if breakdown.effect else "per_minute"
        test: list[Cell] = [None for _ in test_columns]
        if found := breakdown.difference:
            test = [found.design, found.groups, *_cells(found.ratio), found.p, found.p_adjusted]
        for level in breakdown.levels:
            row = [breakdown.column, level.name, measure, *_window_cells(breakdown.effect)]
            row += [level.sessions, level.groups, level.onsets, *_cells(level.estimate)]
            rows.append([*row, *test])
    return ResultTable(columns, rows)
