"""Splits that keep people on one side. Balanced folds count labels; no others see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.linking import linked
from lmde_core.corpus.session_table import LINKING_COLUMNS
from lmde_core.errors import InputError
from lmde_core.record import Record
from lmde_core.wording import some

Group = list[int]

# When the full rule ties everything together, it is relaxed in this order.
_RULES = [LINKING_COLUMNS, ("group", "listener"), ("group",), ("listener",), ()]


class Fold(Record):
    """Sessions by their index. Each `validation` part is held out of the training sessions in
    turn; the `rest` of them never are."""

    test: tuple[int, ...]
    validation: tuple[tuple[int, ...], ...]
    rest: tuple[int, ...] = ()

    @property
    def validated(self) -> list[int]:
        return sorted(index for part in self.validation for index in part)

    @property
    def train(self) -> list[int]:
        return sorted([*self.validated, *self.rest])

    def inner(self) -> list[tuple[list[int], list[int]]]:
        """Each inner fold's (fitted, held-out) sessions."""
        train = set(self.train)
        return [(sorted(train - set(part)), list(part)) for part in self.validation]


@dataclass
class Splitter:
    """Makes folds from at least three sessions, and notes each rule that it could not keep."""

    sessions: Sequence[Direction]
    inner_folds: int
    seed: int
    single_validation: bool = False
    notes: list[str] = field(default_factory=list)

    def groups(self) -> list[Group]:
        return self._groups(range(len(self.sessions)), "test")

    def group_numbers(self) -> list[int]:
        """Each session's group. The numbers do not depend on the seed."""
        numbers = {index: n for n, group in enumerate(sorted(self.groups())) for index in group}
        return [numbers[index] for index in range(len(self.sessions))]

    def hold_out(self, share: float) -> Fold:
        groups = self.groups()
        wanted = share * len(self.sessions)
        test: Group = []
        spare = len(groups) - min(self.inner_folds, len(groups) - 1)
        for group in groups:
            if spare and abs(len(test) + len(group) - wanted) < abs(len(test) - wanted):
                test += group
                spare -= 1
        return self.fold(test or min(groups, key=len))

    def cross_validate(self, count: int, backchannels: Sequence[int] | None = None) -> list[Fold]:
        """Folds with about equally many sessions, or `backchannels` if those are given."""
        return [self.fold(part) for part in _deal(self.groups(), count, backchannels)]

    def leaves_enough(self, count: int) -> bool:
        """Whether each of so many folds leaves two recordings: to fit and to validate on."""
        everything = set(map(original_recording, self.sessions))
        tested = (
            {original_recording(self.sessions[i]) for i in part}
            for part in _deal(self.groups(), count)
        )
        return all(len(everything - part) >= 2 for part in tested)

    def fixed(self, test: Sequence[int]) -> Fold:
        chosen = set(test)
        everything = range(len(self.sessions))
        for group in _linked(self.sessions, everything, (), by_content=False):
            if 0 < len(chosen.intersection(group)) < len(group):
                copies = some(sorted({self.sessions[index].recording for index in group}))
                raise InputError(
                    f"{copies} are copies, and the fixed split has them on both sides; exclude one"
                )
        for group in _linked(self.sessions, everything, LINKING_COLUMNS, by_content=True):
            if 0 < len(chosen.intersection(group)) < len(group):
                self._note(
                    "The split that you fixed has the same people, group or speech on both sides, "
                    "so its scores do not hold for new ones."
                )
        return self.fold(test)

    def fold(self, test: Sequence[int]) -> Fold:
        train = sorted(set(range(len(self.sessions))) - set(test))
        parts = _deal(self._groups(train, "validation"), self.inner_folds)
        if len(parts) < self.inner_folds:
            self._note(f"Too few groups for {self.inner_folds} validation folds: fewer are used.")
        if self.single_validation:
            kept = min(parts, key=lambda part: abs(len(part) - len(train) / self.inner_folds))
            rest = tuple(sorted(set(train) - set(kept)))
            return Fold(test=tuple(sorted(test)), validation=(tuple(kept),), rest=rest)
        return Fold(test=tuple(sorted(test)), validation=tuple(map(tuple, parts)))

    def _groups(self, indices: Sequence[int], purpose: str) -> list[Group]:
        for columns, by_content in product(_RULES, (True, False)):
            groups = _linked(self.sessions, indices, columns, by_content)
            # Testing one group must leave two sessions to fit and validate on.
            sizes = [
                len({original_recording(self.sessions[index]) for index in group})
                for group in groups
            ]
            if sum(sizes) - max(sizes) >= (2 if purpose == "test" else 1):
                break
        if columns != LINKING_COLUMNS:
            kept = f"only by {' and '.join(columns)}" if columns else "one by one"
            self._note(
                f"Too many sessions share people to keep them all apart, so {purpose} sessions "
                f"are split off {kept}. The same person can be on both sides, so {purpose} "
                "scores do not hold for new people."
            )
        if not by_content:
            self._note(
                f"Too many sessions hold the same speech or annotations to keep them apart. It can "
                f"be on both sides, so {purpose} scores do not hold for new material."
            )
        order = np.random.default_rng(self.seed).permutation(len(groups))
        return [groups[index] for index in order]

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def original_recording(direction: Direction) -> str:
    return direction.copy_of or direction.recording


def people_in(columns: Mapping[str, str], linking: Sequence[str]) -> list[tuple[str, str]]:
    """What ties a session to others. One person may speak in one and listen in another."""
    return [
        ("person" if column in ("speaker", "listener") else column, normalise(columns[column]))
        for column in linking
        if column in columns
    ]


def _linked(
    sessions: Sequence[Direction], indices: Sequence[int], columns: Sequence[str], by_content: bool
) -> list[Group]:
    """The sets of sessions that a value of one of `columns` joins. Copies are always joined."""
    keys = {}
    for index in indices:
        direction = sessions[index]
        keys[index] = [
            ("recording", original_recording(direction)),
            *people_in(direction.columns, columns),
        ]
        if direction.speech and by_content:
            keys[index].append(("speech", direction.speech))
    return linked(keys)


def _deal(groups: list[Group], count: int, weights: Sequence[int] | None = None) -> list[Group]:
    """At most `count` parts of about equal weight. Without `weights` each session counts as one."""

    def load(sessions: Group) -> tuple[int, int]:
        weight = sum(weights[index] for index in sessions) if weights else 0
        return weight, len(sessions)

    parts: list[Group] = [[] for _ in range(min(count, len(groups)))]
    for group in sorted(groups, key=load, reverse=True):
        min(parts, key=load).extend(group)
    return sorted(sorted(part) for part in parts)
