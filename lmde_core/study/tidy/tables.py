"""events.csv, onsets.csv and frames.csv. Each comes in pieces, since it may not fit in memory."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.analysis.descriptives import speech_state
from lmde_core.analysis.estimates import LAG_BINS, Anchor, CueFindings
from lmde_core.analysis.frames import frames_of, in_lag_bins
from lmde_core.arrays import Floats, Integers
from lmde_core.features.space import SessionEvents
from lmde_core.features.spans import inside
from lmde_core.interruption import checkpoint
from lmde_core.pipeline.step import Key
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.findings import Findings
from lmde_core.study.results import SessionInfo
from lmde_core.study.tidy.columns import fields, header, numbers, rows
from lmde_core.study.training.extracted import ExtractedSessions
from lmde_core.study.training.observed import clock_of, common_cues, speech_in

FRAMES = "frames.csv"
_LEADING_CUES = 5

TidyTable = Callable[[Findings, Sequence[Key], Workspace], Iterator[str]]


class _Session(NamedTuple):
    info: SessionInfo
    events: SessionEvents
    scored: Floats
    onsets: Floats
    ends: Floats
    gestures: Integers


def _sessions(
    findings: Findings, extracts: Sequence[Key], workspace: Workspace
) -> Iterator[_Session]:
    infos = iter(findings.setup.sessions)
    for done, key in enumerate(extracts):
        checkpoint(done / len(extracts))
        data = ExtractedSessions([key], workspace)
        for own in zip(data.events, data.spans, data.onsets, data.ends, data.gestures, strict=True):
            yield _Session(next(infos), *own)


def events_csv(findings: Findings, extracts: Sequence[Key], workspace: Workspace) -> Iterator[str]:
    yield header("kind", "expert", "cue", "start", "end", "counted")
    gestures = [
        fields("backchannel", "", name) for name in findings.setup.mapping.target.gestures()
    ]
    for session in _sessions(findings, extracts, workspace):
        names = [gestures[kind] for kind in session.gestures]
        starts, ends = [session.onsets], [session.ends]
        for expert, events in session.events.items():
            cues = [fields("cue", expert, cue) for cue in events.cues]
            names += [cues[kind] for kind in events.kinds.tolist()]
            starts.append(events.starts)
            ends.append(events.ends)
        times = np.concatenate(starts)
        order = np.argsort(times, kind="stable")
        columns = [times, np.concatenate(ends), inside(session.scored, times).astype(float)]
        in_order = [names[place] for place in order.tolist()]
        yield rows(session.info, [in_order, *(numbers(column[order]) for column in columns)])


def onsets_csv(findings: Findings, extracts: Sequence[Key], workspace: Workspace) -> Iterator[str]:
    yield header("type", "onset", "end", "duration", "in_speech", "latency", "since_backchannel")
    gestures = findings.setup.mapping.target.gestures()
    for session in _sessions(findings, extracts, workspace):
        onsets = session.onsets
        in_speech = latencies = np.full(len(onsets), np.nan)
        if (speech := speech_in(session.events)) is not None:
            state = speech_state(speech, onsets)
            in_speech = state.is_speech.astype(float)
            latencies = np.where(state.is_speech, np.nan, state.since)
        durations = np.where(session.ends > onsets, session.ends - onsets, np.nan)
        kinds = zip(session.gestures, numbers(onsets), strict=True)
        columns = [session.ends, durations, in_speech, latencies, np.diff(onsets, prepend=np.nan)]
        firsts = [fields(gestures[kind], onset) for kind, onset in kinds]
        yield rows(session.info, [firsts, *map(numbers, columns)])


def frames_csv(findings: Findings, extracts: Sequence[Key], workspace: Workspace) -> Iterator[str]:
    infos, leading = findings.setup.sessions, _leading(findings.cues)
    data = ExtractedSessions(extracts, workspace)
    clock = clock_of(data, [each.group or 0 for each in infos])
    cues, _ = common_cues(data, clock, findings.setup.mapping.speaker)
    anchors = [cues[expert, cue].times(anchor, clock) for expert, cue, anchor in leading]
    lag_names = [
        _lag_name(rank, cue, anchor, lag_from)
        for rank, (_, cue, anchor) in enumerate(leading, 1)
        for lag_from, _ in LAG_BINS
    ]
    names = ("time", "seconds", "onsets", "speech", "since_change", "since_backchannel")
    yield header(*names, *lag_names)
    for done, (info, session) in enumerate(zip(infos, clock.sessions, strict=True)):
        checkpoint(done / len(infos))
        frames, origin = frames_of(session), clock.origins[done]
        columns = [numbers(np.asarray(column, float)) for column in frames]
        times = frames.middles + origin
        for (expert, cue, _), marks in zip(leading, anchors, strict=True):
            first, stop = np.searchsorted(marks, [origin, origin + session.duration])
            is_unknown = inside(cues[expert, cue].unknown, times)
            for holds in in_lag_bins(marks[first:stop], times):
                columns.append(np.where(is_unknown, "", np.where(holds, "1", "0")).tolist())
        yield rows(info, columns)


def _leading(cues: CueFindings) -> list[tuple[str, str, Anchor]]:
    windows = (effect.window for effect in cues.effects)
    distinct = dict.fromkeys((each.expert, each.cue, each.anchor or "start") for each in windows)
    return list(distinct)[:_LEADING_CUES]


def _lag_name(rank: int, cue: str, anchor: Anchor, lag_from: float) -> str:
    """One that R and formulas take as it is, such as `cue1_gaze_start_m500` for -0.5 s."""
    milliseconds = str(round(1000 * lag_from)).replace("-", "m")
    return "_".join([f"cue{rank}", *re.findall(r"[^\W_]+", cue)[:6], anchor, milliseconds])


TIDY_TABLES: dict[str, TidyTable] = {
    "events.csv": events_csv,
    "onsets.csv": onsets_csv,
    FRAMES: frames_csv,
}
