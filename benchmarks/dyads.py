"""Small simulated corpora of dyads, in which the truth is known."""

from itertools import pairwise

import numpy as np

PLANTED = "gaze"
_SETTINGS = """\
simulated = true
both_directions = true
target.tier = "B head"
speaker = { words = "A words", visual = ["A gaze", "A smile"] }
[counterparts]
"B head" = "A head"
"A words" = "B words"
"A gaze" = "B gaze"
"A smile" = "B smile"
"""


def _spans(random, seconds, on, off):
    edges = np.cumsum(random.gamma(3, np.tile([off, on], int(seconds)) / 3))
    return [(start, end) for start, end in edges.reshape(-1, 2) if end < seconds]


def _words(random, seconds):
    for start, end in _spans(random, seconds, 2.5, 0.8):
        edges = np.sort([start, end, *random.uniform(start, end, int((end - start) / 0.4))])
        for first, last in pairwise(edges):
            yield first, last, f"w{min(random.zipf(1.3), random.integers(1, 200))}"


def write_dyads(folder, dyads, signal, seed, seconds=70):
    """Dyads differ in length, in how often they nod and, with `signal`, in how reliably a nod
    follows the start of the other's gaze. Both people of a dyad share those habits. Words and
    smiles never matter."""
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    lengths = ["session,duration"]
    for dyad in range(dyads):
        length = round(seconds * random.lognormal(0, 0.35), 1)
        rate, reliability = 0.1 * random.lognormal(0, 0.4), random.beta(4, 4) if signal else 0.0
        rows = ["tier,start,end,label"]
        for speaker, listener in ("AB", "BA"):
            gazes = _spans(random, length, 1.5, 5.0)
            nods = [t + random.normal(0.6, 0.2) for t, _ in gazes if random.random() < reliability]
            nods += [*random.uniform(0, length, 1 + random.poisson(rate * length))]
            tiers = {
                f"{speaker} words": _words(random, length),
                f"{speaker} gaze": [(*span, "listener") for span in gazes],
                f"{speaker} smile": [(*span, "smile") for span in _spans(random, length, 1.0, 6.0)],
                f"{listener} head": [(t, t + random.uniform(0.3, 0.9), "nod") for t in nods],
            }
            rows += [
                f"{t},{a:.3f},{b:.3f},{label}" for t, own in tiers.items() for a, b, label in own
            ]
        (folder / f"d{dyad}.csv").write_text("\n".join(rows))
        lengths.append(f"d{dyad},{length}")
    (folder / "sessions.csv").write_text("\n".join(lengths))
    (folder / "dataset.toml").write_text(_SETTINGS)
    return folder
