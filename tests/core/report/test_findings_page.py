import csv
import io
from argparse import Namespace

import pytest

from lmde_cli.analysis import analyse
from lmde_core.analysis.estimates import (
    Breakdown,
    Combination,
    Contrast,
    CueFindings,
    Difference,
    Effect,
    Estimate,
    Example,
    LagCurve,
    LagEffect,
    Level,
    Window,
)
from lmde_core.errors import InputError
from lmde_core.report.findings.page import file_named, findings_fragment, sections
from lmde_core.report.findings.sentences import combination_sentence, leading_and_other
from lmde_core.report.findings.site import Site
from lmde_core.study.findings import Findings
from tests.core.report.page_text import text_of

CUE = "=gaze <b>"
RATIO = Estimate(value=2.71, low=2.36, high=3.28)
PEAK = LagEffect(
    lag_from=1,
    lag_to=1.5,
    onsets=40,
    seconds=120,
    raw=Estimate(value=4, low=3, high=6),
    adjusted=RATIO,
    p=1e-9,
    group_p=0.002,
    p_adjusted=0.002,
    supported=True,
)
UNKNOWN = {"raw": Estimate(), "adjusted": Estimate(), "group_p": None, "p_adjusted": None}
BEFORE = PEAK.model_copy(update=UNKNOWN | {"lag_from": -0.5, "lag_to": 0.0, "supported": False})
WINDOW = Window(expert="visual", cue=CUE, anchor="start", lag_from=0.5, lag_to=1.5)
EFFECT = Effect(
    window=WINDOW,
    peak=PEAK,
    is_timing=False,
    is_anticipated=True,
    twins=(Window(expert="visual", cue="away", anchor="end"),),
    examples=(Example(session=1, cue_time=12.25, onset=13.5),),
)
PAIR = Combination(
    first=WINDOW,
    second=Window(expert="visual", cue="smile"),
    onsets=9,
    first_alone=Estimate(value=2),
    second_alone=Estimate(value=1.5),
    both=Estimate(value=5.4, low=4, high=7),
    over_stronger=Contrast(ratio=RATIO, p_adjusted=0.01, supported=True),
    over_product=Contrast(ratio=Estimate(value=1.8), p_adjusted=None, supported=False),
)
CURVE = {"expert": "visual", "cue": CUE, "anchor": "start", "occurrences": 240, "groups": 8}
LEVELS = [Level(name=name, sessions=4, groups=4, onsets=7, estimate=RATIO) for name in "ab"]
TEST = Difference(design="between groups", groups=8, ratio=RATIO, p=0.03, p_adjusted=0.06)
CUES = CueFindings(
    groups=8,
    has_timing=True,
    rare_cues=0,
    curves=(LagCurve(**CURVE, is_timing=False, lags=(BEFORE, PEAK)),),
    effects=(EFFECT,),
    combinations=(PAIR,),
    breakdowns=(Breakdown(column="room", effect=None, levels=LEVELS, difference=TEST),),
)


def arguments(corpus, out):
    coders = dict.fromkeys(["agreement", "label", "tolerance", "point_width"])
    return Namespace(
        corpus=corpus, out=out, workers=1, skip_bad_files=False, frames=False, **coders
    )


