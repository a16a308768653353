"""What a batch's runs say about each setting."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import NamedTuple

from lmde_core.report import figures
from lmde_core.report.sections import Exhibit, Section


class Point(NamedTuple):
    """A finished run of a batch. Runs of one `series` have the same data and hit window."""

    series: str
    settings: Mapping[str, str]
    validation: float
    upa: float | None


def batch_sections(
    points: Sequence[Point], settings: Mapping[str, Sequence[str]]
) -> Iterator[Section]:
    """`settings` lists the values of each setting that varies."""
    for number, (setting, values) in enumerate(settings.items(), 1):
        exhibits = []
        for name, title in (("validation", "Validation score"), ("upa", "Test UPA")):
            found: dict[str, dict[str, list[float]]] = {
                point.series: {v: [] for v in values} for point in points
            }
            for point in points:
                if (score := getattr(point, name)) is not None:
                    found[point.series][point.settings[setting]].append(score)
            series = {
                label: ([v for v in by if by[v]], [mean(s) for s in by.values() if s])
                for label, by in found.items()
            }
            figure = figures.lines(series, setting, title)
            figure["layout"]["xaxis"]["type"] = "category"
            exhibits.append(Exhibit(f"{name}-{number}", f"{title} against {setting}", figure))
        hint = "Means over the other settings. Choose by the left plot, and report the right one."
        if setting == "Seed":
            hint = "This spread is luck. Report the mean over seeds, not the best one."
        yield Section(setting, hint, exhibits, side_by_side=True)
