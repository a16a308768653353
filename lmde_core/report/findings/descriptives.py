"""The corpus in numbers, for a Methods section, and the table of its sessions."""

from typing import NamedTuple

from lmde_core.analysis.descriptives import Measure, Spread
from lmde_core.annotations.tiers import normalise
from lmde_core.report.sections import Exhibit, Section
from lmde_core.report.tables import Cell, ResultTable, formatted
from lmde_core.study.findings import FINDINGS_CUES, Findings
from lmde_core.study.tidy.columns import WHO, who


class _Row(NamedTuple):
    title: str
    over: str
    form: str
    factor: float = 1.0


_ROWS: dict[Measure, _Row] = {
    "recorded": _Row("Recorded time (min)", "sessions", ".1f", 1 / 60),
    "counted": _Row("Counted time (min)", "sessions", ".1f", 1 / 60),
    "talk": _Row("Speaker’s talk time (min)", "sessions", ".1f", 1 / 60),
    "talk share": _Row("Speaker’s talk time (% of counted time)", "sessions", ".0f", 100),
    "backchannels": _Row("Backchannels", "sessions", ",.1f"),
    "session rate": _Row("Backchannels per minute, by session", "sessions", ".1f"),
    "listener rate": _Row("Backchannels per minute, by listener", "named listeners", ".1f"),
    "overlap share": _Row("Backchannels that start during speech (%)", "sessions", ".0f", 100),
    "duration": _Row("Backchannel duration (s)", "backchannels", ".2f"),
    "latency": _Row("Latency from the end of speech (s)", "backchannels in pauses", ".2f"),
    "speech": _Row("Speech duration (s)", "stretches of speech", ".2f"),
    "pause": _Row("Pause duration (s)", "pauses", ".2f"),
}
_SESSION_COLUMNS = (
    "recording",
    "recorded_seconds",
    "counted_seconds",
    "backchannels",
    "per_minute",
    "talk_seconds",
    "talk_share",
    "overlap_share",
)


def descriptives_section(findings: Findings) -> Section:
    spreads = findings.descriptives.spreads
    table = ResultTable(
        ["Measure", "Over", "N", "Mean", "SD", "Median", "Minimum", "Maximum"],
        [_cells(row, spreads[measure]) for measure, row in _ROWS.items() if measure in spreads],
    )
    hint = "Counted time leaves out what is not coded, or is outside the tier mapping’s scope."
    if "speech" in spreads:
        hint += f" A pause is the speaker’s silence of {FINDINGS_CUES.shortest_pause:g} s or more."
    if findings.setup.mapping.both_directions:
        hint += " Each direction of a recording counts as a session."
    exhibits = [
        Exhibit("totals", "The corpus in total", _totals(findings)),
        Exhibit("descriptives", "Means and spreads", table),
    ]
    return Section("Descriptive statistics", hint, exhibits, menu="Descriptives")


def _cells(row: _Row, spread: Spread) -> list[Cell]:
    values = (spread.mean, spread.sd, spread.median, spread.minimum, spread.maximum)
    scaled = (None if value is None else value * row.factor for value in values)
    return [row.title, row.over, spread.count, *(formatted(value, row.form) for value in scaled)]


def _totals(findings: Findings) -> ResultTable:
    infos, totals = findings.setup.sessions, findings.descriptives.sessions
    recorded = {i.recording: own.recorded_seconds for i, own in zip(infos, totals, strict=True)}
    rows: list[list[Cell]] = [["Sessions", len(infos)]]
    if len(recorded) < len(infos):
        rows.append(["Recordings", len(recorded)])
    rows.append(["Independent groups", findings.cues.groups])
    people = {
        role: {normalise(info.columns[role]) for info in infos if role in info.columns}
        for role in ("speaker", "listener")
    }
    rows += [[f"Named {role}s", len(names)] for role, names in people.items() if names]
    if all(people.values()):
        rows.append(["Named people", len(people["speaker"] | people["listener"])])
    rows += [
        ["Recorded time (min)", formatted(sum(recorded.values()) / 60, ",.1f")],
        ["Counted time (min)", formatted(findings.seconds / 60, ",.1f")],
    ]
    with_speech = [own for own in totals if own.talk_seconds is not None]
    if with_speech:
        talk = sum(own.talk_seconds or 0.0 for own in with_speech)
        rows.append(["Speakers’ talk time (min)", formatted(talk / 60, ",.1f")])
    rows += [
        ["Backchannels", findings.backchannels],
        [
            "Backchannels per minute",
            formatted(60 * findings.backchannels / findings.seconds, ".1f"),
        ],
    ]
    if backchannels := sum(own.backchannels for own in with_speech):
        share = sum(own.overlapping or 0 for own in with_speech) / backchannels
        rows.append([_ROWS["overlap share"].title, formatted(100 * share, ".0f")])
    return ResultTable(["Measure", "Total"], rows)


def sessions_table(findings: Findings) -> ResultTable:
    """A user's column whose name is taken gets "given_" before it."""
    infos = findings.setup.sessions
    given = dict.fromkeys(name for info in infos for name in info.columns)
    conditions = [name for name in given if name not in ("speaker", "listener")]
    columns = [*WHO, *_SESSION_COLUMNS]
    for name in conditions:
        title = name
        while title in columns:
            title = f"given_{title}"
        columns.append(title)
    rows: list[list[Cell]] = [
        [
            *who(info),
            info.recording,
            round(own.recorded_seconds, 6),
            round(own.counted_seconds, 6),
            own.backchannels,
            own.rate,
            None if own.talk_seconds is None else round(own.talk_seconds, 6),
            own.talk_share,
            own.overlap_share,
            *(info.columns.get(name) for name in conditions),
        ]
        for info, own in zip(infos, findings.descriptives.sessions, strict=True)
    ]
    return ResultTable(columns, rows)