@pytest.fixture(scope="module")
def written(small_corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("findings")
    for earlier in ("findings.json", "frames.csv"):
        (out / earlier).write_text("of another corpus")
    analyse(arguments(small_corpus, out))
    return out


@pytest.fixture(scope="module")
def computed(written):
    return Findings.model_validate_json((written / "findings.json").read_bytes())


@pytest.fixture
def findings(computed):
    return computed.model_copy(update={"cues": CUES})


def rows(findings, name):
    return list(csv.DictReader(io.StringIO(file_named(findings, name))))


def test_the_command_writes_what_the_site_serves(written, computed):
    for name in ("effects.csv", "combinations.csv", "conditions.csv", "report.html"):
        assert (written / name).read_bytes().decode() == file_named(computed, name)


def test_nothing_is_left_of_an_earlier_result(written):
    assert not (written / "frames.csv").exists()


def test_the_command_overwrites_no_corpus(small_corpus, tmp_path):
    (tmp_path / "sessions.csv").write_text("session,group\n")
    for out in (small_corpus, small_corpus / "results", tmp_path):
        with pytest.raises(InputError, match=r"sessions\.csv"):
            analyse(arguments(small_corpus, out))


def test_effects_are_numbers_and_a_label_is_no_formula(findings):
    _, before, peak = file_named(findings, "effects.csv").splitlines()
    assert before == "visual,'=gaze <b>,start,-0.5,0.0,,,,,0,,,,1,40,120.0,240,8,1e-09,,1"
    assert peak.endswith(
        ",1.0,1.5,2.71,2.36,3.28,0.002,1,4.0,3.0,6.0,0,40,120.0,240,8,1e-09,0.002,1"
    )
    [pair] = rows(findings, "combinations.csv")
    assert (pair["second_anchor"], pair["both_low"], pair["second_ratio"]) == (
        "during",
        "4.0",
        "1.5",
    )
    assert (pair["over_stronger_supported"], pair["over_product_p_adjusted"]) == ("1", "")
    level = rows(findings, "conditions.csv")[1]
    assert (level["level"], level["high"], level["p_adjusted"]) == ("b", "3.28", "0.06")
    assert {"2.71", "2.36", "3.28", "6.0"} <= set(rows(findings, "forest.csv")[0].values())


def test_an_effect_is_a_sentence_that_leads_to_its_example(findings):
    site = Site("/files/", "/session/")
    html = findings_fragment(findings, site)
    assert CUE not in html
    for expected in (
        f"Backchannels are 2.7× [2.4, 3.3] likelier 1 to 1.5 s after “{CUE}” starts.",
        "holds from 0.5 to 1.5 s",
        "“away” ends",
        "may not be the cause",
        "more than each alone: 2.7× [2.4, 3.3]",
        "no supported difference by room (adjusted p = 0.060, between groups, 8 groups)",
    ):
        assert expected in text_of(html)
    assert 'href="/session/?name=story02&amp;t=12.25"' in html
    exhibits = {each.name: each for part in sections(findings, site) for each in part.exhibits}
    adjusted, raw = exhibits["forest"].content["data"]
    assert adjusted["customdata"] == ["/session/?name=story02&t=12.25"]
    assert (raw["x"], raw["error_x"]["array"], raw["error_x"]["arrayminus"]) == ([4], [2], [1])
    assert exhibits["lag-curve-0"].content["data"][0]["y"] == [2.36, 3.28, None]


def test_a_pair_that_does_less_is_not_said_to_do_more():
    less = Contrast(ratio=Estimate(value=0.5, low=0.4, high=0.6), p_adjusted=0.01, supported=True)
    sentence = combination_sentence(PAIR.model_copy(update={"over_stronger": less}))
    assert "less than the stronger alone: 0.50× [0.40, 0.60]" in sentence


def test_every_kind_of_cue_leads_with_its_best():
    word = EFFECT.model_copy(update={"window": WINDOW.model_copy(update={"expert": "lexical"})})
    leading, others = leading_and_other((EFFECT, EFFECT, EFFECT, EFFECT, word))
    assert (leading, others) == ([EFFECT, word, EFFECT, EFFECT], [EFFECT])


def test_without_effects_the_page_says_what_limits_them(findings):
    curve = LagCurve(**CURVE, is_timing=False, lags=(BEFORE,))
    nothing = {"effects": (), "combinations": (), "breakdowns": (), "curves": (curve,)}
    cues = CUES.model_copy(update=nothing | {"groups": 2, "has_timing": False, "rare_cues": 5})
    text = text_of(findings_fragment(findings.model_copy(update={"cues": cues})))
    for expected in ("too few independent", "at least 3", "rare: 5 cues", "were not adjusted"):
        assert expected in text
    enough = findings.model_copy(update={"cues": cues.model_copy(update={"groups": 3})})
    assert "No effect is supported" in text_of(findings_fragment(enough))
    assert "cluster-robust" not in text
