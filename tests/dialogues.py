"""Six small dialogues, in which `d1` has its backchannels 7 s late and `d2` its roles swapped."""

import numpy as np

SETTINGS = """\
[target]
tier = "follower moves"
[speaker]
words = "giver words"
"""


def faulty_dialogues():
    random = np.random.default_rng(0)
    rows = "".join(f"d{n},G{n},=F{n},g{n}\n" for n in range(6))
    files = {"dataset.toml": SETTINGS, "sessions.csv": f"session,speaker,listener,group\n{rows}"}
    for number in range(6):
        giver, follower = ("follower", "giver") if number == 2 else ("giver", "follower")
        ends = np.cumsum(random.uniform(2, 7, 70)).round(2)
        lengths = random.uniform(0.4, 1.2, 70).round(2)
        onsets = np.sort(random.choice(ends[:-3], 30, replace=False)) + 0.3
        words = [(f"{giver} words", e - n, e, "=so") for e, n in zip(ends, lengths, strict=True)]
        words += [(f"{follower} words", at, at + 0.2, "mhm") for at in onsets[:20]]
        onsets += 7 if number == 1 else 0
        moves = [(f"{follower} moves", at, at + 0.2, "ok") for at in onsets]
        moves.append((f"{giver} moves", 0.1, 0.3, "ok"))
        for kind, table in [("words", words), ("moves", moves)]:
            lines = [f"{tier},{start:.2f},{end:.2f},{label}\n" for tier, start, end, label in table]
            files[f"{kind}/d{number}.csv"] = "".join(["tier,start,end,label\n", *lines])
    return files
