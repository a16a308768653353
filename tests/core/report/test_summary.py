import pytest

from lmde_core.report.experiment.page import results_fragment
from lmde_core.report.experiment.summary import summary
from tests.core.report.page_text import text_of
from tests.stored_results import released, with_hits


def test_the_page_opens_with_what_the_counts_say():
    results = with_hits([38, 42, 40, 39, 41, 40], predictions=50)
    first, second, _ = summary(results)
    assert "about 8 hit a real one (within 0.5\xa0s)" in first
    assert first.endswith("of every 10 real ones it found about 4.")
    assert "it hits 40% of the time and random guessing 10%" in second
    assert second.endswith("+29 to +31 points).")
    assert text_of(results_fragment(released())).strip().startswith(summary(released())[0])


@pytest.mark.parametrize(
    ("hits", "verdict"),
    [
        ([38, 42, 40, 39, 41], "It is clearly better than chance:"),
        ([12, 20, 14, 22, 17], "It is probably better than chance:"),
        ([5, 40, 8, 35, 20], "Its lead is uncertain, so it may be no better than chance:"),
        ([8, 13, 10, 12, 9], "As far as these data show, it is no better than chance:"),
        ([8, 11, 7, 12, 9], "As far as these data show, it is no better than chance:"),
        ([2, 3, 2, 1, 2], "It is no better than chance, and even worse:"),
        ([90, 91, 92, 93], "It may be no better than chance:"),
        ([9, 9, 9], "It did no better than chance:"),
    ],
)
def test_the_verdict_is_true_to_the_interval(hits, verdict):
    assert summary(with_hits(hits))[1].startswith(verdict)


def test_rare_hits_and_silence_are_not_rounded_into_something_else():
    assert "fewer than 1 hit" in summary(with_hits([2] * 5))[0]
    assert "predicted no backchannel" in summary(with_hits([2] * 5, predictions=0))[0]


def test_a_released_result_claims_nothing_from_its_narrow_intervals():
    assert released().against_chance().intervals is not None
    _, second, third = summary(released())
    assert "with 4 independent groups tested, and 5 needed" in second
    assert third == "Its cues were not tested against chance, so none is named here."


def test_only_supported_cues_are_named():
    def supporting(*chosen):
        rankings = {}
        for expert, ranking in released().rankings.items():
            top = [f.model_copy(update={"supported": f in chosen}) for f in ranking.top]
            rankings[expert] = ranking.model_copy(update={"top": top})
        return summary(released().model_copy(update={"rankings": rankings}))[2]

    assert supporting() == "No cue goes with backchannels more than chance would explain."
    feature = released().rankings["visual"].top[2]
    effect = "likelier" if feature.raises else "less likely"
    assert supporting(feature).endswith(f"is {effect} with “{feature.cue}” ({feature.timing}).")
