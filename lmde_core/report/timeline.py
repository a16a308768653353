"""What a session's timeline draws, as JSON. Times are the session's."""

import base64
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import Annotation, Series, normalise
from lmde_core.arrays import Floats
from lmde_core.corpus.directions import Direction, directions_of
from lmde_core.corpus.sessions import Session, Source
from lmde_core.corpus.storage import Store
from lmde_core.corpus.tier_names import listeners_tiers, streams_of
from lmde_core.evaluation.peaks import REFRACTORY_FRAMES
from lmde_core.features.events import Events
from lmde_core.features.recording import Loader
from lmde_core.features.settings import CueSettings
from lmde_core.frame_rate import BACKDATED_FRAMES, FRAME_RATE
from lmde_core.media.acoustics import TRACK_RATE
from lmde_core.media.sound import TRACK_STEP
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.graph import Plan
from lmde_core.report.figures import style
from lmde_core.report.sections import state_title
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.planning.preparation import add_default_extraction, add_measuring
from lmde_core.study.protocols import TEST_SUFFIX
from lmde_core.study.results import Results
from lmde_core.study.spec import Spec
from lmde_core.study.steps.extract import Extract
from lmde_core.study.steps.measure_audio import stored_acoustics
from lmde_core.study.training.extracted import ExtractedSessions

Row = dict[str, Any]
_MOST_TRACKS = 6
_MOST_AUDIO = 6
_CUES_WITH_OWN_ROWS = 36  # an expert with more, such as the lexical one, shares one row
_AFTER_A_TIER = (": ", " above ", " below ", " (")  # in the name of a cue


def _spans(group: str, name: str, spans: Iterable[Annotation], estimated: bool = False) -> Row:
    items = [(round(start, 3), round(end, 3), label[:200]) for start, end, label in sorted(spans)]
    return {"kind": "spans", "group": group, "name": name, "items": items, "estimated": estimated}


def _curve(
    kind: str,
    group: str,
    name: str,
    first: float,
    values: Floats,
    rate: int = TRACK_RATE,
    bounds: tuple[float, float] | None = None,
) -> Row:
    """One byte a sample, with 0 for missing, keeps an hour's track small."""
    known = values[~np.isnan(values)]
    low, high = bounds or (np.percentile(known, [0.1, 99.9]) if len(known) else (0.0, 1.0))
    low = 0.0 if kind == "wave" else low
    levels = 1 + 254 * np.clip((values - low) / ((high - low) or 1.0), 0, 1)
    encoded = base64.b64encode(np.nan_to_num(levels).round().astype(np.uint8).tobytes()).decode()
    scale = {"low": float(low), "high": float(high), "first": first, "rate": rate}
    return {"kind": kind, "group": group, "name": name, "levels": encoded, **scale}


def _track(name: str, track: Series) -> Row:
    first, last = (track.times[0], track.times[-1]) if len(track.times) else (0.0, 0.0)
    held = np.searchsorted(track.times, np.arange(first, last, 1 / TRACK_RATE), "right") - 1
    return _curve("line", "Tracks", name, float(first), track.values[held])


def file_rows(session: Session, mapping: TierMapping | None, workspace: Store) -> list[Row]:
    """Every tier, and the numeric tracks that are mapped or come first. Needs no worker."""
    loader = Loader.direct(workspace, CueSettings())
    rows = []
    for stream in session.streams:
        if stream.summary.kind == "tier":
            tier = loader.tier(stream.source())
            rows.append(_spans("Tiers", stream.name, tier.annotations, tier.estimated))
    directions = directions_of(session, mapping) if mapping else []
    mapped = [
        stream for direction in directions for stream in streams_of(session, direction).values()
    ]
    others = [s for s in session.streams if len(s.file.content.streams) <= _MOST_TRACKS]
    tracks = {s.name: s for s in [*mapped, *others] if s.summary.kind == "series"}
    return rows + [
        _track(name, loader.series(s.source())) for name, s in list(tracks.items())[:_MOST_TRACKS]
    ]


def _audio(session: Session) -> dict[str, Source]:
    """Each channel, but not their mix."""
    audio = [stream for stream in session.streams if stream.summary.kind == "audio"]
    numbers = {(s.file.key, s.summary.channel) for s in audio}
    alone = [
        s
        for s in audio
        if s.summary.channel % TRACK_STEP or (s.file.key, s.summary.channel + 1) not in numbers
    ]
    return {stream.name: stream.source() for stream in alone[:_MOST_AUDIO]}


def timeline_plan(session: Session, mapping: TierMapping | None) -> Plan:
    plan = Plan()
    for source in _audio(session).values():
        add_measuring(plan, source, CueSettings())
    if mapping:
        directions = [
            v
            for v in directions_of(session, mapping)
            if set(mapping.conditions()) <= v.sources.keys()
        ]
        add_default_extraction(plan, directions, mapping)
    return plan


def extracted_rows(session: Session, plan: Plan, workspace: Store) -> list[Row]:
    """Waveforms, pitch and events, from the outputs of `timeline_plan`."""
    rows = []
    for name, source in _audio(session).items():
        heard, first = stored_acoustics(source, CueSettings(), workspace), -source.file.offset
        wave = _curve("wave", "Sound", name, first, heard.peaks)
        rows.append(wave | {"digest": source.file.digest})
        rows.append(_curve("line", "Sound", "pitch (Hz)", first, heard.pitch))
    for key, planned in plan.steps.items():
        if isinstance(planned.step, Extract):
            data = ExtractedSessions([key], workspace)
            for index, direction in enumerate(planned.step.directions):
                rows += _view_rows(session, direction, planned.step.mapping, data, index)
    return rows


