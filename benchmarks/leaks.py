"""How often simulated corpora are refused or cleaned for holding the listener.

    python -m benchmarks.leaks [corpora of each kind]

Backchannels come at random times, unless the kind plants a cue. Only extraction and the check run.
"""

import argparse
import tempfile
import wave
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.corpus.folder import open_corpus
from lmde_core.media.acoustics import TRACK_RATE
from lmde_core.media.sound import SAMPLE_RATE
from lmde_core.pipeline.execution import run_step
from lmde_core.study.description import Description
from lmde_core.study.planning.preparation import description_plan

Row = tuple[float, float, str]
_VOCABULARY = [f"{a}{b}" for a in "bdfgklmnprst" for b in ("a", "ee", "oo", "ay")]
_RESPONSES = ["yeah", "mhm", "okay", "right"]
_WORDS = 'words = "words"'
_TRACKS = 'pitch = "pitch"\nintensity = "intensity"'


class Talk:
    """One session: the speaker's words and glances, and the listener's spoken backchannels."""

    def __init__(self, stem: Path, random: np.random.Generator, seconds: float) -> None:
        self.stem, self.random, self.seconds = stem, random, seconds
        self.words: list[Row] = []
        self.pauses: list[float] = []
        time = 0.5
        while time < seconds - 4:
            for _ in range(random.integers(3, 9)):
                end = time + random.uniform(0.15, 0.4)
                self.words.append((time, end, str(random.choice(_VOCABULARY))))
                time = end
            self.pauses.append(time)
            time += random.uniform(0.4, 1.6)
        self.glances = [(t, t + random.uniform(0.3, 1.0), "listener") for t in self.moments()]
        self.responses = self.responding(self.moments())

    def moments(self) -> list[float]:
        times = np.cumsum(1.2 + self.random.exponential(2.0, int(self.seconds)))
        return [float(time) for time in times[times < self.seconds - 2]]

    def responding(self, onsets: Iterable[float]) -> list[Row]:
        random = self.random
        return [(t, t + random.uniform(0.25, 0.5), str(random.choice(_RESPONSES))) for t in onsets]

    def tier(self, name: str, rows: Iterable[Row]) -> None:
        lines = [f"{start:.3f},{end:.3f},{label}" for start, end, label in sorted(rows)]
        self._write(name, f"start,end,{name}", lines)

    def target(self, rows: Iterable[Row] | None = None) -> None:
        self.tier("bc", [(a, b, "bc") for a, b, _ in (self.responses if rows is None else rows)])

    def tracks(self, name: str, rate: float, columns: dict[str, Floats]) -> None:
        rows = enumerate(zip(*(values.tolist() for values in columns.values()), strict=True))
        lines = [",".join(f"{v:.3f}" for v in (n / rate, *values)) for n, values in rows]
        self._write(name, ",".join(["timestamp" if name == "face" else "time", *columns]), lines)

    def _write(self, name: str, header: str, lines: list[str]) -> None:
        (folder := self.stem.parent / name).mkdir(exist_ok=True)
        (folder / f"{self.stem.name}.csv").write_text("\n".join([header, *lines]) + "\n")

    def contour(self, rows: Iterable[Row], hertz: float, rate: int) -> tuple[Floats, Floats]:
        """A voice's pitch and amplitude."""
        pitch, amplitude = np.zeros((2, round(self.seconds * rate)))
        for start, end, _ in rows:
            part = slice(round(start * rate), round(end * rate))
            phase = np.linspace(0, 1, len(pitch[part]))
            pitch[part] = hertz * self.random.uniform(0.85, 1.15) * (1.05 - 0.1 * phase)
            amplitude[part] = self.random.uniform(0.12, 0.2) * np.sin(np.pi * phase).clip(0) ** 0.3
        return pitch, amplitude

    def voice(self, rows: Iterable[Row], hertz: float) -> Floats:
        pitch, amplitude = self.contour(rows, hertz, SAMPLE_RATE)
        return np.asarray(amplitude * (2 * (np.cumsum(pitch) / SAMPLE_RATE % 1) - 1))

    def sound(self, *channels: Floats) -> None:
        samples = np.array(channels).T + self.random.normal(
            0, 2e-4, (len(channels[0]), len(channels))
        )
        with wave.open(str(self.stem.with_suffix(".wav")), "wb") as file:
            file.setparams((len(channels), 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes((samples * 32767).astype("<i2").tobytes())


# Each kind writes one session, and returns what dataset.toml says from `[speaker]` on.


def no_signal(talk: Talk) -> str:
    talk.target()
    talk.tier("words", talk.words)
    talk.tier("gaze", talk.glances)
    return f'{_WORDS}\nvisual = "gaze"'


def strong_cue(talk: Talk, after_gaze: bool) -> str:
    cues = [glance[0] for glance in talk.glances] if after_gaze else talk.pauses
    delay = 0.2 if after_gaze else 0.35
    talk.responses = talk.responding(t + delay + talk.random.normal(0, 0.02) for t in cues)
    return no_signal(talk)


def at_an_end(talk: Talk, spread: float, of_words: bool = False) -> str:
    """Where a pause starts, which a tier marks too, or where a word gives way to the next."""
    ends = [end for _, end, _ in talk.words[::8]] if of_words else talk.pauses
    talk.responses = talk.responding(t + talk.random.normal(0, spread) for t in ends)
    talk.glances = [(t, t + 1.0, "away" if spread else "pause") for t in talk.pauses]
    return no_signal(talk)


def onsets_only(talk: Talk, seconds: float, spoken: bool = False, jitter: float = 0.0) -> str:
    """An input marks each backchannel's start, with a length of its own."""
    starts = [start + talk.random.normal(0, jitter) for start, _, _ in talk.responses]
    rows = talk.words if spoken else talk.glances
    rows += [(start, start + seconds, "mhm") for start in starts]
    return no_signal(talk)


def fixed_length(talk: Talk, tiled: bool = False) -> str:
    """A visual tier has the listener's nods, and if `tiled`, a label for the time between."""
    if tiled:
        edges = [0, *(time for row in talk.responses for time in row[:2]), talk.seconds]
        talk.glances = [(a, b, "still") for a, b in zip(edges[::2], edges[1::2], strict=True)]
    talk.glances += [(start, end, "nod") for start, end, _ in talk.responses]
    talk.responses = [(start, start + 0.1, word) for start, _, word in talk.responses]
    return no_signal(talk)


def coarse_grid(talk: Talk) -> str:
    for rows in (talk.glances, talk.responses):
        rows[:] = [(round(2 * start) / 2, round(2 * start) / 2 + 0.5, x) for start, _, x in rows]
    return no_signal(talk)


def listeners_words(talk: Talk) -> str:
    talk.words, talk.responses = talk.responses, talk.responses[::2]
    return no_signal(talk)


def both_people(talk: Talk, jitter: float = 0.0, points: bool = False, only: str = "") -> str:
    """The target is coded apart from the words, and perhaps `only` one session is affected."""
    if talk.stem.name.endswith(only):
        talk.words += talk.responses
    starts, ends = talk.random.normal(0, jitter, (2, len(talk.responses)))
    talk.responses = [
        (start + early, start + early if points else end + late, word)
        for (start, end, word), early, late in zip(talk.responses, starts, ends, strict=True)
    ]
    return no_signal(talk)


def listener_says_more(talk: Talk, known: bool) -> str:
    said = talk.responses + [(a, b, "well") for a, b, _ in talk.responding(talk.moments())]
    talk.words += said
    talk.tier("reply", said)
    return no_signal(talk) + ('\n[counterparts]\nwords = "reply"' if known else "")


def one_voice_at_a_time(talk: Talk) -> str:
    """As from a recogniser, which drops the speaker's words where the listener is heard."""
    talk.words = [
        w for w in talk.words if not any(w[0] < b and a < w[1] for a, b, _ in talk.responses)
    ]
    return both_people(talk)


def audio(talk: Talk, decibels: float, stereo: bool = False) -> str:
    speaker, listener = talk.voice(talk.words, 190), talk.voice(talk.responses, 120)
    gain, delay = 10 ** (decibels / 20), 50
    channels = [speaker + gain * np.roll(listener, delay)]
    if stereo:
        channels.append(listener + gain * np.roll(speaker, delay))
    talk.sound(*channels)
    talk.target()
    return 'audio = "audio channel 1"' if stereo else 'audio = "audio"'


def voice_tracks(talk: Talk, decibels: float, known: bool = False) -> str:
    pitch, own = talk.contour(talk.words, 190, TRACK_RATE)
    theirs, other = talk.contour(talk.responses, 120, TRACK_RATE)
    bleed = other * 10 ** (decibels / 20)

    def level(power: Floats) -> Floats:
        return np.asarray(94 + 10 * np.log10(power + talk.random.uniform(4e-8, 6e-8, len(power))))

    columns = {
        "pitch": np.where(bleed > own + 1e-3, theirs, pitch),
        "intensity": level(own**2 + bleed**2),
        "other": level(other**2),
    }
    talk.tracks("voice", TRACK_RATE, columns)
    talk.target()
    return _TRACKS + ('\n[counterparts]\nintensity = "other"' if known else "")


def head(talk: Talk, listeners: bool, face: bool = False) -> str:
    talk.responses = [(start, 2 * end - start, word) for start, end, word in talk.responses]
    times = np.arange(round(talk.seconds * 30)) / 30
    angle = talk.random.normal(0, 0.004, len(times))
    for start, end, _ in talk.responses if listeners else talk.glances:
        inside = (start < times) & (times < end)
        angle[inside] += 0.15 * np.sin(4 * np.pi * (times[inside] - start) / (end - start))
    talk.target()
    if not face:
        talk.tracks("head", 30, {"pose_Rx": angle})
        return 'thresholds = [{ track = "pose_Rx", above = 0.05 }]'
    ones = np.ones(len(times))
    columns = {"frame": ones.cumsum(), "confidence": ones, "success": ones, "pose_Rx": angle}
    talk.tracks("face", 30, columns | {"gaze_angle_x": 0 * ones, "gaze_angle_y": 2 * angle})
    return 'face = "OpenFace"'


Kind = Callable[[Talk], str]
HONEST: dict[str, Kind] = {
    "no signal": no_signal,
    "0.2 s after every glance": partial(strong_cue, after_gaze=True),
    "0.35 s into every pause": partial(strong_cue, after_gaze=False),
    "at the start of every pause": partial(at_an_end, spread=0.0),
    "at the end of a word": partial(at_an_end, spread=0.0, of_words=True),
    "spread around a cue's start": partial(at_an_end, spread=0.2),
    "tiers on a half-second grid": coarse_grid,
    "the speaker's own channel": partial(audio, decibels=-200, stereo=True),
    "the speaker's own tracks": partial(voice_tracks, decibels=-200, known=True),
    "the speaker's own head": partial(head, listeners=False),
}
LEAKY: dict[str, Kind] = {
    "the listener's words": listeners_words,
    "both people's words": both_people,
    "both people's words, target coded apart": partial(both_people, jitter=0.04),
    "both people's words, target as points": partial(both_people, jitter=0.02, points=True),
    "both people's words in one session": partial(both_people, jitter=0.01, only="0"),
    "both people's words, some no target": partial(listener_says_more, known=False),
    "both people's words, the listener's known": partial(listener_says_more, known=True),
    "both people's words, one at a time": one_voice_at_a_time,
    "the listener's nods, target of a fixed length": fixed_length,
    "the listener's nods and rests, target of a fixed length": partial(fixed_length, tiled=True),
    "a point at each onset, among glances": partial(onsets_only, seconds=0.0),
    "a second from each onset, among glances": partial(onsets_only, seconds=1.0),
    "a short word at each onset": partial(onsets_only, seconds=0.12, spoken=True, jitter=0.03),
    "a mono recording of both": partial(audio, decibels=0),
    "bleed at -20 dB": partial(audio, decibels=-20),
    "bleed at -20 dB, other channel known": partial(audio, decibels=-20, stereo=True),
    "tracks with bleed at -10 dB": partial(voice_tracks, decibels=-10),
    "tracks with bleed at -30 dB": partial(voice_tracks, decibels=-30),
    "tracks with bleed, other track known": partial(voice_tracks, decibels=-20, known=True),
    "the listener's head as a track": partial(head, listeners=True),
    "the listener's OpenFace file": partial(head, listeners=True, face=True),
}


def write_corpus(
    folder: Path, kind: Kind, seed: int, sessions: int = 3, seconds: float = 40
) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(sessions):
        speaker = kind(Talk(folder / f"s{number}", np.random.default_rng([seed, number]), seconds))
    settings = f'simulated = true\n[target]\ntier = "bc"\n[speaker]\n{speaker}\n'
    (folder / "dataset.toml").write_text(settings)
    return folder


def described(folder: Path) -> Description:
    with open_corpus(folder) as (corpus, store):
        assert corpus.settings.mapping is not None
        plan, workspace = description_plan(corpus, corpus.settings.mapping), store
        for key, planned in plan.steps.items():
            run_step(key, planned.step, workspace)
        return Description.model_validate(workspace.load(key).facts)


def refusals(count: int, seed: int) -> dict[str, tuple[int, int]]:
    """For each kind, how many of `count` corpora were refused or cleaned, and `count`.

    The names begin with "honest: " or "leaky: ".
    """
    found = {}
    for group, kinds in [("honest", HONEST), ("leaky", LEAKY)]:
        for name, kind in kinds.items():
            caught = 0
            for number in range(count):
                with tempfile.TemporaryDirectory() as folder:
                    write_corpus(Path(folder), kind, seed * count + number)
                    description = described(Path(folder))
                caught += bool(description.leaks or description.removals)
            found[f"{group}: {name}"] = (caught, count)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="?", type=int, default=20, help="of each kind")
    for title, (caught, tried) in refusals(parser.parse_args().corpora, 0).items():
        print(f"{caught:4} of {tried}  {title}")
