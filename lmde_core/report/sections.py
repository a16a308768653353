"""An experiment's figures and tables in reading order: for its page, its report and its exports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lmde_core.evaluation.shifts import SHIFTS, SUPPORT_LEVEL
from lmde_core.evaluation.significance import LEAST_GROUPS
from lmde_core.report import figures, tables
from lmde_core.report.figures import Figure
from lmde_core.report.tables import ResultTable
from lmde_core.study.catalogue import LIVE, MODELS, title_of
from lmde_core.study.results import Fusion, Results
from lmde_core.wording import counted

_MOST_CURVES = 10
_MOST_BREAKDOWNS, _MOST_VALUES = 12, 40
_SELECTORS = {"lmde-sparse", "lmde-greedy", "joint", "individual", "unimodal"}
_METHODS = {
    "joint": "Joint selection adds the feature that helps most, until none helps.",
    "individual": "Individual selection keeps the cues that do best alone, in their best encoding.",
    "greedy": "Greedy selection adds the feature that helps each expert most.",
    "sparse": "Sparse selection keeps each expert’s first features on the L1 path.",
}
_FORMAT_1_CERTAINTY = (
    "These intervals come from resampling listeners, and p from a t-test on the sessions’ F1. Both "
    "overstate certainty where sessions share people, or listeners are few, so the summary at the "
    "top works out its own from the independent groups. Run it again for sound ones."
)


@dataclass(frozen=True)
class Exhibit:
    """`name` identifies it in the page and in exports. `folded` ones open on request."""

    name: str
    title: str
    content: ResultTable | Figure
    folded: bool = False
    lead: bool = False  # its first row is the main one

    @property
    def is_table(self) -> bool:
        return isinstance(self.content, ResultTable)


@dataclass(frozen=True)
class Section:
    """`menu` is the text of the page's link to it, if any. A `folded` one opens on request."""

    title: str
    hint: str
    exhibits: list[Exhibit]
    side_by_side: bool = False
    menu: str = ""
    folded: bool = False

    @property
    def anchor(self) -> str:
        return f"to-{_slug(self.menu)}"


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower())


def plain_models(results: Results) -> list[str]:
    """Those for any backchannel, with the main label duration."""
    return [name for name, model in results.models.items() if name == model.model]


def sections(results: Results) -> Iterator[Section]:
    """What most readers want comes first and is open. The rest is folded."""
    curves, *more_curves = _curves(results)
    yield _scores(results)
    yield replace(curves, menu="Curves")
    yield from _top_cues(results)
    details = {
        "Certainty": [_certainty(results)],
        "Listeners": _groups(results),
        "More curves": more_curves,
        "Label duration": _durations(results),
        "Gestures": _gestures(results),
        "Experts": _experts(results),
        "Selection": _selections(results),
        "Splits": [_splits(results)],
    }
    for menu, found in details.items():
        for place, section in enumerate(found):
            yield replace(section, menu="" if place else menu, folded=True)


def _splits(results: Results) -> Section:
    splits = Exhibit("splits", "Splits", tables.split_table(results))
    choices = Exhibit("choices", "What validation chose", tables.choice_table(results), folded=True)
    return Section("Splits and validation", "", [splits, choices])


def _curves(results: Results) -> Iterator[Section]:
    main, *others = names = plain_models(results)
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
            figure = figures.precision_recall(curves)
            yield Section(title, hint, [Exhibit(_slug(f"precision-recall{about}"), title, figure)])
            hint = ""


def _scores(results: Results) -> Section:
    names, models = plain_models(results), results.models
    hint = (
        "For UPA, a model makes as many predictions in each session as the listener made "
        "backchannels there. UPA is the share that hit, averaged over the sessions with their "
        "length as the weight. Offline models see the whole session, including what follows a "
        "moment."
    )
    if LIVE in models and results.format == 1:
        hint += " Live LMDE was scored 0.2 s before it could have acted, which flatters it."
    elif LIVE in models:
        hint += " Live LMDE sees past input only, and is scored at the moment that it decides."
    if silent := models[results.main].scores.sessions_without_backchannels:
        hint += (
            f" Without backchannels, so not in UPA or the means: {counted(silent, 'session')}."
            " False alarms there still count in the pooled scores."
        )
    frames = tables.frame_table(results, names)
    return Section(
        "Scores",
        hint,
        [
            Exhibit("scores", "Scores", tables.score_table(results, names), lead=True),
            Exhibit("frame-scores", "Frame by frame, instead of by peaks", frames, folded=True),
        ],
        menu="Scores",
    )


