"""What each modality adds, and the learning curve."""

from collections.abc import Iterator

from lmde_core.evaluation.significance import LEAST_GROUPS
from lmde_core.report import figures
from lmde_core.report.experiment.certainty import ComparedPair, certainty_hint, comparison_table
from lmde_core.report.experiment.summary import in_points
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable, between, formatted
from lmde_core.study.catalogue import title_of
from lmde_core.study.follow_ups import FOLLOW_UPS
from lmde_core.study.results import Results
from lmde_core.wording import listed

_NO_INTERVAL = f"cannot be said: that takes {LEAST_GROUPS} tested groups with backchannels"


def follow_up_sections(results: Results) -> Iterator[Section]:
    if not results.models[results.main].scores.backchannels:
        return
    if results.ablations:
        yield _ablation_section(results)
    if results.learning_curve:
        yield _learning_section(results)


def _ablation_section(results: Results) -> Section:
    main = results.models[results.main]
    pairs = [
        ComparedPair(title_of(each.expert), main, each.result, each.comparison)
        for each in results.ablations
    ]
    differences = comparison_table(pairs)
    rows: list[list[Cell]] = [
        [pair.title, main.scores.upa, pair.against.scores.upa, *row[1:]]
        for pair, row in zip(pairs, differences.rows, strict=True)
    ]
    _, (_, span), other = differences.groups
    columns = ["Expert", "With it", "Without it", *differences.columns[1:]]
    table = ResultTable(columns, rows, (("", 1), ("UPA", span + 2), other))
    hint = (
        f"{ablation_verdict(results)} {main.title} was trained again without each expert, on the "
        "same folds. Experts that carry the same information stand in for each other, so one that "
        "adds nothing here may still predict well alone. "
        + certainty_hint(results.tested_groups(), pairs[0].comparison.test == "sessions")
    )
    title = FOLLOW_UPS["ablation"]
    return Section(title, hint, [Exhibit("modalities", title, table)], menu="Modalities")


def ablation_verdict(results: Results) -> str:
    lowers, raises = [], []
    for each in results.ablations:
        if each.comparison.intervals is None:
            return f"Whether any expert adds to the others {_NO_INTERVAL}."
        low, high = each.comparison.intervals.upa
        if low > 0:
            lowers.append(title_of(each.expert))
        elif high < 0:
            raises.append(title_of(each.expert))
    verdict = "No expert is shown to add to the others."
    if lowers:
        verdict = f"UPA is lower without {listed(lowers, 'or')}, by more than its uncertainty."
    if raises:
        verdict += f" It is higher without {listed(raises, 'or')}."
    return verdict


def _learning_section(results: Results) -> Section:
    points = results.learning_curve
    rows: list[list[Cell]] = []
    for point in points:
        scores, intervals = point.result.scores, point.result.intervals
        gain = point.to_all.intervals if point.to_all else None
        row: list[Cell] = [formatted(point.share, ".0%")]
        row += [formatted(size, ".1f") for size in (point.groups, point.sessions, point.minutes)]
        row += [scores.upa, between(intervals.upa if intervals else None)]
        lead = (points[-1].result.scores.upa or 0.0) - (scores.upa or 0.0)
        row += [lead if point.to_all else None, between(gain.upa if gain else None)]
        rows.append([*row, scores.pooled_f1])
    columns = ["Share", "Groups", "Sessions", "Minutes", "Score", "95% interval"]
    columns += ["Difference", "95% interval", "Pooled F1"]
    groups = (("", 1), ("Mean training set", 3), ("UPA", 2), ("Gain from all data", 2), ("", 1))
    hint = (
        f"{learning_verdict(results)} Every point is tested on the same sessions. The bars are 95% "
        "intervals over the tested groups; another seed would draw other training groups. A share "
        "is enlarged where it lacks backchannels or an expert’s tiers, so go by the sizes."
    )
    title = FOLLOW_UPS["learning_curve"]
    exhibits = [
        Exhibit("learning-curve", title, _learning_figure(results)),
        Exhibit("learning-scores", "Scores by training data", ResultTable(columns, rows, groups)),
    ]
    return Section(title, hint, exhibits, menu=title)


def _learning_figure(results: Results) -> figures.Figure:
    points = results.learning_curve
    sessions = [point.sessions for point in points]
    scores = [point.result.scores.upa or 0.0 for point in points]
    series = {
        results.models[results.main].title: (sessions, scores),
        "Chance": (sessions, [results.models["chance"].scores.upa or 0.0 for _ in points]),
    }
    figure = figures.lines(series, "Training sessions", "UPA")
    model, chance = figure["data"]
    chance |= {"mode": "lines", "line": {"color": figures.style("chance", 0).colour, "dash": "dot"}}
    if intervals := [point.result.intervals.upa for point in points if point.result.intervals]:
        model["error_y"] = {
            "array": [high - upa for upa, (_, high) in zip(scores, intervals, strict=True)],
            "arrayminus": [upa - low for upa, (low, _) in zip(scores, intervals, strict=True)],
        }
    return figure


def learning_verdict(results: Results) -> str:
    """From the last two points. An interval around zero is no proof that the curve is flat."""
    *_, fewer, whole = results.learning_curve
    if fewer.to_all is None or fewer.to_all.intervals is None:
        return f"Whether more sessions would help {_NO_INTERVAL}."
    low, high = interval = fewer.to_all.intervals.upa
    if low > 0:
        verdict, change = "More sessions would probably help", "raised UPA"
    elif high < 0:
        verdict, change = "Nothing suggests that more sessions would help", "lowered UPA"
    else:
        verdict = "These data do not show whether more sessions would help"
        change = "made no clear difference to UPA"
    sizes = f"from {round(fewer.sessions, 1):g} to {round(whole.sessions, 1):g} training sessions"
    return f"{verdict}: going {sizes} {change} (95% interval: {in_points(interval)})."


def about_follow_ups(results: Results) -> Iterator[str]:
    """For the methods paragraph."""
    title = results.models[results.main].title
    if results.ablations:
        yield (
            f"To see what each expert adds, we trained and validated {title} again without each in "
            "turn, on the same folds."
        )
    if results.learning_curve:
        shares = listed([f"{point.share:.0%}" for point in results.learning_curve[:-1]])
        yield (
            f"For a learning curve, we trained and validated {title} again on nested random "
            f"subsets of about {shares} of each training set’s groups, and tested it on the same "
            "sessions. A subset was enlarged if a fit would have lacked backchannels or an "
            "expert’s tiers."
        )
    if (results.ablations or results.learning_curve) and results.tested_groups() >= LEAST_GROUPS:
        yield (
            "Differences from the full model were paired, with 95% jackknife intervals over "
            "the independent groups, not corrected for their number."
        )
