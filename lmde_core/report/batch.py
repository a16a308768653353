"""What a batch's runs say about each setting. Only scores from like runs are ever compared."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from statistics import mean
from typing import NamedTuple, TypeVar

from lmde_core.report import figures
from lmde_core.report.sections import Exhibit, Section
from lmde_core.wording import counted, listed, some

_TIE = 0.0005  # scores are shown to three decimals
Key = TypeVar("Key")


class BatchRun(NamedTuple):
    """A run of a batch. It has scores once it has finished.

    Attributes:
        conditions: in words, all that must be equal for validation scores to be compared.
        settings: its value of each thing that varies, other than the seed.
        tested: equal for runs that were tested on the same sessions and onsets.
    """

    id: int
    conditions: tuple[tuple[str, str], ...]
    settings: tuple[tuple[str, str], ...]
    seed: int
    tested: str = ""
    validation: float | None = None
    upa: float | None = None


class MeanScores(NamedTuple):
    """One combination of settings, on the seeds that every rival has."""

    settings: str
    validation: float
    upa: float | None
    ids: list[int]


class BestSettings(NamedTuple):
    """Several `best` are a tie. With none, `remark` says why; else it says what did not count."""

    series: str
    best: list[MeanScores]
    runner_up: MeanScores | None = None
    remark: str = ""


def _differing(described: Iterable[tuple[tuple[str, str], ...]]) -> list[str]:
    values: dict[str, set[str]] = defaultdict(set)
    for pairs in dict.fromkeys(described):
        for name, value in pairs:
            values[name].add(value)
    return [name for name in values if len(values[name]) > 1]


def _series(runs: Sequence[BatchRun]) -> dict[str, list[BatchRun]]:
    """The runs that have the same conditions, named by those in which they differ from the rest."""
    alike: dict[tuple[tuple[str, str], ...], list[BatchRun]] = defaultdict(list)
    for run in runs:
        alike[run.conditions].append(run)
    differing = _differing(alike)
    named: dict[str, list[BatchRun]] = {}
    for ((_, dataset), *others), own in alike.items():
        words = [f"{name} {value}" for name, value in others if name in differing]
        named[", ".join([dataset, *words])] = own
    return named


def _shared(rivals: Mapping[Key, Mapping[Hashable, BatchRun]]) -> dict[Key, list[BatchRun]]:
    """Each rival's runs in the cells that all of them have."""
    cells = [set(own) for own in rivals.values()]
    common = set.intersection(*cells) if cells else set()
    return {key: [own[cell] for cell in own if cell in common] for key, own in rivals.items()}


def _mean(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return mean(known) if known else None


def best_settings(runs: Sequence[BatchRun]) -> list[BestSettings]:
    """For each series, the best settings on validation. The luckiest seed is no better."""
    series = _series(runs)
    if any(_differing(run.settings for run in own) for own in series.values()):
        return [_best_of_series(name, own) for name, own in series.items()]
    if differing := _differing(run.conditions for run in runs):
        why = f"The runs differ in their {listed(differing)}, so their scores cannot be ranked."
    else:
        why = "All runs have the same settings, and a seed is not something to choose."
    return [BestSettings("", [], remark=why)]


def _best_of_series(series: str, runs: Sequence[BatchRun]) -> BestSettings:
    differing = _differing(run.settings for run in runs)
    rivals: dict[str, dict[Hashable, BatchRun]] = defaultdict(dict)
    for run in runs:
        words = ", ".join(f"{name} {value}" for name, value in run.settings if name in differing)
        own = rivals[words]
        if run.validation is not None:
            own.setdefault((run.seed, run.tested), run)
    if len(rivals) == 1:
        return BestSettings(series, [], remark="It has only one combination of settings.")
    absent = [words for words, own in rivals.items() if not own]
    remarks = [f"No run has finished with {some(absent, 3)}."] if absent else []
    shared = _shared({words: own for words, own in rivals.items() if own})
    if len(shared) < 2:
        return BestSettings(series, [], remark=remarks[0])
    if not all(shared.values()):
        remarks.append("No seed has a finished run, with the same test data, for every setting.")
        return BestSettings(series, [], remark=" ".join(remarks))
    unmatched = sum(len(rivals[words]) - len(own) for words, own in shared.items())
    if unmatched:
        remarks.append(
            f"This leaves out {counted(unmatched, 'finished run')} with a seed that another "
            "setting lacks."
        )
    ranked = [
        MeanScores(
            words,
            _mean(run.validation for run in own) or 0.0,
            _mean(run.upa for run in own),
            [run.id for run in own],
        )
        for words, own in shared.items()
    ]
    ranked.sort(key=lambda scores: -scores.validation)
    best = [each for each in ranked if ranked[0].validation - each.validation < _TIE]
    runner_up = ranked[len(best)] if len(ranked) > len(best) else None
    return BestSettings(series, best, runner_up, " ".join(remarks))


def batch_sections(runs: Sequence[BatchRun], settings: Sequence[str]) -> Iterator[Section]:
    """Plots against each of `settings`, and against the seed if that varies."""
    finished = {}
    for name, own in _series(runs).items():
        if done := [run for run in own if run.validation is not None]:
            finished[name] = done
    if not finished:
        return
    shown: list[str | None] = [*settings]
    if len({run.seed for run in runs}) > 1:
        shown.append(None)
    for number, setting in enumerate(shown, 1):
        yield _section(number, setting, finished)


def _by_value(runs: Sequence[BatchRun], setting: str | None) -> dict[str, list[BatchRun]]:
    rivals: dict[str, dict[Hashable, BatchRun]] = defaultdict(dict)
    for run in runs:
        if setting is None:
            rivals[str(run.seed)].setdefault(run.settings, run)
        else:
            others = dict(run.settings)
            value = others.pop(setting)
            rivals[value].setdefault((*others.values(), run.seed, run.tested), run)
    return _shared(rivals)


def _section(number: int, setting: str | None, series: Mapping[str, list[BatchRun]]) -> Section:
    name = setting or "Seed"
    found = {label: _by_value(own, setting) for label, own in series.items()}
    hint = "Means over the other settings and seeds. Choose by validation, not by the test."
    if setting is None:
        hint = "This spread is luck. Report the mean over seeds, not the best one."
    elif all(len(by_value) == 1 for by_value in found.values()):
        hint = "Its values have no like runs, so these scores cannot be ranked."
    plotted = {label: by_value for label, by_value in found.items() if all(by_value.values())}
    if not plotted:
        return Section(name, "No plot: its values have no finished runs that are alike.", [])
    used = sum(len(own) for by_value in plotted.values() for own in by_value.values())
    unused = sum(map(len, series.values())) - used
    if unused:
        hint += f" This leaves out {counted(unused, 'run')} without a match at every value."
    exhibits = []
    for score, title in (("validation", "Validation score"), ("upa", "Test UPA")):
        lines = {
            label: (
                [*by_value],
                [_mean(getattr(run, score) for run in own) for own in by_value.values()],
            )
            for label, by_value in plotted.items()
        }
        figure = figures.lines(lines, name, title)
        figure["layout"]["xaxis"]["type"] = "category"
        exhibits.append(Exhibit(f"{score}-{number}", f"{title} against {name}", figure))
    return Section(name, hint, exhibits, side_by_side=True)
