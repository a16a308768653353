"""A dataset's histograms of cues around backchannels."""

from lmde_core.report.figures import PALETTE, Figure, layout
from lmde_core.report.pages import render
from lmde_core.study.catalogue import title_of
from lmde_core.study.description import BIN_SECONDS, LAGS, Description, Histogram


def histograms_fragment(description: Description) -> str:
    return render(
        "histograms.html", description=description, co_occurrence=co_occurrence, title_of=title_of
    )


def co_occurrence(histogram: Histogram) -> Figure:
    lags = (LAGS[:-1] + BIN_SECONDS / 2).tolist()
    traces = [
        {"type": "bar", "name": "starts", "y": histogram.starts, "marker": {"color": PALETTE[5]}},
        {
            "name": "ends",
            "y": histogram.ends,
            "mode": "lines",
            "line": {"color": PALETTE[1], "shape": "hvh"},
        },
        {
            "name": "by chance",
            "y": [histogram.chance] * len(lags),
            "mode": "lines",
            "line": {"color": "#6b7280", "dash": "dot", "width": 1.5},
        },
    ]
    return {
        "data": [trace | {"x": lags} for trace in traces],
        "layout": layout(
            {"title": "Seconds from the onset", "zerolinecolor": "#111827", "dtick": 1},
            {"title": "Count", "rangemode": "tozero"},
            showlegend=False,
            bargap=0.08,
            hovermode="x unified",
            margin={"l": 10, "r": 10, "t": 8, "b": 10},
        ),
    }