def _certainty(results: Results) -> Section:
    names, models = plain_models(results), results.models
    pairs = [
        (
            f"{models[c.model].title} − {models[c.against].title}",
            models[c.model],
            models[c.against],
            c,
        )
        for c in results.comparisons
        if c.against in names
    ]
    return Section(
        "How certain this is",
        _FORMAT_1_CERTAINTY
        if results.format == 1
        else certainty_hint(results.tested_groups(), results.comparisons[0].test == "sessions"),
        [
            Exhibit("differences", "Differences", tables.comparison_table(pairs)),
            Exhibit(
                "intervals",
                "Each model’s intervals",
                tables.certainty_table(results, names),
                folded=True,
            ),
        ],
    )


def certainty_hint(groups: int, published: bool) -> str:
    if groups < LEAST_GROUPS:
        hint = (
            f"There are too few independent groups to say: {groups} with backchannels "
            f"{'was' if groups == 1 else 'were'} tested, and intervals need {LEAST_GROUPS}. "
            "Add people, or cross-validate so that every group is tested."
        )
    else:
        hint = (
            f"Intervals come from leaving out each of the {groups} independent groups in turn. The "
            "two-sided p agrees with its interval, and is not corrected for the number of pairs."
        )
    if published:
        hint += (
            " The one-tailed p is the papers’ paired t-test on the sessions’ F1, which takes "
            "sessions to be independent."
        )
    return hint


def _durations(results: Results) -> Iterator[Section]:
    if durations := tables.by_duration(results):
        plots = [
            Exhibit(
                f"durations-{_slug(label)}",
                f"{label} against label duration",
                figures.lines(
                    {
                        t: ([*s], [getattr(v, name) for v in s.values()])
                        for t, s in durations.items()
                    },
                    "Training label (s)",
                    label,
                ),
            )
            for name, label in (("upa", "UPA"), ("mean_f1", "Mean F1"))
        ]
        table = Exhibit("durations", "Scores by label duration", tables.duration_table(results))
        yield Section("Label duration", "The hit window stays the same.", [table])
        yield Section("Scores against label duration", "", plots, side_by_side=True)


def _gestures(results: Results) -> Iterator[Section]:
    if names := [name for name, model in results.models.items() if model.gesture]:
        joint = results.setup.spec.gestures == "joint"
        hint = "One model tells the gestures apart." if joint else "Each gesture has its own model."
        table = Exhibit("gestures", "Scores by gesture", tables.score_table(results, names))
        yield Section("By gesture", f"{hint} Only that gesture’s onsets count as hits.", [table])


def _groups(results: Results) -> Iterator[Section]:
    exhibits = [
        Exhibit("listeners", "Scores by listener", tables.listener_table(results)),
        Exhibit("sessions", "By session", tables.session_table(results), folded=True),
    ]
    sessions = results.setup.sessions
    columns = [c for c in dict.fromkeys(c for s in sessions for c in s.columns) if c != "listener"]
    for number, column in enumerate(columns[:_MOST_BREAKDOWNS], 1):
        if 1 < len({session.columns.get(column) for session in sessions}) <= _MOST_VALUES:
            table = tables.breakdown_table(results, column)
            exhibits.append(Exhibit(f"breakdown-{number}", f"By {column}", table, folded=True))
    yield Section(
        f"{results.models[results.main].title} by listener",
        "From the quietest listener to the most responsive. Where no listener is named, each "
        "session counts as one.",
        exhibits,
    )