def _onsets_row(
    session: Session, direction: Direction, mapping: TierMapping, onsets: Iterable[float]
) -> Row:
    name = f"onsets: {listeners_tiers(session, direction, mapping)}"
    return _spans("Target", name, (Annotation(onset, onset, "") for onset in onsets))


def _view_rows(
    session: Session,
    direction: Direction,
    mapping: TierMapping,
    data: ExtractedSessions,
    index: int,
) -> list[Row]:
    side = "" if direction.name == session.name else ", roles reversed"
    onsets = _onsets_row(session, direction, mapping, data.onsets[index].tolist())
    rows = [onsets | {"group": f"Target{side}"}]
    if (spans := data.spans[index].tolist()) != [[0.0, direction.duration]]:
        rows.append(_spans(f"Target{side}", "scored", [Annotation(a, b, "") for a, b in spans]))
    streams = streams_of(session, direction)
    estimated = any(stream.summary.estimated for stream in streams.values())
    own_names = {normalise(name): normalise(stream.name) for name, stream in streams.items()}
    for expert, events in data.events[index].items():
        from_words = expert in ("lexical", "pos", "syntax")
        for name, items in _by_row(expert, events, own_names).items():
            rows.append(
                _spans(f"{title_of(expert)} cues{side}", name, items, estimated and from_words)
            )
    return rows


def _under_own_name(cue: str, own_names: Mapping[str, str]) -> str:
    """A cue starts with the mapping's name for its tier, which may be the other person's."""
    for name in sorted(own_names, key=len, reverse=True):
        rest = cue.removeprefix(name)
        if rest != cue and (not rest or rest.startswith(_AFTER_A_TIER)):
            return own_names[name] + rest
    return cue


def _by_row(
    expert: str, events: Events, own_names: Mapping[str, str]
) -> dict[str, list[Annotation]]:
    own_rows = expert in ("prosody", "visual") and len(events.cues) <= _CUES_WITH_OWN_ROWS
    places: list[tuple[str, str]] = []
    for stored in events.cues:
        is_word = expert == "lexical" and " " not in stored
        cue = stored if is_word else _under_own_name(stored, own_names)
        tier, _, value = cue.partition(": ")
        if own_rows or cue in ("filled pause", "incomplete word"):
            places.append((cue, ""))
        else:
            places.append(
                (tier, value) if value else ("words" if expert == "lexical" else cue, cue)
            )
    rows: dict[str, list[Annotation]] = {name: [] for name, _ in sorted(places)}
    for kind, start, end in zip(
        events.kinds.tolist(), events.starts.tolist(), events.ends.tolist(), strict=True
    ):
        rows[places[kind][0]].append(Annotation(start, end, places[kind][1]))
    return rows


def replay_rows(
    session: Session, spec: Spec, name: str, onsets: Iterable[float], workspace: Store
) -> list[Row]:
    """Whose backchannels the tested direction `name` has, above the session's own tiers."""
    mapping = spec.test_mapping or spec.mapping
    rows = file_rows(session, mapping, workspace)
    if mapping:
        for direction in directions_of(session, mapping):
            if direction.name == name.removesuffix(TEST_SUFFIX):
                rows.append(_onsets_row(session, direction, mapping, onsets))
    return rows


def prediction_rows(results: Results, curves: Bundle, index: int) -> dict[str, Any]:
    """A tested session's probabilities, with what the page needs to mark hits at any threshold."""
    arrays, name = curves.arrays, results.setup.sessions[index].name
    [choices] = [split.choices for split in results.folds if name in split.test.sessions]
    rows: list[Row] = []
    for model, result in results.models.items():
        if (curve := arrays.get(f"{index}/curve/{model}")) is not None:
            threshold = choices[model].threshold
            group = "Predictions" if model == results.main else "Other models"
            bounds = (0.0, max(float(curve.max()), 1.1 * threshold))
            row = _curve("area", group, result.title, 0.0, curve.astype(float), FRAME_RATE, bounds)
            rows.append(row | {"threshold": threshold, "colour": style(model, len(rows))[0]})
    if (states := arrays.get(f"{index}/states/{results.main}")) is not None:
        hidden = choices[results.main].hidden_states or 1
        edges = np.flatnonzero(np.diff(states.astype(int), prepend=-1, append=-1))
        for state in np.unique(states).tolist():
            runs = np.c_[edges[:-1], edges[1:]][states[edges[:-1]] == state] / FRAME_RATE
            label = "backchannel" if state >= hidden else "none"
            title = state_title(f"{label} {state % hidden + 1}")
            rows.append(
                _spans(
                    "Likeliest hidden state",
                    title,
                    (Annotation(a, b, "") for a, b in runs.tolist()),
                )
            )
    spec, live = results.setup.spec, arrays.get(f"{index}/peaks/{LIVE}")
    delay = int(arrays.get(f"{index}/delay/{LIVE}", BACKDATED_FRAMES)) / FRAME_RATE
    return {
        "rows": rows,
        "peaks": arrays[f"{index}/peaks/{results.main}"].tolist(),
        "live": live is not None
        and {"peaks": live.tolist(), "delay": delay, "rest": REFRACTORY_FRAMES / FRAME_RATE},
        "onsets": arrays[f"{index}/onsets"].tolist(),
        "window": (spec.hit_before, spec.hit_after),
    }
