"""The table of cues, against what is found offline and live, and against the manual."""

import re

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation, Series, Tier
from lmde_core.features.cues.table import CUES, TIMING_CUES
from lmde_core.features.experts import Speaker
from lmde_core.features.recording import Recording
from lmde_core.features.replay import live_events
from lmde_core.features.settings import CueSettings
from tests.support import ROOT


def every_cue():
    """Speech and pauses of each length, with every mark, and a voice and a face that vary."""
    times, random = np.arange(3000) / 100, np.random.default_rng(0)
    words, speaking, start = [], np.zeros(len(times), bool), 3.0
    labels = ["s::o,", "s_o.", "um?", "s-", "so"]
    for label, length, pause in zip(
        labels, (0.3, 0.6, 1, 2, 4), (0.2, 0.4, 0.8, 1.5, 3), strict=True
    ):
        words.append(Annotation(start, start + length, label))
        speaking |= (times >= start) & (times < start + length)
        start += length + pause
    wave = np.sin(5 * times)
    series = {
        "f0": Series(times, np.where(speaking, 150 + 50 * wave, 0)),
        "db": Series(times, np.where(speaking, 70 + 6 * wave, 30 + random.random(len(times)))),
    }
    face = {name: Series(times, 2 + wave) for name in ("AU12_r", "AU01_r", "AU04_r")}
    face |= {name: Series(times, wave / 5) for name in ("gaze_angle_x", "gaze_angle_y")}
    face["confidence"] = Series(times, np.where(times < 1, np.nan, 1.0))
    return Recording(30.0, {"words": Tier(words), "gaze": Tier([])}, series, face)


def test_offline_and_live_give_the_cues_of_the_table():
    tiers = SpeakerTiers(words="words", pitch="f0", intensity="db", face="face", visual="gaze")
    expected = {name for name, cue in CUES.items() if cue.needs != ("parser",)}
    offline = Speaker(every_cue(), tiers, CueSettings()).events(can_parse=False)
    for found in (offline, live_events(every_cue(), tiers, CueSettings())):
        names = {cue.removeprefix("gaze: ") for events in found.values() for cue in events.cues}
        names = {re.sub("(?<=before a pause: ).*", "", name) for name in names}
        assert names - {"so", "um", "s-"} == expected


def test_the_manual_lists_the_cues_of_the_table():
    table = (ROOT / "docs/cues.md").read_text("utf-8").partition("\n## ")[0]
    names = {re.sub(r"(under |over )?[\d.–]+ s|(?<=: )$", "…", name) for name in CUES}
    assert set(re.findall("`(.*?)`", table)) == names


def test_the_table_names_real_settings_and_leaves_none_out():
    read = {setting for cue in CUES.values() for setting in cue.settings}
    assert read == CueSettings.model_fields.keys() - {"shortest_turn"}  # which is for the scope


def test_the_timing_cues():
    plain = {"speech", "pause", "utterance"}
    phrasing = {name for name in CUES if " after " in name}
    assert len(phrasing) == 10
    assert plain | {f"acoustic {name}" for name in plain} | phrasing == TIMING_CUES
