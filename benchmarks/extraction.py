"""Times the way from files to frames: python -m benchmarks.extraction MAPTASK_FOLDER CALLS_FOLDER

One thread. Each figure is the median of five runs, with nothing kept between them.
"""

import argparse
from functools import partial
from pathlib import Path

import pympi

from benchmarks.matrices import expert_matrices
from benchmarks.timing import median_seconds
from lmde_core.annotations.readers import read_document
from lmde_core.collector import collector_paused
from lmde_core.corpus.arrangement import read_dataset_settings
from lmde_core.features.backchannels import backchannel_onsets
from lmde_core.features.cues.voice import Voice
from lmde_core.features.encodings import Encoding
from lmde_core.features.experts import Speaker
from lmde_core.features.frames import frame_count, label_frames
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.recording import Recording, voice_tracks
from lmde_core.features.settings import CueSettings
from lmde_core.features.space import FeatureSpace
from lmde_core.features.words.transcript import _tokenised
from lmde_core.media.acoustics import analyse
from lmde_core.media.sound import probe, sound


def prosody(path):
    settings = CueSettings()
    heard = analyse(sound(path, 1), settings.pitch_floor, settings.pitch_ceiling)
    tracks = voice_tracks(heard)
    return Voice(*tracks, probe(path).duration, settings).events()


def to_frames(folder):
    _tokenised.cache_clear()
    return expert_matrices(folder, expanded=False)


@collector_paused()
def to_frames_in_one_pass(folder):
    """As a script would, without the survey that fills the mapping page and the cache."""
    _tokenised.cache_clear()
    mapping, settings = read_dataset_settings(folder / "dataset.toml").mapping, CueSettings()
    sessions, labels = [], []
    for path in sorted(folder.glob("*.TextGrid")):
        grid = read_document(path)
        recording = Recording(grid.end, grid.tiers | read_document(path.with_suffix(".eaf")).tiers)
        sessions.append(Speaker(recording, mapping.speaker, settings).events(False))
        onsets, _ = backchannel_onsets(recording, mapping.target, settings)
        labels.append(label_frames(onsets - 0.25, frame_count(grid.end), 0.5))
    matrices = []
    for name in sessions[0]:
        design = ExpertDesign(name=name, takes=(f"{name}/*",), encodings=(Encoding(),))
        matrices.append(
            FeatureSpace.learn([design], sessions).frames(sessions, [*map(len, labels)])
        )
    return matrices, labels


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
    print(f"pympi opens Map Task's files: {theirs:.2f} s")
    for name, work in {"in one pass": to_frames_in_one_pass, "with the import": to_frames}.items():
        ours = median_seconds(partial(work, arguments.maptask))
        print(f"Files to frames, {name}: {ours:.2f} s, {ours / theirs:.2f}× pympi's time")


if __name__ == "__main__":
    main()
