"""The tidy tables of coder agreement. Times are seconds on the session's clock."""

from lmde_core.analysis.agreement_results import AgreementScores
from lmde_core.analysis.estimates import Estimate
from lmde_core.report.tables import Cell, ResultTable
from lmde_core.study.agreement import ComparedSession, TierAgreement

_PEOPLE = ("speaker", "listener")
_SESSION_COLUMNS = ("session", "group", *_PEOPLE)


def _session_cells(session: ComparedSession) -> list[Cell]:
    return [session.name, session.group + 1, *(session.columns.get(role) for role in _PEOPLE)]


def _measures(scores: AgreementScores) -> dict[str, Estimate | float | None]:
    measures = {name: value for name, value in scores if name not in ("onset", "offset")}
    for edge, error in (("onset", scores.onset), ("offset", scores.offset)):
        measures |= {f"{edge}_{name}": value for name, value in error}
    return measures


def agreement_table(result: TierAgreement) -> ResultTable:
    """A row for each measure: overall, and then in each session."""
    nobody: list[Cell] = [None for _ in _SESSION_COLUMNS]
    scopes = [("overall", nobody, result.agreement.overall)]
    for session, scores in zip(result.setup.sessions, result.agreement.sessions, strict=True):
        scopes.append(("session", _session_cells(session), scores))
    rows: list[list[Cell]] = []
    for scope, cells, scores in scopes:
        for name, found in _measures(scores).items():
            if isinstance(found, Estimate):
                numbers = [found.value, found.low, found.high]
            else:
                numbers = [found, None, None]
            rows.append([scope, *cells, name, *map(_rounded, numbers)])
    return ResultTable(["scope", *_SESSION_COLUMNS, "measure", "value", "low", "high"], rows)


def disagreement_table(result: TierAgreement) -> ResultTable:
    rows: list[list[Cell]] = []
    for each in result.agreement.disagreements:
        row = [
            *_session_cells(result.setup.sessions[each.session]),
            each.kind,
            _rounded(each.start),
        ]
        for event in (each.first, each.second):
            start, end, label = event or (None, None, None)
            row += [_rounded(start), _rounded(end), label]
        rows.append(row)
    events = [f"{who}_{part}" for who in ("first", "second") for part in ("start", "end", "label")]
    return ResultTable([*_SESSION_COLUMNS, "kind", "time", *events], rows)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 9)


TIDY_TABLES = {"agreement.csv": agreement_table, "disagreements.csv": disagreement_table}
