"""A model's candidate predictions in one session, and which of them are right."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from lmde_core.arrays import Flags, Floats, Integers
from lmde_core.features.frames import FRAME_RATE
from lmde_core.features.spans import TIME_SLACK, inside

# A live curve is read this much later than it is stamped, and a peak takes one frame more to see.
LIVE_LAG_FRAMES = 5
LIVE_DELAY = (LIVE_LAG_FRAMES + 1) / FRAME_RATE
REFRACTORY_FRAMES = 24  # 0.8 s, as in Ward and Tsukahara's rule


def find_peaks(curve: Floats, live: bool = False) -> tuple[Integers, Floats]:
    """The frames and heights of a curve's local maxima. A flat top is one peak: at its middle, or
    `live`, at its end.

    A session's first and last frame are never peaks: a chain's marginals rise there, because a
    label at the edge needs one transition instead of two.
    """
    # In a long, even stretch the marginals differ by rounding alone, which single precision hides.
    heights = curve.astype(np.float32)
    changes = np.flatnonzero(heights[1:] != heights[:-1])
    rising = heights[changes + 1] > heights[changes]
    tops = np.flatnonzero(rising[:-1] & ~rising[1:])
    frames = changes[tops + 1] if live else (changes[tops] + 1 + changes[tops + 1]) // 2
    return frames, heights[frames].astype(float)


def rested(frames: Integers, loud: Flags, last: int = -REFRACTORY_FRAMES) -> Flags:
    """Which peaks remain, if a `loud` one is dropped when it comes too soon after another."""
    kept = np.ones(len(frames), bool)
    for index in np.flatnonzero(loud).tolist():
        kept[index] = frames[index] - last >= REFRACTORY_FRAMES
        last = frames[index] if kept[index] else last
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
class Truth:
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

    `hits` is 1 or 0 for a model, and the chance of a hit for a random baseline.
    """

    heights: Floats
    hits: Floats
    backchannels: int
    duration: float
    times: Floats | None = None  # a random baseline has none

    @classmethod
    def of_curve(cls, curve: Floats, truth: Truth, live_at: float | None = None) -> "Candidates":
        """`live_at` is the threshold of a listener who decides at once, and then rests."""
        frames, heights = find_peaks(curve, live_at is not None)
        if live_at is not None:
            kept = rested(frames, heights >= live_at)
            frames, heights = frames[kept], heights[kept]
        order = np.argsort(-heights, kind="stable")
        order = order[truth.covers(frames[order] / FRAME_RATE)]
        times = frames[order] / FRAME_RATE
        return truth.candidates(heights[order], truth.hits(times), times)

    def relative_to(self, threshold: float) -> "Candidates":
        """Rescale so that the threshold is 1, which lets folds with different thresholds pool."""
        return replace(self, heights=self.heights / threshold)
