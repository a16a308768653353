import pytest

from lmde_core.analysis.agreement_results import AgreementSettings
from lmde_core.corpus.coder_pairs import likely_pairs
from lmde_core.corpus.folder import open_corpus
from lmde_core.errors import InputError
from lmde_core.study.agreement import TierAgreement
from lmde_core.study.planning.agreement import agreement_plan
from tests.support import write_files


def points(end, *times):
    marks = "".join(f'{time}\n"nod"\n' for time in times)
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{end}\n<exists>\n1\n'
    return f'{head}"TextTier"\n"nods"\n0\n{end}\n{len(times)}\n{marks}'


def compared(folder, first, second):
    with open_corpus(folder) as (corpus, store):
        [planned] = agreement_plan(corpus, first, second, AgreementSettings(), "x").steps.values()
        return TierAgreement.of_bundle(planned.step.run(store)).agreement


def test_only_the_time_that_both_coders_files_cover_counts(tmp_path):
    """Bo's file runs from 10 to 30 s of the session."""
    files = {"ann/s1.TextGrid": points(60, 5, 12, 20, 45), "bo/s1.TextGrid": points(20, 2.25)}
    write_files(tmp_path, files)
    with pytest.raises(InputError, match="give each file its coder"):
        compared(tmp_path, "nods", "nods")
    settings = 'pattern = "{person}/{session}"\n[files."bo/s1.TextGrid"]\noffset = -10'
    write_files(tmp_path, {"dataset.toml": settings})
    scores = compared(tmp_path, "ann nods", "bo nods").overall
    assert (scores.seconds, scores.first_events, scores.matched) == (20, 2, 1)
    assert scores.onset.mean.value == 0.25
    assert scores.time_agreement.value == 19 / 20


def test_two_peoples_tiers_are_not_suggested_as_two_coders(tmp_path):
    tiers = ["speaker head", "listener head", "listener head 2"]
    rows = "".join(f"{tier},{n},{n + 1},nod\n" for tier in tiers for n in (1, 5))
    write_files(tmp_path, {"s1.csv": f"tier,start,end,label\n{rows}"})
    with open_corpus(tmp_path) as (corpus, _):
        assert likely_pairs(corpus, None) == [("listener head", "listener head 2")]
