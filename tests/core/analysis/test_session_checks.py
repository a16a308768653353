from dataclasses import replace

import numpy as np
import pytest

from lmde_core.analysis.misalignment import Marked, misalignments
from lmde_core.analysis.swaps import RoleCounts, swapped, usual_ratio


def simulated(seed, responds=True):
    random = np.random.default_rng(seed)
    ends = np.cumsum(random.uniform(1, 7, 60))
    onsets = random.choice(ends, 25, replace=False) + random.uniform(0.2, 0.6, 25)
    duration = ends[-1] + 30
    if not responds:
        onsets = random.uniform(0, duration, 25)
    return Marked(duration, np.array([[0, duration]]), np.sort(onsets), {"end": ends})


@pytest.mark.parametrize("late", [1.5, -4, 20])
def test_only_the_shifted_session_is_flagged_and_with_its_shift(late):
    sessions = [simulated(seed) for seed in range(10)]
    onsets = sessions[3].onsets + late
    sessions[3] = replace(sessions[3], onsets=onsets[onsets > 0])
    flagged = {index: shift for index, shift in misalignments(sessions).items() if shift}
    assert list(flagged) == [3]
    assert flagged[3].seconds == pytest.approx(late, abs=0.15)


def test_listeners_who_ignore_the_speaker_raise_no_alarm():
    sessions = [simulated(seed, responds=False) for seed in range(40)]
    assert list(misalignments(sessions).values()) == [None] * 40
    sessions[5:] = map(simulated, range(5, 40))
    assert list(misalignments(sessions).values()) == [None] * 40


def test_two_sessions_are_too_few_to_check_each_other():
    assert misalignments([simulated(0), simulated(1)]) == {}


def test_roles_look_swapped_only_against_a_corpus_with_clear_roles():
    usual = [RoleCounts(speaker_words=1000, listener_words=n) for n in (250, 300, 350, 400, 450)]
    turned = RoleCounts(speaker_words=300, listener_words=1000)
    chatty = turned.model_copy(update={"speaker_backchannels": 2, "listener_backchannels": 30})
    sessions = [*usual, turned, chatty]
    assert usual_ratio(sessions) == 0.4
    assert swapped(sessions, 0.4) == [False] * 5 + [True, False]
    assert usual_ratio([usual[0], usual[1], turned, turned]) is None
    assert usual_ratio([usual[0], turned]) is None
