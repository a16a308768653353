"""What a session's timeline draws, as JSON. Times are the session's."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import Annotation, Series, normalise
from lmde_core.arrays import Floats, Integers
from lmde_core.corpus.directions import Direction, directions_of
from lmde_core.corpus.sessions import Session
from lmde_core.corpus.tier_names import listeners_tiers, streams_of
from lmde_core.evaluation.peaks import REFRACTORY_FRAMES
from lmde_core.features.cues.table import FILLED_PAUSE, INCOMPLETE_WORD
from lmde_core.features.events import Events
from lmde_core.features.experts import EXPERTS
from lmde_core.frame_rate import BACKDATED_FRAMES, FRAME_RATE
from lmde_core.media.acoustics import TRACK_RATE
from lmde_core.pipeline.bundle import Bundle
from lmde_core.report.experiment.fusion import state_title
from lmde_core.report.figures import style
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.protocols import TEST_SUFFIX
from lmde_core.study.results import Results
from lmde_core.study.timeline import ExtractedDirection, LoadedStreams, TimelineOutputs

Row = dict[str, Any]
_CUES_WITH_OWN_ROWS = 36  # an expert with more, such as the lexical one, shares one row
_AFTER_A_TIER = (": ", " above ", " below ", " (")  # in the name of a cue


def spans_row(group: str, name: str, spans: Iterable[Annotation], estimated: bool = False) -> Row:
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


def file_rows(streams: LoadedStreams) -> list[Row]:
    rows = [
        spans_row("Tiers", name, tier.annotations, tier.estimated) for name, tier in streams.tiers
    ]
    return rows + [_track(name, track) for name, track in streams.tracks]


def extracted_rows(session: Session, outputs: TimelineOutputs) -> list[Row]:
    """Waveforms, pitch and events."""
    rows = []
    for name, source, acoustics in outputs.channels:
        first = -source.file.offset
        wave = _curve("wave", "Sound", name, first, acoustics.peaks)
        rows.append(wave | {"digest": source.file.digest})
        rows.append(_curve("line", "Sound", "pitch (Hz)", first, acoustics.pitch))
    for extracted in outputs.directions:
        rows += _direction_rows(session, extracted)
    return rows


def _onsets_row(
    session: Session, direction: Direction, mapping: TierMapping, onsets: Iterable[float]
) -> Row:
    name = f"onsets: {listeners_tiers(session, direction, mapping)}"
    return spans_row("Target", name, (Annotation(onset, onset, "") for onset in onsets))


def _direction_rows(session: Session, extracted: ExtractedDirection) -> list[Row]:
    direction = extracted.direction
    side = "" if direction.name == session.name else ", roles reversed"
    onsets = _onsets_row(session, direction, extracted.mapping, extracted.onsets.tolist())
    rows = [onsets | {"group": f"Target{side}"}]
    spans = extracted.spans.tolist()
    if spans != [[0.0, direction.duration]]:
        rows.append(spans_row(f"Target{side}", "scored", [Annotation(a, b, "") for a, b in spans]))
    streams = streams_of(session, direction)
    estimated = any(stream.summary.estimated for stream in streams.values())
    own_names = {normalise(name): normalise(stream.name) for name, stream in streams.items()}
    for expert, events in extracted.events.items():
        from_words = EXPERTS[expert].per_word
        for name, items in _by_row(expert, events, own_names).items():
            rows.append(
                spans_row(f"{title_of(expert)} cues{side}", name, items, estimated and from_words)
            )
        for cue, values in events.tracks.items():
            group = f"{title_of(expert)} cues{side}"
            rows.append(_curve("line", group, f"{cue} (scaled)", 0.0, values, FRAME_RATE, (0, 1)))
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
    own_rows = not EXPERTS[expert].per_word and len(events.cues) <= _CUES_WITH_OWN_ROWS
    places: list[tuple[str, str]] = []
    for stored in events.cues:
        is_word = expert == "lexical" and " " not in stored
        cue = stored if is_word else _under_own_name(stored, own_names)
        tier, _, value = cue.partition(": ")
        if own_rows or cue in (FILLED_PAUSE.name, INCOMPLETE_WORD.name):
            places.append((cue, ""))
        elif value:
            places.append((tier, value))
        else:
            places.append(("words" if expert == "lexical" else cue, cue))
    rows: dict[str, list[Annotation]] = {name: [] for name, _ in sorted(places)}
    for kind, start, end in zip(
        events.kinds.tolist(), events.starts.tolist(), events.ends.tolist(), strict=True
    ):
        row, label = places[kind]
        rows[row].append(Annotation(start, end, label))
    return rows


def replay_rows(
    session: Session,
    mapping: TierMapping | None,
    name: str,
    onsets: Iterable[float],
    streams: LoadedStreams,
) -> list[Row]:
    """Whose backchannels the tested direction `name` has, above the session's own tiers."""
    rows = file_rows(streams)
    if mapping:
        for direction in directions_of(session, mapping):
            if direction.name == name.removesuffix(TEST_SUFFIX):
                rows.append(_onsets_row(session, direction, mapping, onsets))
    return rows


def prediction_rows(results: Results, curves: Bundle, index: int) -> dict[str, Any]:
    """A tested session's probabilities, with what the page needs to mark hits at any threshold."""
    prefix = f"{index}/"
    arrays = {
        key.removeprefix(prefix): array
        for key, array in curves.arrays.items()
        if key.startswith(prefix)
    }
    name = results.setup.sessions[index].name
    [choices] = [fold.choices for fold in results.folds if name in fold.test.sessions]
    rows: list[Row] = []
    for model, result in results.models.items():
        curve = arrays.get(f"curve/{model}")
        if curve is None:
            continue
        threshold = choices[model].threshold
        group = "Predictions" if model == results.main else "Other models"
        bounds = (0.0, max(float(curve.max()), 1.1 * threshold))
        row = _curve("area", group, result.title, 0.0, curve.astype(float), FRAME_RATE, bounds)
        rows.append(row | {"threshold": threshold, "colour": style(model, len(rows)).colour})
    states = arrays.get(f"states/{results.main}")
    if states is not None:
        rows += _state_rows(states, choices[results.main].hidden_states or 1)
    live: dict[str, Any] | Literal[False] = False
    if f"peaks/{LIVE}" in arrays:
        live = {
            "peaks": arrays[f"peaks/{LIVE}"].tolist(),
            "delay": int(arrays.get(f"delay/{LIVE}", BACKDATED_FRAMES)) / FRAME_RATE,
            "rest": REFRACTORY_FRAMES / FRAME_RATE,
        }
    spec = results.setup.spec
    return {
        "rows": rows,
        "peaks": arrays[f"peaks/{results.main}"].tolist(),
        "live": live,
        "onsets": arrays["onsets"].tolist(),
        "window": (spec.hit_before, spec.hit_after),
    }


def _state_rows(states: Integers, hidden_states: int) -> Iterator[Row]:
    """For each hidden state, the runs of frames in which it is the likeliest."""
    edges = np.flatnonzero(np.diff(states.astype(int), prepend=-1, append=-1))
    runs = np.c_[edges[:-1], edges[1:]] / FRAME_RATE
    state_of_run = states[edges[:-1]]
    for state in np.unique(states).tolist():
        label = "backchannel" if state >= hidden_states else "none"
        title = state_title(f"{label} {state % hidden_states + 1}")
        spans = [Annotation(start, end, "") for start, end in runs[state_of_run == state].tolist()]
        yield spans_row("Likeliest hidden state", title, spans)
