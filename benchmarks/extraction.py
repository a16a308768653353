"""Times the way from files to frames: python -m benchmarks.extraction MAPTASK_FOLDER CALLS_FOLDER

One thread. Each figure is the median of five runs, with nothing kept between them.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from pathlib import Path

import pympi

from benchmarks.matrices import expert_matrices
from benchmarks.timing import median_seconds
from lmde_core.annotations.formats.media import probe, sound
from lmde_core.features.acoustics import analyse
from lmde_core.features.prosody import Voice
from lmde_core.features.settings import CueSettings


def prosody(path):
    settings = CueSettings()
    heard = analyse(sound(path, 1), settings.pitch_floor, settings.pitch_ceiling)
    tracks = (heard.series(heard.pitch, 0), heard.series(heard.intensity, 0))
    return Voice(*tracks, probe(path).duration, settings).events()


def open_with_pympi(folder):
    return [
        *(pympi.Eaf(str(path), suppress_version_warning=True) for path in folder.glob("*.eaf")),
        *(pympi.TextGrid(str(path)) for path in folder.glob("*.TextGrid")),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maptask", type=Path)
    parser.add_argument("calls", type=Path)
    arguments = parser.parse_args()
    calls = sorted(arguments.calls.glob("*.wav"))
    length = sum(probe(path).duration for path in calls)
    taken = median_seconds(lambda: [prosody(path) for path in calls])
    print(f"Prosody of {length:.0f} s of sound: {taken:.2f} s, {length / taken:.0f}× real time")
    theirs = median_seconds(lambda: open_with_pympi(arguments.maptask))
    ours = median_seconds(lambda: expert_matrices(arguments.maptask))
    print(
        f"Map Task to frames: {ours:.2f} s; pympi opens it in {theirs:.2f} s ({ours / theirs:.2f}×)"
    )


if __name__ == "__main__":
    main()
