"""Precision-recall curves."""

from collections.abc import Iterator, Sequence
from typing import Any

from lmde_core.report.figures import Figure, Style, as_text, layout, model_styles
from lmde_core.report.sections import Exhibit, Section, slug
from lmde_core.study.catalogue import MODELS
from lmde_core.study.results import ModelResult, Results

_MOST_CURVES = 10
_SELECTORS = {"lmde-sparse", "lmde-greedy", "joint", "individual", "unimodal"}


def curve_sections(results: Results) -> Iterator[Section]:
    names = results.plain_models()
    main, *others = names
    experts = [name for name in others if name not in MODELS and not name.endswith("-sparse")]
    selected = [name for name in others if name in _SELECTORS or name.endswith("-sparse")]
    plots = {"": others}
    if len(names) > _MOST_CURVES:
        plots = {
            ": the experts": experts,
            ": other models": [name for name in others if name not in (*experts, *selected)],
            ": selected features": selected,
        }
    spec = results.setup.spec
    hint = (
        "Pooled over the test sessions. Each marker is the operating point that validation chose. "
        f"A hit is a peak from {spec.hit_before:g} s before a backchannel’s onset to "
        f"{spec.hit_after:g} s after it."
    )
    for about, shown in plots.items():
        if shown:
            curves = [(n, results.models[n].title, results.models[n]) for n in (main, *shown)]
            title = f"Precision and recall{about}"
            figure = precision_recall(curves)
            yield Section(title, hint, [Exhibit(slug(f"precision-recall{about}"), title, figure)])
            hint = ""


def precision_recall(curves: Sequence[tuple[str, str, ModelResult]]) -> Figure:
    """Each curve comes with its style's name and its title. The first is the main one."""
    styles = model_styles([name for name, _, _ in curves])
    traces = []
    for place, (_, title, model) in enumerate(curves):
        traces += _curve_and_marker(as_text(title), model, styles[place], place)
    return {
        "data": traces,
        "layout": layout(
            {"title": "Recall", "range": [0, 1.01]},
            {"title": "Precision", "rangemode": "tozero"},
        ),
    }


def _curve_and_marker(
    title: str, model: ModelResult, style: Style, place: int
) -> list[dict[str, Any]]:
    is_main = place == 0
    has_curve = len(model.recall) > 1  # a rule has one point
    common = {"name": title, "legendgroup": str(place), "zorder": -place}
    hover = "Recall %{x:.3f}<br>Precision %{y:.3f}"
    curve = {
        "x": model.recall,
        "y": model.precision,
        "mode": "lines",
        "line": {"color": style.colour, "dash": style.dash, "width": 3 if is_main else 1.6},
        "hovertemplate": hover,
        "showlegend": has_curve,
    }
    marker = {
        "name": f"{title}, operating point" if has_curve else title,
        "x": [model.scores.pooled_recall],
        "y": [model.scores.pooled_precision],
        "mode": "markers",
        "marker": {
            "color": style.colour,
            "symbol": style.symbol,
            "size": 17 if is_main else 11,
            "line": {"color": "white", "width": 1},
        },
        "hovertemplate": f"Operating point<br>{hover}",
        "showlegend": not has_curve,
    }
    return [common | curve, common | marker]
