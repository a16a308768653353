"""The tables and figures of coder agreement, and the paragraph that says how they were made."""

from lmde_core.analysis.agreement_results import TimingError
from lmde_core.analysis.certainty import LEAST_GROUPS
from lmde_core.analysis.estimates import Estimate
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable, between, formatted
from lmde_core.study.agreement import TierAgreement
from lmde_core.wording import counted, listed, quoted

_MOST_LABEL_PAIRS = 40
_NO_LABEL = "(no label)"


def agreement_sections(result: TierAgreement) -> list[Section]:
    first, second = quoted(result.setup.first), quoted(result.setup.second)
    sections = [
        Section(
            f"Agreement of {first} and {second}",
            _summary(result),
            [
                Exhibit("scores", "Agreement", score_table(result), lead=True),
                Exhibit("counts", "Events by coder", _count_table(result)),
            ],
        ),
        Section(
            "Timing error",
            f"Of matched events, in milliseconds. A positive mean says that {second} is later. "
            "The tolerance bounds the error of onsets. Points have no offset.",
            [Exhibit("timing", "Timing error", _timing_table(result))],
        ),
    ]
    if result.agreement.label_pairs:
        hint = "The commonest pairs of labels among matched events."
        sections.append(Section("Labels", hint, [Exhibit("labels", "Labels", _labels(result))]))
    by_session = Exhibit("sessions", "Agreement by session", _session_table(result))
    is_long = len(result.setup.sessions) > 12
    return [*sections, Section("By session", "", [by_session], folded=is_long)]


def _summary(result: TierAgreement) -> str:
    sessions, overall = result.setup.sessions, result.agreement.overall
    groups = counted(len({session.group for session in sessions}), "independent group")
    text = f"{counted(len(sessions), 'session')} in {groups}, with {overall.seconds / 60:,.1f} "
    text += "minutes that both tiers cover."
    if overall.f1.low is None:
        text += f" Intervals need {LEAST_GROUPS} groups with events."
    if not result.agreement.compares_labels:
        text += " Labels are not compared, since the coders use only one, or different ones."
    return text


def _with_interval(estimate: Estimate, digits: int = 2, scale: float = 1.0) -> list[Cell]:
    interval = None
    if estimate.low is not None and estimate.high is not None:
        interval = (estimate.low * scale, estimate.high * scale)
    value = None if estimate.value is None else estimate.value * scale
    return [formatted(value, f"z.{digits}f"), between(interval, digits)]


def score_table(result: TierAgreement) -> ResultTable:
    overall = result.agreement.overall
    scores = {
        f"Event F1, onsets within {result.setup.settings.tolerance:g} s": overall.f1,
        "Kappa over time, event or no event": overall.kappa,
        "Share of time agreed, event or no event": overall.time_agreement,
    }
    if result.agreement.compares_labels:
        scores["Kappa over time, by label"] = overall.kappa_by_label
        scores["Share of matched events with the same label"] = overall.label_agreement
        scores["Kappa of matched events’ labels"] = overall.label_kappa
    rows: list[list[Cell]] = [[name, *_with_interval(score)] for name, score in scores.items()]
    return ResultTable(["Measure", "Value", "95% interval"], rows)


def _count_table(result: TierAgreement) -> ResultTable:
    overall = result.agreement.overall
    coders = [
        (result.setup.first, overall.first_events, overall.first_matched),
        (result.setup.second, overall.second_events, overall.second_matched),
    ]
    rows: list[list[Cell]] = [
        [tier, events, overall.matched, events - overall.matched, *_with_interval(share)]
        for tier, events, share in coders
    ]
    columns = ["Tier", "Events", "Matched", "Only in this tier", "Share matched", "95% interval"]
    return ResultTable(columns, rows)


def _milliseconds(seconds: float | None) -> Cell:
    return formatted(None if seconds is None else 1000 * seconds, "z.0f")


def _timing_table(result: TierAgreement) -> ResultTable:
    def row(name: str, error: TimingError) -> list[Cell]:
        spread = [_milliseconds(error.median_absolute), _milliseconds(error.sd)]
        return [name, error.pairs, *_with_interval(error.mean, digits=0, scale=1000), *spread]

    overall = result.agreement.overall
    columns = ["Edge", "Pairs", "Mean (ms)", "95% interval", "Median absolute (ms)"]
    rows = [row("Start (onset)", overall.onset), row("End (offset)", overall.offset)]
    return ResultTable([*columns, "Standard deviation (ms)"], rows)


def _labels(result: TierAgreement) -> ResultTable:
    rows: list[list[Cell]] = [
        [first or _NO_LABEL, second or _NO_LABEL, events]
        for first, second, events in result.agreement.label_pairs[:_MOST_LABEL_PAIRS]
    ]
    return ResultTable([result.setup.first, result.setup.second, "Matched events"], rows)


def _session_table(result: TierAgreement) -> ResultTable:
    by_label = result.agreement.compares_labels
    rows: list[list[Cell]] = []
    for session, own in zip(result.setup.sessions, result.agreement.sessions, strict=True):
        row: list[Cell] = [session.name, own.first_events, own.second_events, own.matched]
        scores = [own.f1, own.kappa]
        if by_label:
            scores += [own.kappa_by_label, own.label_agreement]
        row += [formatted(score.value, "z.2f") for score in scores]
        rows.append([*row, _milliseconds(own.onset.mean.value)])
    columns = ["Session", f"Events in {result.setup.first}", f"Events in {result.setup.second}"]
    columns += ["Matched", "Event F1", "Kappa, event or no event"]
    if by_label:
        columns += ["Kappa by label", "Same label"]
    return ResultTable([*columns, "Mean onset error (ms)"], rows)


def methods_paragraph(result: TierAgreement) -> str:
    setup, found = result.setup, result.agreement
    sentences = [
        f"The tiers {quoted(setup.first)} and {quoted(setup.second)} were compared in "
        f"{counted(len(setup.sessions), 'session')}, over the time that both cover."
    ]
    if labels := setup.settings.labels:
        sentences.append(f"Only events labelled {listed([*map(quoted, labels)], 'or')} counted.")
    sentences += [
        f"Events were matched one to one by onsets within {setup.settings.tolerance:g} s, "
        "whatever their labels, so as to give the most pairs and then the least total distance.",
        "Event F1 is twice the number of pairs, divided by both coders’ events together.",
        "Cohen’s kappa over time was computed from exact durations, without bins, for event or no "
        "event.",
    ]
    if found.compares_labels:
        sentences.append(
            "It was also computed by label, with no event as a further category, and with labels "
            "that overlap as a category of their own."
        )
    if found.points:
        sentences.append(
            f"For kappa, each event without duration ({found.points:,} in all) was taken to last "
            f"{setup.settings.point_width:g} s from its time."
        )
    if len(setup.sessions) > 1:
        sentences.append("Events and durations were pooled over sessions.")
    if found.overall.f1.low is not None:
        sentences.append(
            "The 95% intervals use cluster-robust errors over independent groups of sessions, "
            "with Bell and McCaffrey’s correction and degrees of freedom."
        )
    return " ".join(sentences)
