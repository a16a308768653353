"""The sections on cues in combination, and on people and conditions."""

from collections.abc import Iterator
from itertools import groupby

from lmde_core.analysis.estimates import Breakdown, CueFindings
from lmde_core.report.findings.numbers import estimate_cells, when
from lmde_core.report.findings.sentences import (
    combination_sentence,
    difference_sentence,
    subject_of,
)
from lmde_core.report.pages import render
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable, p_value
from lmde_core.wording import counted

_LEADING_COMBINATIONS = 4


def combination_section(cues: CueFindings) -> Section:
    title = "Cues in combination"
    if not cues.combinations:
        hint = "No two cues come often enough both together and apart to be compared."
        return Section(title, hint, [], menu="Combinations", folded=True)
    sentences = [text for text in map(combination_sentence, cues.combinations) if text]
    if not sentences:
        pairs = counted(len(cues.combinations), "pair")
        sentences = [f"Of {pairs} tested, none is shown to do more together than each cue alone."]
    hint = "Ratios are to the time with neither cue. A ratio to the product is the interaction."
    html = render("findings_sentences.html", sentences=sentences, shown=_LEADING_COMBINATIONS)
    table = Exhibit("cue-pairs", "Every pair that was tested", _pair_table(cues), folded=True)
    return Section(title, hint, [table], menu="Combinations", html=html)


def _pair_table(cues: CueFindings) -> ResultTable:
    rows = []
    for pair in cues.combinations:
        row: list[Cell] = [when(pair.first), when(pair.second)]
        row += [estimate_cells(alone)[0] for alone in (pair.first_alone, pair.second_alone)]
        row += estimate_cells(pair.both)
        for contrast in (pair.over_stronger, pair.over_product):
            row += [*estimate_cells(contrast.ratio), p_value(contrast.p_adjusted)]
        rows.append(row)
    ratio = ["Ratio", "Low", "High"]
    tested = [*ratio, "Adjusted p"]
    return ResultTable(
        ["First cue", "Second cue", "First", "Second", *ratio, *tested, *tested],
        rows,
        (("", 2), ("Alone", 2), ("Both", 3), ("To the stronger", 4), ("To the product", 4)),
    )


def condition_sections(cues: CueFindings) -> Iterator[Section]:
    """One for each column. Those that have a test come first, and are open."""
    columns = [list(own) for _, own in groupby(cues.breakdowns, lambda each: each.column)]
    columns.sort(key=lambda own: not any(each.difference for each in own))
    if not columns:
        hint = "To compare people or conditions, name them in columns of sessions.csv."
        yield Section("People and conditions", hint, [], menu="People and conditions", folded=True)
    for number, breakdowns in enumerate(columns, 1):
        sentences = [difference_sentence(each) for each in breakdowns if each.difference]
        hint = "With 95% intervals. A test has one value for each independent group and level."
        if not sentences:
            hint = (
                "With 95% intervals. Differences are not tested between people or groups, between "
                "many levels, or with too few independent groups."
            )
        exhibits = [
            Exhibit(f"column-{number}-{place}", subject_of(each), _level_table(each), place > 1)
            for place, each in enumerate(breakdowns, 1)
        ]
        yield Section(
            f"By {breakdowns[0].column}",
            hint,
            exhibits,
            menu="People and conditions" if number == 1 else "",
            folded=number > 1 or not sentences,
            html=render("findings_sentences.html", sentences=sentences, shown=len(sentences)),
        )


def _level_table(breakdown: Breakdown) -> ResultTable:
    value, form = ("Rate ratio", ".2f") if breakdown.effect else ("Backchannels per minute", ".1f")
    rows: list[list[Cell]] = [
        [each.name, each.sessions, each.groups, each.onsets, *estimate_cells(each.estimate, form)]
        for each in breakdown.levels
    ]
    return ResultTable(
        [breakdown.column, "Sessions", "Groups", "Backchannels", value, "Low", "High"], rows
    )
