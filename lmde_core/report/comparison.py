"""Several experiments side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from lmde_core.report.experiment.certainty import ComparedPair, certainty_hint, comparison_table
from lmde_core.report.experiment.curves import precision_recall
from lmde_core.report.experiment.rankings import feature_words
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.settings import labelled_settings, nearest_recipe
from lmde_core.report.tables import Cell, ResultTable
from lmde_core.study.catalogue import title_of
from lmde_core.study.results import Comparison, ModelResult, Results, jackknife

_RANKS_COMPARED = 10
Named = Mapping[str, Results]


def comparison_sections(experiments: Named, baseline: str) -> Iterator[Section]:
    """A set of comparable experiments that lacks the `baseline` has its first for one."""
    alike: dict[str, dict[str, Results]] = defaultdict(dict)
    for name, results in experiments.items():
        alike[results.test_basis][name] = results
    yield _settings(experiments)
    for number, group in enumerate(alike.values(), 1):
        suffix = f", set {number}" if len(alike) > 1 else ""
        tag = f"-{number}" if number > 1 else ""
        yield _score_section(group, suffix, tag)
        if len(group) > 1:
            yield _difference_section(group, baseline, suffix, tag)
    yield from _rankings(experiments)


def _files(results: Results) -> frozenset[tuple[str, float]]:
    return frozenset((file.digest, file.offset) for file in results.setup.files)


def _versions(experiments: list[Results]) -> list[str]:
    """Each one's dataset, with a number if others had other files under that name."""
    titles = []
    for results in experiments:
        name = results.setup.dataset
        known = list(dict.fromkeys(_files(r) for r in experiments if r.setup.dataset == name))
        number = known.index(_files(results)) + 1
        titles.append(f"{name}, version {number}" if len(known) > 1 else name)
    return titles


def _settings(experiments: Named) -> Section:
    settings = [
        {
            "Nearest recipe": nearest_recipe(results.setup).title,
            "LMDE version": results.libraries["lmde"],
            **labelled_settings(results),
        }
        for results in experiments.values()
    ]
    names = dict.fromkeys(name for each in settings for name in each)
    rows: list[list[Cell]] = [
        [name, *(each.get(name) or "–" for each in settings)] for name in names
    ]
    rows.append(["The dataset’s files", *_versions(list(experiments.values()))])
    differing = [row for row in rows if len(set(row[1:])) > 1]
    title = "Settings that differ"
    if not differing:
        return Section(title, "None do.", [], menu="Settings")
    table = Exhibit("settings", title, ResultTable(["Setting", *experiments], differing))
    return Section(
        title, "A dash: not set, or without a say in that run.", [table], menu="Settings"
    )


def _score_section(group: Named, suffix: str, tag: str) -> Section:
    rows: list[list[Cell]] = []
    curves = []
    for name, results in group.items():
        model = results.models[results.main]
        scores = model.scores
        row: list[Cell] = [name, model.title, scores.upa, results.models["chance"].scores.upa]
        rows.append([*row, scores.pooled_f1, scores.mean_f1, results.validation_score()])
        curves.append(("", name, model))
    titles = ["UPA", "UPA by chance", "Pooled F1", "Mean F1", "Validation score"]
    hint = "Other sets have other sessions, onsets or hit windows, and cannot be ranked against it."
    return Section(
        f"Scores{suffix}",
        hint if suffix else "",
        [
            Exhibit(f"scores{tag}", "Scores", ResultTable(["Experiment", "Model", *titles], rows)),
            Exhibit(f"curves{tag}", "Precision and recall", precision_recall(curves)),
        ],
        menu=f"Scores{suffix}",
    )


def _difference_section(group: Named, baseline: str, suffix: str, tag: str) -> Section:
    mains = {name: results.models[results.main] for name, results in group.items()}
    if baseline not in mains:
        baseline = next(iter(mains))
    base = mains[baseline]
    setups = [results.setup for results in group.values()]
    pairs = []
    for name, model in mains.items():
        if name != baseline:
            comparison = Comparison.of(mains, name, baseline, *setups)
            pairs.append(ComparedPair(f"{name} − {baseline}", model, base, comparison))
    groups = jackknife(base.sessions, *setups).informative([*base.sessions.values()])
    by_listener = _listener_table(mains, baseline)
    return Section(
        f"Differences{suffix}",
        certainty_hint(groups, pairs[0].comparison.test == "sessions"),
        [
            Exhibit(f"differences{tag}", "Differences", comparison_table(pairs)),
            Exhibit(f"listeners{tag}", "Differences by listener", by_listener, folded=True),
        ],
        menu=f"Differences{suffix}",
    )


def _listener_table(mains: Mapping[str, ModelResult], baseline: str) -> ResultTable:
    others = [name for name in mains if name != baseline]
    rows: list[list[Cell]] = []
    for listener, base in mains[baseline].listeners.items():
        row: list[Cell] = [listener, base.backchannels, base.upa]
        for name in others:
            own = mains[name].listeners.get(listener)
            if own is None or own.upa is None or base.upa is None:
                row.append(None)
            else:
                row.append(own.upa - base.upa)
        rows.append(row)
    groups = (("", 2), ("UPA", 1), ("Difference", len(others)))
    return ResultTable(["Listener", "Backchannels", baseline, *others], rows, groups)


def _rankings(experiments: Named) -> Iterator[Section]:
    experts = dict.fromkeys(name for results in experiments.values() for name in results.rankings)
    exhibits = [
        Exhibit(f"ranking-{n}", title_of(expert), _ranking_table(experiments, expert), folded=True)
        for n, expert in enumerate(experts, 1)
    ]
    if exhibits:
        yield Section("Rankings", "Each expert’s first features.", exhibits, menu="Rankings")


def _ranking_table(experiments: Named, expert: str) -> ResultTable:
    columns = {
        name: [feature_words(feature) for feature in results.rankings[expert].top]
        for name, results in experiments.items()
        if expert in results.rankings
    }
    rows: list[list[Cell]] = []
    for place in range(_RANKS_COMPARED):
        cells = [column[place] if place < len(column) else "" for column in columns.values()]
        rows.append([str(place + 1), *cells])
    return ResultTable(["Order", *columns], rows)
