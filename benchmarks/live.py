"""A `Listener`'s time a frame, with audio, words and gaze: python -m benchmarks.live"""

import argparse
import tempfile
import time
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.timing import row, shown, table
from lmde_core import Listener
from lmde_core.demo.files import write_demo
from lmde_core.study.predictor import Predictor
from lmde_core.study.spec import Spec
from tests.support import Study, recordings_at
from tests.talk import SETTINGS, arrivals, stream, write_recordings


def _recorded(folder, **size):
    write_demo(folder / "demo", **size)
    write_recordings(folder / "demo", folder / "raw")
    (folder / "raw/dataset.toml").write_text(SETTINGS)
    return folder / "raw"


def listener_times():
    with tempfile.TemporaryDirectory() as folder:
        study = Study(_recorded(Path(folder, "short"), sessions=20), Spec())
        predictor = Predictor(study.collected.get_bundle("model"))
        long = _recorded(Path(folder, "long"), sessions=1, seconds=900, seed=1)
        [recording] = recordings_at(long, live=True).values()
        sound = np.concatenate([*recording.sound()])
    calls = arrivals(recording, predictor.header.mapping.speaker)
    edges = (np.arange(1, int(recording.duration * 30)) * 16_000 // 30).tolist()
    ticks = [time.perf_counter() for _ in stream(Listener(predictor), calls, sound, edges)]
    times = [after - before for before, after in pairwise(ticks)]
    tracemalloc.start()
    frames = enumerate(stream(Listener(predictor), calls, sound, edges))
    held = [tracemalloc.get_traced_memory()[0] for number, _ in frames if number % 3600 == 3599]
    table("A live frame, on simulated speech", "Frames", "Median", "99th percentile", "Memory (kB)")
    memory = ", ".join(f"{size / 1000:.0f}" for size in held) + " (every 2 min)"
    row(f"{len(times):,}", *map(shown, np.percentile(times, [50, 99])), memory)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    listener_times()
