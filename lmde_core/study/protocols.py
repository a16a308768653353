"""Which sessions an experiment uses, and how they are split."""

from collections.abc import Sequence

from lmde_core.annotations.mapping import SINGLE_PARTS, TierMapping
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.directions import Direction
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold, Splitter, original_recording
from lmde_core.study.spec import LEAST_GROUPS_TO_HOLD_OUT, Conditions, Protocol, Spec
from lmde_core.wording import quoted, some

TEST_SUFFIX = " (test dataset)"
_MOST_FOLDS = 200


def matching_directions(directions: Sequence[Direction], conditions: Conditions) -> list[int]:
    """The directions that have one of the given values in each given column of sessions.csv."""
    kept = list(range(len(directions)))
    rows = [direction.columns | {"session": direction.recording} for direction in directions]
    for column, wanted in conditions.items():
        key = normalise(column)
        values = {normalise(row[key]) for row in rows if key in row}
        if not values:
            known = sorted({name for row in rows for name in row})
            raise InputError(f"no column is named {quoted(column)}; there are {some(known, 12)}")
        if unknown := [value for value in wanted if normalise(value) not in values]:
            raise InputError(
                f"no session has {quoted(unknown[0])} under {quoted(column)}; "
                f"there are {some(sorted(values), 12)}"
            )
        accepted = {normalise(value) for value in wanted}
        kept = [index for index in kept if normalise(rows[index].get(key, "")) in accepted]
    return kept


def choose_folds(spec: Spec, splitter: Splitter, foreign: int) -> tuple[Protocol, list[Fold]]:
    """The last `foreign` sessions are another dataset's. Balanced folds are only a first draft."""
    protocol = spec.protocol
    sessions = splitter.sessions
    groups = len(splitter.groups())
    if protocol == "auto":
        protocol = "held-out" if groups >= LEAST_GROUPS_TO_HOLD_OUT else "cross-validation"
    if protocol == "held-out":
        return protocol, [splitter.hold_out(spec.test_share)]
    if protocol == "transfer":
        return protocol, [splitter.fold(range(len(sessions) - foreign, len(sessions)))]
    if protocol == "fixed":
        return protocol, [_fixed_fold(spec.test_on, splitter)]
    count = groups if protocol == "leave-one-group-out" else spec.folds
    if count > _MOST_FOLDS:
        raise InputError(
            f"{count:,} groups are over the limit of {_MOST_FOLDS} folds; cross-validate instead"
        )
    while count < groups and not splitter.leaves_enough(count):
        count += 1
    if protocol != "leave-one-group-out" and count > spec.folds:
        splitter.notes.append(
            f"{spec.folds} folds would leave too little to train on, so {count} are used."
        )
    if count > groups:
        splitter.notes.append(
            f"There are {groups} groups, so {groups} folds are used, not {count}."
        )
    return protocol, splitter.cross_validate(count)


def _fixed_fold(test_on: Conditions, splitter: Splitter) -> Fold:
    """A recording's two directions are tested together."""
    sessions = splitter.sessions
    tested = {sessions[index].recording for index in matching_directions(sessions, test_on)}
    others = {original_recording(each) for each in sessions if each.recording not in tested}
    if not tested or len(others) < 2:
        raise InputError("the fixed split must leave one session to test and two to train on")
    return splitter.fixed([n for n, each in enumerate(sessions) if each.recording in tested])


def under_training_names(
    directions: Sequence[Direction], theirs: TierMapping, trained: TierMapping, notes: list[str]
) -> tuple[list[Direction], TierMapping]:
    """The test directions and mapping. Cues are named after tiers, so where a part has
    one tier left over on each side, the test dataset's takes the other's name."""
    names, parts = {}, {}
    for part, tiers in theirs.speaker.parts().items():
        if part not in (*SINGLE_PARTS, "thresholds"):
            ours = trained.speaker.parts()[part]
            extra = [tier for tier in tiers if normalise(tier) not in map(normalise, ours)]
            spare = [tier for tier in ours if normalise(tier) not in map(normalise, tiers)]
            if len(extra) == len(spare) == 1:
                names[extra[0]] = spare[0]
            elif extra:
                notes.append(
                    f"The training dataset has no tier like {some(extra)}, which goes unused."
                )
            parts[part] = tuple(names.get(tier, tier) for tier in tiers)
    renamed = [
        direction.model_copy(
            update={
                "name": direction.name + TEST_SUFFIX,
                "recording": direction.recording + TEST_SUFFIX,
                "sources": {names.get(name, name): s for name, s in direction.sources.items()},
            }
        )
        for direction in directions
    ]
    return renamed, theirs.model_copy(update={"speaker": theirs.speaker.model_copy(update=parts)})
