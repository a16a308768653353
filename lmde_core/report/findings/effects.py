"""The sections on single cues: their sentences, the forest plot and the lag curves."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmde_core.analysis.estimates import Effect, LagCurve, LagEffect
from lmde_core.report.findings.numbers import estimate_cells, moment
from lmde_core.report.findings.plots import forest, lag_plot
from lmde_core.report.findings.sentences import (
    effect_remarks,
    effect_sentence,
    leading_and_other,
    limits,
    verdict,
)
from lmde_core.report.findings.site import Site
from lmde_core.report.pages import render
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable, formatted, p_value
from lmde_core.study.findings import Findings

_LAG_COLUMNS = ["From", "To", *["Ratio", "Low", "High"] * 2, "Backchannels", "Adjusted p"]
_LAG_GROUPS = (("Lag (s)", 2), ("Adjusted, with 95% interval", 3), ("Raw", 3), ("", 2))
_LAG_TITLE = "When backchannels come"
_LAG_HINT = (
    "The rate of backchannels in each half second around the cue, as a ratio to the rate without "
    "it. A lag without any backchannel is left blank."
)


class _Link(NamedTuple):
    text: str
    address: str  # empty in a report, which has no timeline


def _examples(effect: Effect, findings: Findings, site: Site | None) -> list[_Link]:
    links = []
    for example in effect.examples:
        session = findings.setup.sessions[example.session]
        address = site.timeline_at(session.recording, example.cue_time) if site else ""
        links.append(_Link(f"{session.name} at {example.cue_time:.1f} s", address))
    return links


def summary_section(findings: Findings, site: Site | None) -> Section:
    def described(effects: list[Effect]) -> list[tuple[str, str, list[_Link]]]:
        return [
            (effect_sentence(each), effect_remarks(each), _examples(each, findings, site))
            for each in effects
        ]

    leading, others = leading_and_other(findings.cues.effects)
    html = render(
        "findings_summary.html",
        verdict=verdict(findings.cues),
        leading=described(leading),
        others=described(others),
        limits=list(limits(findings.cues)),
    )
    return Section("What brings a backchannel", "", [], html=html)


def _lag_cells(lag: LagEffect) -> list[Cell]:
    ratios = [*estimate_cells(lag.adjusted), *estimate_cells(lag.raw)]
    bounds = [formatted(bound, ".1f") for bound in (lag.lag_from, lag.lag_to)]
    return [*bounds, *ratios, lag.onsets, p_value(lag.p_adjusted)]


def _effect_table(effects: Sequence[Effect]) -> ResultTable:
    rows: list[list[Cell]] = [
        [each.window.cue, each.window.anchor, *_lag_cells(each.peak)] for each in effects
    ]
    return ResultTable(["Cue", "From its", *_LAG_COLUMNS], rows, (("", 2), *_LAG_GROUPS))


def forest_sections(findings: Findings, site: Site | None) -> Iterator[Section]:
    leading, others = leading_and_other(findings.cues.effects)
    if not leading:
        return
    examples = [_examples(effect, findings, site) for effect in leading]
    figure = forest(leading, [links[0].address if links else "" for links in examples])
    hint = (
        "The leading effects of each kind of cue, at the lag with the most evidence, with 95% "
        "intervals. Where the raw ratio is further from 1, the adjustment explains a part of it."
    )
    if site:
        hint += " Click a point for an example on the timeline."
    table = _effect_table([*leading, *others])
    exhibits = [
        Exhibit("forest", "Forest plot", figure, values=_effect_table(leading)),
        Exhibit("supported-effects", "Every supported effect as a table", table, folded=True),
    ]
    yield Section("How strong the effects are", hint, exhibits, menu="Effects")


def lag_table(curve: LagCurve) -> ResultTable:
    rows: list[list[Cell]] = []
    for lag in curve.lags:
        reading = "supported" if lag.supported else "not supported"
        rows.append(["before the cue" if lag.is_before_cue else reading, *_lag_cells(lag)])
    return ResultTable(["Effect", *_LAG_COLUMNS], rows, (("", 1), *_LAG_GROUPS))


def lag_name(number: int) -> str:
    return f"lag-curve-{number}"


def _lag_exhibit(curves: Sequence[LagCurve], number: int, folded: bool = False) -> Exhibit:
    curve = curves[number]
    return Exhibit(lag_name(number), f"Around when {moment(curve)}", lag_plot(curve), folded)


def lag_sections(findings: Findings, site: Site | None) -> Iterator[Section]:
    """A site shows the curve that its reader picks, and a report those of the effects."""
    curves = findings.cues.curves
    numbers = {(each.expert, each.cue, each.anchor): n for n, each in enumerate(curves)}
    leading, others = leading_and_other(findings.cues.effects)
    windows = [effect.window for effect in [*leading, *others]]
    supported = [numbers[each.expert, each.cue, each.anchor or "start"] for each in windows]
    if site and curves:
        choices = {str(number): number for number in range(len(curves))}
        chosen = choices.get(site.curve, supported[0] if supported else 0)
        table = Exhibit(f"{lag_name(chosen)}-table", "As a table", lag_table(curves[chosen]), True)
        exhibits = [_lag_exhibit(curves, chosen), table]
        html = render("findings_picker.html", curves=curves, chosen=chosen, moment=moment)
        yield Section(_LAG_TITLE, _LAG_HINT, exhibits, menu="Lag curve", html=html)
    elif supported:
        first, *rest = dict.fromkeys(supported)
        yield Section(_LAG_TITLE, _LAG_HINT, [_lag_exhibit(curves, first)], menu="Lag curves")
        if rest:
            exhibits = [_lag_exhibit(curves, number, folded=True) for number in rest]
            yield Section("The other effects’ lag curves", "", exhibits, folded=True)
