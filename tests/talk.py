"""Simulated sessions as raw input: sound, a transcript and an ELAN file."""

import shutil

from lmde_core.annotations.readers import read_document
from tests.sounds import spoken, write_media

SETTINGS = """simulated = true
[target]
tier = "listener head"
[speaker]
words = "word"
audio = "audio"
visual = ["speaker gaze", "speaker face", "speaker head"]
"""


def write_recordings(demo, folder):
    """From the simulated corpus's files. Returns the new ones."""
    folder.mkdir(exist_ok=True)
    for elan in demo.glob("*.eaf"):
        grid = read_document(elan.with_suffix(".TextGrid"))
        words, pitch = (grid.tiers[f"speaker {name}"].annotations for name in ("words", "pitch"))
        rows = "".join(f"{start},{end},{word}\n" for start, end, word in words)
        (folder / f"{elan.stem}.csv").write_text(f"start,end,word\n{rows}")
        write_media(folder / f"{elan.stem}.wav", spoken(words, pitch, grid.end))
        shutil.copy(elan, folder)
    return sorted(folder.iterdir())


def arrivals(recording, tiers):
    """Each call that a live source would make, in order: time, method and further arguments."""
    calls = []
    for start, end, word in recording.tiers[tiers.words].annotations:
        calls += [(start, "word_starts", ()), (end, "word_ends", (word,))]
    for name in tiers.visual:
        for start, end, label in recording.tiers[name].annotations:
            calls += [(start, "begin", (name, label)), (end, "end", (name, label))]
    return sorted(calls)


def stream(listener, calls, sound, edges):
    """Yields what the listener decides as the time reaches each edge, given in samples."""
    given = heard = 0
    for edge in edges:
        while given < len(calls) and calls[given][0] < edge / 16_000:
            time, method, arguments = calls[given]
            getattr(listener, method)(time, *arguments)
            given += 1
        listener.hear(sound[heard:edge])
        heard = edge
        yield listener.advance(edge / 16_000)
