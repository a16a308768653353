"""Which cues matter: each expert's ranking, and the regularisation path behind it."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from lmde_core.evaluation.shifts import SHIFTS, SUPPORT_LEVEL
from lmde_core.report.figures import Figure, as_text, layout, nth_style
from lmde_core.report.sections import Exhibit, Section, slug
from lmde_core.report.tables import Cell, Numbers, ResultTable
from lmde_core.study.catalogue import title_of
from lmde_core.study.results import (
    ExpertRanking,
    RankedFeature,
    Results,
)
from lmde_core.wording import counted

_TOP_RANKS = 5
_PATHS_DRAWN = 7


def top_cue_sections(results: Results) -> Iterator[Section]:
    if results.rankings:
        top = Exhibit("top-cues", "Each expert’s top cues", _top_cues_table(results))
        yield Section("Which cues matter", _rankings_hint(results), [top], menu="Cues")


def _rankings_hint(results: Results) -> str:
    supported = {feature.supported for feature in results.ranked_features()}
    test = (
        f"more closely than the best feature of any expert does in {1 - SUPPORT_LEVEL:.1%} of "
        f"{SHIFTS} trials with the backchannels shifted in time"
    )
    if None in supported:
        finding = "These ranks were not tested against chance; run it again to have them tested."
    elif True in supported:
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


def ranking_sections(results: Results) -> Iterator[Section]:
    for name, ranking in results.rankings.items():
        title = title_of(name)
        exhibits = [
            Exhibit(f"ranking-{slug(name)}", f"{title} ranking", _ranking_table(ranking)),
            Exhibit(f"path-{slug(name)}", f"{title} path", _regularisation_path(ranking)),
        ]
        hint = (
            f"{ranking.ranked:,} of {counted(ranking.features, 'feature')} entered the path. “Rank "
            "in folds” repeats the ranking on each training set. Those overlap, so even a feature "
            "that is only noise can keep its rank: go by “Beats chance”."
        )
        if not ranking.top:
            hint, exhibits = "No feature enters the path.", []
        yield Section(f"{title} expert", hint, exhibits, side_by_side=True)


def feature_words(feature: RankedFeature) -> str:
    arrow = "↑" if feature.raises else "↓"
    doubt = "; could be chance" if feature.supported is False else ""
    return f"{arrow} {feature.cue}\n{feature.timing}{doubt}"


def _top_cues_table(results: Results) -> ResultTable:
    columns = [_top_cues(ranking) for ranking in results.rankings.values()]
    rows: list[list[Cell]] = [
        [str(order), *cues] for order, cues in enumerate(zip_longest(*columns, fillvalue=""), 1)
    ]
    return ResultTable(["Order", *map(title_of, results.rankings)], rows)


def _top_cues(ranking: ExpertRanking) -> list[str]:
    """The first cues that chance does not explain. A cue stands once, for its best timing."""
    cues: dict[str, str] = {}
    for feature in ranking.top:
        if feature.supported is not False:
            cues.setdefault(feature.cue, feature_words(feature))
    return list(cues.values())[:_TOP_RANKS] or ["none beats chance"]


def _ranking_table(ranking: ExpertRanking) -> ResultTable:
    rows: list[list[Cell]] = [
        [
            str(feature.rank),
            f"{feature.cue}\n{feature.timing}",
            "↑\xa0raises" if feature.raises else "↓\xa0lowers",
            _support(feature),
            _ranks_in_folds(feature.fold_ranks),
            feature.occurrences,
        ]
        for feature in ranking.top
    ]
    columns = ["Rank", "Feature", "Effect", "Beats chance", "Rank in folds", "Occurrences"]
    return ResultTable(columns, rows)


def _support(feature: RankedFeature) -> str:
    if feature.p_adjusted is None:
        return Numbers("not tested", {"": None, "p": None})
    text = f"{'yes' if feature.supported else 'no'}\np\xa0=\xa0{feature.p_adjusted:.3f}"
    return Numbers(text, {"": int(bool(feature.supported)), "p": feature.p_adjusted})


def _ranks_in_folds(ranks: Sequence[int | None]) -> str:
    known = [rank for rank in ranks if rank]
    best, worst = min(known, default=None), max(known, default=None)
    lower = len(ranks) - len(known)
    lines = []
    if known:
        lines.append(str(best) if best == worst else f"{best}–{worst}")
    if lower:
        lines.append(f"lower in {lower} of {len(ranks)}")
    parts = {"best": best, "worst": worst, "lower in": lower, "out of": len(ranks)}
    return Numbers("\n".join(lines), parts)


def _regularisation_path(ranking: ExpertRanking) -> Figure:
    traces = [
        {
            "x": ranking.penalties,
            "y": feature.weights,
            "mode": "lines",
            "name": as_text(f"{feature.cue}, {feature.timing}"),
            "line": {"color": nth_style(n).colour, "dash": nth_style(n).dash, "width": 2},
            "hovertemplate": "Penalty %{x:.3g}<br>Weight %{y:.3f}",
        }
        for n, feature in enumerate(ranking.top[:_PATHS_DRAWN])
    ]
    return {
        "data": traces,
        "layout": layout(
            {"title": "L1 penalty", "type": "log", "autorange": "reversed", "dtick": 1},
            {"title": "Weight towards a backchannel"},
            legend={"orientation": "h", "y": -0.22, "yanchor": "top", "font": {"size": 11}},
            showlegend=True,
        ),
    }
