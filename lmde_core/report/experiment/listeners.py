"""The main model's scores by listener, by session and by each column of sessions.csv."""

from lmde_core.evaluation.scores import Scores, summarise
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, Rate, ResultTable, between
from lmde_core.study.results import Results

_MOST_BREAKDOWNS, _MOST_VALUES = 12, 40


def listener_section(results: Results) -> Section:
    exhibits = [
        Exhibit("listeners", "Scores by listener", _listener_table(results)),
        Exhibit("sessions", "By session", _session_table(results), folded=True),
    ]
    sessions = results.setup.sessions
    named = dict.fromkeys(column for session in sessions for column in session.columns)
    columns = [column for column in named if column != "listener"]
    for number, column in enumerate(columns[:_MOST_BREAKDOWNS], 1):
        if 1 < len({session.columns.get(column) for session in sessions}) <= _MOST_VALUES:
            table = _breakdown_table(results, column)
            exhibits.append(Exhibit(f"breakdown-{number}", f"By {column}", table, folded=True))
    return Section(
        f"{results.models[results.main].title} by listener",
        "From the quietest listener to the most responsive. Where no listener is named, each "
        "session counts as one.",
        exhibits,
    )


def _group_table(heading: str, scores: dict[str, Scores], chance: dict[str, Scores]) -> ResultTable:
    rows: list[list[Cell]] = []
    for name, own in scores.items():
        row: list[Cell] = [name or "(none)", own.sessions, own.backchannels]
        row += [own.upa, chance[name].upa, own.pooled_precision, own.pooled_recall, own.pooled_f1]
        rows.append([*row, Rate(own.predictions_per_minute)])
    columns = [heading, "Sessions", "Backchannels", "UPA", "UPA by chance"]
    return ResultTable([*columns, "Precision", "Recall", "F1", "Predictions per minute"], rows)


def _breakdown_table(results: Results, column: str) -> ResultTable:
    scores = results.broken_down(results.main, column)
    chance = results.broken_down("chance", column)
    table = _group_table(column, scores, chance)
    intervals = results.intervals_by(results.main, column)
    for row, value in zip(table.rows, scores, strict=True):
        if found := intervals[value]:
            row += [between(found.upa), between(found.pooled_f1)]
        else:
            row += [between(None, unknown="too few groups")] * 2
    groups = (("", len(table.columns)), ("95% interval", 2))
    return ResultTable([*table.columns, "UPA", "F1"], table.rows, groups)


def _listener_table(results: Results) -> ResultTable:
    listeners = results.models[results.main].listeners
    ordered = dict(sorted(listeners.items(), key=lambda item: (item[1].backchannels, item[0])))
    return _group_table("Listener", ordered, results.models["chance"].listeners)


def _session_table(results: Results) -> ResultTable:
    def by_session(model: str) -> dict[str, Scores]:
        return {
            name: summarise([counts]) for name, counts in results.models[model].sessions.items()
        }

    table = _group_table("Session", by_session(results.main), by_session("chance"))
    return table.with_columns([n for n, title in enumerate(table.columns) if title != "Sessions"])