def _rankings_hint(results: Results) -> str:
    verdicts = {f.supported for ranking in results.rankings.values() for f in ranking.top}
    test = (
        f"more closely than the best feature of any expert does in {1 - SUPPORT_LEVEL:.1%} of "
        f"{SHIFTS} trials with the backchannels shifted in time"
    )
    if None in verdicts:
        finding = "These ranks were not tested against chance; run it again to have them tested."
    elif True in verdicts:
        finding = f"Each of these cues goes with backchannels {test}. That is no proof of cause."
    else:
        return (
            f"No cue beats chance: none of the ranked ones goes with backchannels {test}. The "
            "experts’ rankings may be noise."
        )
    return (
        f"{finding} They are ranked by how early they enter the model as an L1 penalty is relaxed. "
        "↑ makes a backchannel likelier, ↓ less likely. Rankings describe all sessions; no score "
        "depends on them. They leave out what the speaker does after a moment."
    )


def _top_cues(results: Results) -> Iterator[Section]:
    if results.rankings:
        top = Exhibit("top-cues", "Each expert’s top cues", tables.top_cues_table(results))
        yield Section("Which cues matter", _rankings_hint(results), [top], menu="Cues")


def _experts(results: Results) -> Iterator[Section]:
    for name, ranking in results.rankings.items():
        title = title_of(name)
        exhibits = [
            Exhibit(f"ranking-{_slug(name)}", f"{title} ranking", tables.ranking_table(ranking)),
            Exhibit(f"path-{_slug(name)}", f"{title} path", figures.regularisation_path(ranking)),
        ]
        hint = (
            f"{ranking.ranked:,} of {counted(ranking.features, 'feature')} entered the path. “Rank "
            "in folds” repeats the ranking on each training set. Those overlap, so even a feature "
            "that is only noise can keep its rank: go by “Beats chance”."
        )
        if not ranking.top:
            hint, exhibits = "No feature enters the path.", []
        yield Section(f"{title} expert", hint, exhibits, side_by_side=True)
    if results.fusions:
        yield fusion_section(results.fusions["Final model"], "the final model")


def _selections(results: Results) -> Iterator[Section]:
    for method, hint in _METHODS.items():
        if not (found := [s for s in results.selections if s.method == method]):
            continue
        table = tables.selection_table(found)
        exhibits = [Exhibit(f"{method}-steps", f"Steps of {method} selection", table)]
        if method in ("joint", "greedy"):
            series = {
                ", ".join(filter(None, [title_of(s.pool), s.fold])): (
                    [f"{n + 1}" for n in range(len(s.picks))],
                    [pick.score for pick in s.picks],
                )
                for s in found
                if method == "joint" or s.fold == found[0].fold
            }
            figure = figures.lines(series, "Features", "Validation score")
            exhibits.append(Exhibit(f"{method}-search", f"The {method} search", figure))
        yield Section(
            f"{method.capitalize()} selection", f"{hint} It sees training data only.", exhibits
        )


def state_title(state: str) -> str:
    """Results name a hidden state by its label and its number, as in "none 2"."""
    label, _, number = state.rpartition(" ")
    return f"{'no backchannel' if label == 'none' else label}, state {number}"


def fusion_section(fusion: Fusion, whose: str) -> Section:
    states = [*map(state_title, fusion.states)]
    weights = figures.heat_map(fusion.weights, fusion.inputs, states, "Hidden state", "Expert")
    mixing = Exhibit("mixing-weights", "Mixing weights", weights)
    if not fusion.transitions:
        weights["layout"]["height"] = 140 + 22 * len(fusion.inputs)
        hint = f"How strongly each expert’s output, and its means, draw {whose} into each state."
        return Section("How the experts are mixed", hint, [mixing])
    moves = figures.heat_map(fusion.transitions, states, states, "To", "From")
    return Section(
        "How the experts are mixed",
        f"First: how strongly each expert’s output draws {whose} into each hidden state. Then: its "
        "scores for moving between states; a high diagonal makes a state last.",
        [
            mixing,
            Exhibit("transitions", "Transitions", moves),
        ],
        side_by_side=True,
    )
