"""Writes the simulated corpus as the files that a lab would have."""

from pathlib import Path

import numpy as np

from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.formats.textgrid import write_textgrid
from lmde_core.demo.dyad import Dyad
from lmde_core.demo.language import Language

_ELAN_TIERS = ("listener head", "speaker gaze", "speaker face", "speaker head")
_SETTINGS = """\
name = "Storytelling demo"
language = "en"
simulated = true

[target]
tier = "listener head"
values = ["nod"]

[speaker]
words = "speaker words"
prosody = ["speaker pitch", "speaker energy"]
visual = ["speaker gaze", "speaker face", "speaker head"]
pos = ["pos"]
syntax = ["dependency", "head pos", "head distance"]
"""


def write_demo(folder: Path, sessions: int = 45, seconds: float = 120.0, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    language = Language(random)
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["session,speaker,listener"]
    for number in range(1, sessions + 1):
        name = f"story{number:02}"
        dyad = Dyad(language, random, seconds * random.uniform(0.75, 1.2))
        write_elan(folder / f"{name}.eaf", {t: dyad.tiers.pop(t, []) for t in _ELAN_TIERS})
        write_textgrid(folder / f"{name}.TextGrid", dyad.tiers, dyad.duration)
        rows.append(f"{name},S{number:02},L{number:02}")
    (folder / "sessions.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    (folder / "dataset.toml").write_text(_SETTINGS, encoding="utf-8")
