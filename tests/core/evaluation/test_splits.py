from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from lmde_core.corpus.directions import Direction
from lmde_core.evaluation.splits import Splitter


def splitter(rows, seed=0):
    sessions = [
        Direction(name=str(n), recording=str(n), duration=60, columns=row)
        for n, row in enumerate(rows)
    ]
    return Splitter(sessions, 3, seed)


def test_the_papers_split_is_11_of_45_and_follows_the_seed():
    fold = splitter([{}] * 45).hold_out(0.25)
    assert len(fold.test) == 11
    assert sorted(map(len, fold.validation)) == [11, 11, 12]
    assert fold == splitter([{}] * 45).hold_out(0.25) != splitter([{}] * 45, 1).hold_out(0.25)


people = st.integers(0, 40).map(str)


@given(
    st.lists(
        st.fixed_dictionaries({"speaker": people, "listener": people}), min_size=3, max_size=25
    )
)
def test_parts_cover_every_session_and_share_nobody_unless_noted(rows):
    made = splitter(rows)
    crossed = made.cross_validate(6)
    assert sorted(index for fold in crossed for index in fold.test) == list(range(len(rows)))
    for fold in [*crossed, made.hold_out(0.25)]:
        parts = [fold.test, *fold.validation]
        assert sorted(index for part in parts for index in part) == list(range(len(rows)))
        assert len(parts) >= 3
        assert all(parts)
        present = [{person for index in part for person in rows[index].values()} for part in parts]
        apart = all(a.isdisjoint(b) for a, b in combinations(present, 2))
        assert apart or any("both sides" in note for note in made.notes)


def test_a_person_in_both_roles_ties_sessions_together_whatever_the_case():
    rows = [{"speaker": "Ann"}, {"listener": "ann "}, {"stimulus": "ann"}, {}]
    assert sorted(splitter(rows).groups()) == [[0, 1], [2], [3]]


def test_one_speaker_for_all_still_keeps_listeners_apart_and_says_so():
    made = splitter([{"speaker": "S", "listener": str(n // 2)} for n in range(8)])
    assert sorted(fold.test for fold in made.cross_validate(6)) == [(0, 1), (2, 3), (4, 5), (6, 7)]
    assert "both sides" in made.notes[0]


def test_balanced_folds_even_out_backchannels_not_sessions():
    counts = [30, 10, 10, 10, 15, 15]
    folds = splitter([{}] * 6).cross_validate(3, counts)
    assert [sum(counts[index] for index in fold.test) for fold in folds] == [30, 35, 25]
    assert sorted(len(fold.test) for fold in folds) == [1, 2, 3]


def test_the_reports_split_validates_on_10_of_40():
    made = splitter([{}] * 50)
    made.inner_folds, made.single_validation = 4, True
    for fold in made.cross_validate(5):
        [(fitted, held_out)] = fold.inner()
        assert (len(fold.test), len(fitted), len(held_out)) == (10, 30, 10)
