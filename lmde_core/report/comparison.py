"""Several experiments side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from lmde_core.report import figures, tables
from lmde_core.report.sections import Exhibit, Section, certainty_hint
from lmde_core.report.settings import labelled_settings, nearest_recipe
from lmde_core.report.tables import Cell, ResultTable
from lmde_core.study.catalogue import title_of
from lmde_core.study.results import Comparison, Results, jackknife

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
        yield from _scores(group, baseline, suffix, f"-{number}" if number > 1 else "")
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
        {"Nearest recipe": nearest_recipe(r.setup).title, "LMDE version": r.libraries["lmde"]}
        | labelled_settings(r)
        for r in experiments.values()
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


def _scores(group: Named, baseline: str, suffix: str, tag: str) -> Iterator[Section]:
    mains = {name: results.models[results.main] for name, results in group.items()}
    rows: list[list[Cell]] = [
        [
            name,
            m.title,
            m.scores.upa,
            r.models["chance"].scores.upa,
            m.scores.pooled_f1,
            m.scores.mean_f1,
            r.validation_score(),
        ]
        for (name, m), r in zip(mains.items(), group.values(), strict=True)
    ]
    scores = ["UPA", "UPA by chance", "Pooled F1", "Mean F1", "Validation score"]
    hint = "Other sets have other sessions, onsets or hit windows, and cannot be ranked against it."
    curves = figures.precision_recall([("", name, model) for name, model in mains.items()])
    yield Section(
        f"Scores{suffix}",
        hint if suffix else "",
        [
            Exhibit(f"scores{tag}", "Scores", ResultTable(["Experiment", "Model", *scores], rows)),
            Exhibit(f"curves{tag}", "Precision and recall", curves),
        ],
        menu=f"Scores{suffix}",
    )
    first = baseline if baseline in mains else next(iter(mains))
    base, others = mains[first], [(name, m) for name, m in mains.items() if name != first]
    if not others:
        return
    setups = [results.setup for results in group.values()]
    pairs = [
        (f"{name} − {first}", model, base, Comparison.of(mains, name, first, *setups))
        for name, model in others
    ]
    groups = jackknife(base.sessions, *setups).informative([*base.sessions.values()])

    def gap(name: str, listener: str) -> float | None:
        one, other = mains[name].listeners.get(listener), base.listeners[listener].upa
        return None if one is None or one.upa is None or other is None else one.upa - other

    by_listener: list[list[Cell]] = [
        [listener, s.backchannels, s.upa, *(gap(name, listener) for name, _ in others)]
        for listener, s in base.listeners.items()
    ]
    table = ResultTable(
        ["Listener", "Backchannels", first, *(name for name, _ in others)],
        by_listener,
        (("", 2), ("UPA", 1), ("Difference", len(others))),
    )
    yield Section(
        f"Differences{suffix}",
        certainty_hint(groups, pairs[0][-1].test == "sessions"),
        [
            Exhibit(f"differences{tag}", "Differences", tables.comparison_table(pairs)),
            Exhibit(f"listeners{tag}", "Differences by listener", table, folded=True),
        ],
        menu=f"Differences{suffix}",
    )


def _rankings(experiments: Named) -> Iterator[Section]:
    exhibits = []
    for number, expert in enumerate(
        dict.fromkeys(e for r in experiments.values() for e in r.rankings), 1
    ):
        columns = {
            name: [tables.feature_words(feature) for feature in r.rankings[expert].top]
            for name, r in experiments.items()
            if expert in r.rankings
        }
        rows: list[list[Cell]] = [
            [str(n + 1), *(column[n] if n < len(column) else "" for column in columns.values())]
            for n in range(_RANKS_COMPARED)
        ]
        exhibits.append(
            Exhibit(
                f"ranking-{number}",
                title_of(expert),
                ResultTable(["Order", *columns], rows),
                folded=True,
            )
        )
    if exhibits:
        yield Section("Rankings", "Each expert’s first features.", exhibits, menu="Rankings")
