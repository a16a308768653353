"""A paragraph that says what an experiment did, to start a paper's methods section from."""

from collections.abc import Iterator, Sequence

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus import data_notes
from lmde_core.corpus.session_table import LINKING_COLUMNS
from lmde_core.evaluation.splits import people_in
from lmde_core.features.experts import EXPERTS
from lmde_core.report.experiment.follow_ups import about_follow_ups
from lmde_core.report.experiment.methods_models import about_models, about_validation, numbers
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.protocols import TEST_SUFFIX
from lmde_core.study.results import Results, SessionInfo, Setup
from lmde_core.study.spec import Conditions
from lmde_core.wording import counted, listed, quoted

# What the paragraph says for each note on the data. None: the note's own words.
_GAPS = {
    data_notes.SESSIONS_LEFT_OUT: "Sessions were left out for lack of {what}: {sessions}.",
    data_notes.TIER_MISSING: (
        "The tier {tier} was missing in {sessions}; that alone left no session out."
    ),
    data_notes.FILES_UNREAD: "We could not read {count}: {files}.",
    data_notes.COPIES: "Copies of a session stayed on one side of every split: {sets}.",
    data_notes.VOICE_REMOVED: None,
    data_notes.WORDS_REMOVED: None,
    data_notes.WORD_TIMES_ESTIMATED: "Word times were estimated in {count}.",
}


def methods_paragraph(results: Results) -> str:
    spec = results.setup.spec
    sentences = [
        *_data(results),
        *_gaps(results.setup),
        *_testing(results),
        *_kept_apart(results),
        *about_models(results),
        *_training(results),
        *about_validation(results),
        *_scoring(results),
        *about_follow_ups(results),
        f"We used version {results.libraries['lmde']} of the LMDE software, with seed {spec.seed}.",
    ]
    return " ".join(sentences)


def _conditions(conditions: Conditions) -> str:
    return listed([f"{name} = {listed(values, 'or')}" for name, values in conditions.items()])


def _names(names: Sequence[str], last: str = "and") -> str:
    return listed([quoted(name) for name in names], last)


def _is_foreign(session: SessionInfo, setup: Setup) -> bool:
    return setup.protocol == "transfer" and session.name.endswith(TEST_SUFFIX)


def _data(results: Results) -> Iterator[str]:
    setup, spec = results.setup, results.setup.spec
    assert spec.mapping is not None
    own = [session for session in setup.sessions if not _is_foreign(session, setup)]
    experts = [title_of(name).lower() if name in EXPERTS else name for name in results.experts]
    whose = "" if spec.mapping.allow_listener_inputs else "the speaker’s "
    yield (
        f"We predicted the onsets of backchannels on {_names(spec.mapping.target.tier)} in "
        f"{counted(len(own), 'session')} ({setup.dataset}) from {whose}{listed(experts)} cues, at "
        "30 frames a second."
    )
    if setup.simulated:
        yield "Data were simulated" + (" in at least one dataset." if setup.test_dataset else ".")
    yield from _mapping(spec.mapping, own)
    if spec.only:
        yield f"Only sessions with {_conditions(spec.only)} were used."
    if theirs := spec.test_mapping:
        foreign = [session for session in setup.sessions if _is_foreign(session, setup)]
        yield f"In the test dataset, the backchannels were on {_names(theirs.target.tier)}."
        for sentence in _mapping(theirs, foreign):
            yield f"There, {sentence[0].lower()}{sentence[1:]}"


def _mapping(mapping: TierMapping, sessions: Sequence[SessionInfo]) -> Iterator[str]:
    target, scope = mapping.target, mapping.scope
    if mapping.both_directions:
        recordings = len({session.recording for session in sessions})
        both = len(sessions) - recordings
        yield (
            f"The sessions came from {counted(recordings, 'recording')} of dyads, "
            f"{'all' if both == recordings else both} of which were used in both directions, with "
            "each person once as the speaker and once as the listener."
        )
    if mapping.allow_listener_inputs:
        yield "Inputs were allowed to include the listener’s own behaviour."
    kinds = []
    if target.values:
        kinds.append(f"the annotations labelled {_names(target.values, 'or')}")
    if target.words:
        spoken = "utterances of nothing but" if target.whole_utterance else "instances of"
        kinds.append(f"the {spoken} {_names(target.words, 'or')}")
    if kinds:
        yield f"Backchannels were {', and '.join(kinds)}."
    for tier, word in [(target.during, "overlapped"), (target.not_during, "did not overlap")]:
        if tier:
            yield f"Backchannels counted only if they {word} {quoted(tier)}."
    if scope.tier:
        labelled = f" labelled {_names(scope.values, 'or')}" if scope.values else ""
        yield f"Training and scoring were limited to the spans of {quoted(scope.tier)}{labelled}."
    if scope.floor:
        yield "Training and scoring were limited to where the speaker held the floor."


