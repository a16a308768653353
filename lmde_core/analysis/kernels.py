"""The loops of the rate model.

A class is one level of each factor, and a mask says which windows hold. The expected onsets are
those of all cells as if no window held, plus a correction for the pieces of time in which one does.
"""

from typing import NamedTuple

import numpy as np

from lmde_core.arrays import Floats, Integers
from lmde_core.optimise.compiled import kernel


class Cells(NamedTuple):
    """Each session's seconds in each class. Those of session s start at `firsts[s]`."""

    firsts: Integers
    classes: Integers
    seconds: Floats


class Pieces(NamedTuple):
    sessions: Integers
    classes: Integers
    masks: Integers
    seconds: Floats


class Rates(NamedTuple):
    """Their product is the rate of onsets."""

    sessions: Floats
    classes: Floats
    masks: Floats


@kernel
def cut_out(
    edges: Floats, masks: Integers, starts: Floats, ends: Floats
) -> tuple[Integers, Integers, Floats]:
    """The pieces of segments in which any window holds: each one's segment, windows and seconds."""
    room = len(edges) + len(starts)
    segments, piece_masks = np.empty(room, np.int32), np.empty(room, np.int32)
    seconds = np.empty(room)
    count, segment = 0, 0
    for number in range(len(edges) - 1):
        first, last = edges[number], edges[number + 1]
        if masks[number] == 0 or last <= first:
            continue
        stride = 1024
        while stride:  # to the first segment that ends later
            while segment + stride <= len(ends) and ends[segment + stride - 1] <= first:
                segment += stride
            stride //= 4
        for each in range(segment, len(starts)):
            if starts[each] >= last:
                break
            segments[count], piece_masks[count] = each, masks[number]
            seconds[count] = min(last, ends[each]) - max(first, starts[each])
            count += 1
    return segments[:count], piece_masks[:count], seconds[:count]


@kernel
def class_rates(level_rates: Floats, class_levels: Integers) -> Floats:
    rates = np.ones(len(class_levels))
    for kind in range(len(class_levels)):
        for factor in range(class_levels.shape[1]):
            rates[kind] *= level_rates[class_levels[kind, factor]]
    return rates


@kernel
def session_rates(
    cells: Cells, pieces: Pieces, class_rates: Floats, mask_rates: Floats, onsets: Floats
) -> Floats:
    """Each session's rate, such that it is expected to have the `onsets` that it has."""
    totals = np.zeros(len(onsets))
    for session in range(len(onsets)):
        total = 0.0
        for cell in range(cells.firsts[session], cells.firsts[session + 1]):
            total += cells.seconds[cell] * class_rates[cells.classes[cell]]
        totals[session] = total
    for piece in range(len(pieces.seconds)):
        seconds = pieces.seconds[piece] * (mask_rates[pieces.masks[piece]] - 1)
        totals[pieces.sessions[piece]] += seconds * class_rates[pieces.classes[piece]]
    for session in range(len(onsets)):
        totals[session] = onsets[session] / totals[session] if totals[session] > 0 else 0.0
    return totals


@kernel
def expect_in_classes(
    cells: Cells, pieces: Pieces, rates: Rates, class_levels: Integers, by_levels: Floats
) -> None:
    """Add the expected onsets under each pair of levels to `by_levels`."""
    weights = np.zeros(len(rates.classes))
    for session in range(len(rates.sessions)):
        rate = rates.sessions[session]
        for cell in range(cells.firsts[session], cells.firsts[session + 1]):
            weights[cells.classes[cell]] += cells.seconds[cell] * rate
    for piece in range(len(pieces.seconds)):
        seconds = pieces.seconds[piece] * (rates.masks[pieces.masks[piece]] - 1)
        weights[pieces.classes[piece]] += seconds * rates.sessions[pieces.sessions[piece]]
    for kind in range(len(weights)):
        expected = weights[kind] * rates.classes[kind]
        for one in range(class_levels.shape[1]):
            for other in range(class_levels.shape[1]):
                by_levels[class_levels[kind, one], class_levels[kind, other]] += expected


@kernel
def expect_in_sessions(
    cells: Cells, pieces: Pieces, rates: Rates, class_levels: Integers, by_session: Floats
) -> None:
    """Add each session's expected onsets under each level to `by_session`."""
    for session in range(len(rates.sessions)):
        for cell in range(cells.firsts[session], cells.firsts[session + 1]):
            kind = cells.classes[cell]
            expected = cells.seconds[cell] * rates.classes[kind] * rates.sessions[session]
            for factor in range(class_levels.shape[1]):
                by_session[session, class_levels[kind, factor]] += expected
    for piece in range(len(pieces.seconds)):
        session, kind = pieces.sessions[piece], pieces.classes[piece]
        seconds = pieces.seconds[piece] * (rates.masks[pieces.masks[piece]] - 1)
        expected = seconds * rates.classes[kind] * rates.sessions[session]
        for factor in range(class_levels.shape[1]):
            by_session[session, class_levels[kind, factor]] += expected


@kernel
def expect_in_windows(
    pieces: Pieces,
    rates: Rates,
    class_levels: Integers,
    by_session: Floats,
    by_level: Floats,
    by_mask: Floats,
) -> None:
    """Add the expected onsets in each window by session and by level, and those under each mask."""
    for piece in range(len(pieces.seconds)):
        session, kind, mask = pieces.sessions[piece], pieces.classes[piece], pieces.masks[piece]
        rate = rates.sessions[session] * rates.classes[kind] * rates.masks[mask]
        expected = pieces.seconds[piece] * rate
        by_mask[mask] += expected
        for window in range(by_session.shape[1]):
            if mask >> window & 1:
                by_session[session, window] += expected
                for factor in range(class_levels.shape[1]):
                    by_level[window, class_levels[kind, factor]] += expected
