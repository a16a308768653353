"""A model's candidate predictions in one session, and which of them are right."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from lmde_core.arrays import Flags, Floats, Integers
from lmde_core.features.spans import TIME_SLACK, inside
from lmde_core.frame_rate import FRAME_RATE

REFRACTORY_FRAMES = 24  # 0.8 s, as in Ward and Tsukahara's rule
# Heights that differ by less than this share are equal. Single precision keeps seven digits, and
# sums over a chain lose one or two, differently on each processor.
ROUNDING = 1e-5
_NEGLIGIBLE = 1e-36  # near the smallest single-precision number, even the first digit is rounding


def find_peaks(curve: Floats, live: bool = False) -> tuple[Integers, Floats]:
    """The frames and heights of a curve's peaks: maxima from which it falls by more than rounding
    on both sides, before it gets any higher.

    A top that is flat but for rounding is one peak: at its middle, or `live`, at the frame that
    shows it to be over. A session's first and last frame are never tops: a chain's marginals
    rise there, because a label at the edge needs one transition instead of two.
    """
    heights = curve.astype(np.float32).astype(float)
    summits, valleys = _summits(heights)
    if not len(summits):
        return summits, heights[summits]
    # A top reaches to the nearest frames that are clearly lower than its summit.
    sizes = np.diff([0, *valleys[1:], len(heights)])
    lower = heights < np.repeat(_clearly_below(heights[summits]), sizes)
    lower[valleys] = True
    outside = np.flatnonzero(lower)
    places = np.searchsorted(outside, summits)
    firsts, lasts = outside[places - 1] + 1, outside[places] - 1
    if live:
        return lasts + 1, heights[summits]
    left, right = (firsts + lasts) // 2, (firsts + lasts + 1) // 2
    return np.where(heights[right] > heights[left], right, left), heights[summits]


def _clearly_below(heights: Floats) -> Floats:
    return heights * (1 - ROUNDING) - _NEGLIGIBLE


def _summits(heights: Floats) -> tuple[Integers, Integers]:
    """Each peak's highest frame, and the lowest frame between it and the peak before."""
    # Only the ends and the frames where the curve turns can be either.
    moves = np.flatnonzero(heights[1:] != heights[:-1]) + 1
    if not len(moves):
        return moves, moves
    rising = heights[moves] > heights[moves - 1]
    turns = np.concatenate([[0], moves[:-1][rising[:-1] != rising[1:]], moves[-1:]])
    levels = heights[turns].tolist()
    floors = _clearly_below(heights[turns]).tolist()
    summits, valleys = [], []
    valley, summit = 0, None
    for turn, level in enumerate(levels):
        if summit is None:
            if level < levels[valley]:
                valley = turn
            elif levels[valley] < floors[turn]:
                summit = turn
        elif level > levels[summit]:
            summit = turn
        elif level < floors[summit]:
            summits.append(summit)
            valleys.append(valley)
            valley, summit = turn, None
    return turns[summits], turns[valleys]


class LivePeaks:
    """Finds the peaks of a curve that comes in pieces, whatever their sizes."""

    def __init__(self) -> None:
        # All that matters of the past: the lowest point since the last peak, and the highest since.
        self._past: Floats = np.zeros(0)

    def __call__(self, piece: Floats) -> tuple[Integers, Floats]:
        """The frames of `piece` at which a peak is first seen to be over, and their heights."""
        known = len(self._past)
        curve = np.concatenate([self._past, piece])
        frames, heights = find_peaks(curve, live=True)
        since = curve[frames[-1] :] if len(frames) else curve
        if len(since):
            self._past = np.array([since.min(), since[since.argmin() :].max()])
        return frames - known, heights


def outside_refractory(frames: Integers, above: Flags, last: int = -REFRACTORY_FRAMES) -> Flags:
    """The peaks to keep: one `above` the threshold is dropped if too soon after another."""
    kept = np.ones(len(frames), bool)
    for index in np.flatnonzero(above).tolist():
        kept[index] = frames[index] - last >= REFRACTORY_FRAMES
        if kept[index]:
            last = frames[index]
    return kept


def match(times: Floats, onsets: Floats, window: tuple[float, float]) -> Floats:
    """1 for each prediction that is a hit, given best first, against sorted onsets.

    A prediction may pair with an onset if it comes at most `window` seconds (before, after) it,
    each once at most. An earlier pair is moved to another onset where that makes room, so the hits
    among the first k predictions are as many as any pairing of those k could give.
    """
    lows = np.searchsorted(onsets, times - window[1] - TIME_SLACK, "left")
    highs = np.searchsorted(onsets, times + window[0] + TIME_SLACK, "right")
    hits = np.zeros(len(times))
    holder: dict[int, int] = {}
    stuck: set[int] = set()  # onsets from which no free onset can be reached, now or later
    for prediction in np.flatnonzero(highs > lows).tolist():
        came_from: dict[int, int | None] = {}
        frontier: deque[int | None] = deque([None])
        while frontier:
            onset = frontier.popleft()
            if onset is not None and onset not in holder:
                while onset is not None:
                    earlier = came_from[onset]
                    holder[onset] = prediction if earlier is None else holder[earlier]
                    onset = earlier
                hits[prediction] = 1.0
                break
            mover = prediction if onset is None else holder[onset]
            for other in range(lows[mover], highs[mover]):
                if other not in came_from and other not in stuck:
                    came_from[other] = onset
                    frontier.append(other)
        else:
            stuck.update(came_from)
    return hits


@dataclass(frozen=True)
class GroundTruth:
    """One session's backchannel onsets, and the (start, end) rows of the spans that are scored."""

    onsets: Floats
    spans: Floats
    window: tuple[float, float]

    @property
    def seconds(self) -> float:
        return float(np.diff(self.spans).sum())

    def covers(self, times: Floats) -> Flags:
        return inside(self.spans, times)

    def hits(self, times: Floats) -> Floats:
        return match(times, self.onsets, self.window)

    def candidates(
        self, heights: Floats, hits: Floats, times: Floats | None = None
    ) -> "Candidates":
        return Candidates(heights, hits, len(self.onsets), self.seconds, times)


@dataclass(frozen=True)
class Candidates:
    """One session's possible predictions, highest first.

    `hits` is 1 or 0 for a model, and the probability of a hit for a random baseline.
    """

    heights: Floats
    hits: Floats
    backchannels: int
    duration: float
    times: Floats | None = None  # a random baseline has none

    @classmethod
    def of_curve(
        cls, curve: Floats, truth: GroundTruth, live_at: float | None = None
    ) -> "Candidates":
        """`live_at` is the threshold of a listener who decides at once, and then rests."""
        frames, heights = find_peaks(curve, live_at is not None)
        if live_at is not None:
            kept = outside_refractory(frames, heights >= live_at)
            frames, heights = frames[kept], heights[kept]
        order = np.argsort(-heights, kind="stable")
        order = order[truth.covers(frames[order] / FRAME_RATE)]
        times = frames[order] / FRAME_RATE
        return truth.candidates(heights[order], truth.hits(times), times)

    def relative_to(self, threshold: float) -> "Candidates":
        """Rescale so that the threshold is 1, which lets folds with different thresholds pool."""
        return replace(self, heights=self.heights / threshold)
