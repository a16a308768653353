"""Shorthands for the tests of transcript formats."""

from tests.support import FORMATS

FIELD = FORMATS / "field"


def tiers(document):
    return {name: tier.annotations for name, tier in document.tiers.items()}


def labels(document):
    return {name: [a.label for a in rows] for name, rows in tiers(document).items()}


def srt(*texts):
    return "".join(
        f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n"
        for n, text in enumerate(texts)
    )