def _gaps(setup: Setup) -> Iterator[str]:
    for form, sentence in _GAPS.items():
        for note in setup.notes:
            if fields := form.read(note):
                yield sentence.format(**fields) if sentence else note


def _testing(results: Results) -> Iterator[str]:
    setup, folds = results.setup, len(results.folds)
    tested = counted(sum(len(fold.test.sessions) for fold in results.folds), "session")
    yield {
        "held-out": f"We held out {tested} for testing.",
        "fixed": f"We set aside {tested} for testing, by {_conditions(setup.spec.test_on)}.",
        "transfer": f"Models were tested on {tested} of {setup.test_dataset}.",
        "leave-one-group-out": f"Each of {folds} groups of sessions was tested in turn.",
        "balanced": f"We cross-validated in {folds} folds, balanced by their backchannels.",
        "cross-validation": f"We cross-validated in {folds} folds.",
    }[setup.protocol]


def _kept_apart(results: Results) -> Iterator[str]:
    """Read from the splits themselves, since a rule may have been relaxed or overridden."""
    sessions = results.setup.sessions
    ties = {session.name: set(people_in(session.columns, LINKING_COLUMNS)) for session in sessions}

    def shared(part: Sequence[str], whole: Sequence[str]) -> set[str]:
        inside = {tie for name in part for tie in ties[name]}
        return {tie[0] for name in set(whole) - set(part) for tie in ties[name] & inside}

    named = {kind for own in ties.values() for kind, _ in own}
    in_test: set[str] = set()
    in_validation: set[str] = set()
    for each in results.folds:
        in_test |= shared(each.test.sessions, each.training.sessions)
        for part in each.validation:
            in_validation |= shared(part.sessions, each.training.sessions)
    if len({session.recording for session in sessions}) < len(sessions):
        yield "Both directions of a recording stayed on the same side of every split."
    if apart := sorted(named - in_test):
        yield f"No named {listed(apart, 'or')} was in both a test set and its training data."
    if in_test:
        yield f"The same {listed(sorted(in_test), 'or')} could be in both training and test data."
    if only_inner := sorted(in_validation - in_test):
        yield f"The same {listed(only_inner, 'or')} could be in both training and validation data."
    if "person" not in named:
        yield "Speakers and listeners were not named, so a person may have been on both sides."
    elif not all({"speaker", "listener"} <= session.columns.keys() for session in sessions):
        yield "Some speakers or listeners were not named, and may have been on both sides."


def _training(results: Results) -> Iterator[str]:
    spec = results.setup.spec
    first, *others = spec.label_durations
    compared = f" (and for comparison {numbers(others)} s)" if others else ""
    anchor = "centred on" if spec.label_anchor == "centre" else "starting at"
    yield f"Training labels lasted {first:g} s{compared}, {anchor} each onset."
    if spec.sampling == "chunks":
        yield (
            f"Models were trained on up to {counted(spec.chunk_count, 'chunk')} with a backchannel "
            "and as many without, and validated and tested on whole sessions."
        )
    gestures = list(
        dict.fromkeys(model.gesture for model in results.models.values() if model.gesture)
    )
    if gestures:
        how = "one multi-label model" if spec.gestures == "joint" else "a model for each"
        yield f"Offline, {_names(gestures)} were also predicted separately, by {how}."


def _scoring(results: Results) -> Iterator[str]:
    spec = results.setup.spec
    yield (
        "Trained models predicted a backchannel at each peak of their probability that reached "
        f"the threshold. A prediction was a hit from {spec.hit_before:g} s before to "
        f"{spec.hit_after:g} s after an onset, and each was matched once at most."
    )
    yield "Offline models could use a whole session, including what followed each moment."
    if LIVE not in results.models:
        return
    if results.format == 1:
        yield (
            "The live model saw input up to 0.2 s after each moment, so its predictions were "
            "scored 0.2 s before they could have been made."
        )
    else:
        yield "The live model saw past input only, and was scored at the moment of each decision."
