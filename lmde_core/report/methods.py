"""A paragraph that says what an experiment did, to start a paper's methods section from."""

from collections.abc import Iterator

from lmde_core.features.experts import EXPERTS
from lmde_core.study.catalogue import LIVE, title_of
from lmde_core.study.results import Results
from lmde_core.study.spec import Conditions, Spec
from lmde_core.wording import counted


def _listed(items: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _numbers(values: tuple[float, ...]) -> str:
    return _listed([f"{value:g}" for value in values])


def _conditions(conditions: Conditions) -> str:
    return _listed([f"{name} = {_listed([*values], 'or')}" for name, values in conditions.items()])


def _restrictions(spec: Spec) -> Iterator[str]:
    assert spec.mapping is not None
    target, scope = spec.mapping.target, spec.mapping.scope
    if kinds := [*target.values, *target.words]:
        yield f"Backchannels were the instances of {_listed([f'“{k}”' for k in kinds], 'or')}."
    for tier, word in [(target.during, "overlapped"), (target.not_during, "did not overlap")]:
        if tier:
            yield f"They counted only if they {word} {tier}."
    if spec.only:
        yield f"Only sessions with {_conditions(spec.only)} were used."
    if scope.tier:
        yield f"Training and scoring were limited to the spans of {scope.tier}."
    if scope.floor:
        yield "Training and scoring were limited to where the speaker held the floor."
    if spec.gestures != "merged":
        how = "one multi-label model" if spec.gestures == "joint" else "a model each"
        yield f"The gestures {_listed(target.gestures())} were told apart by {how}."


def _frame_wise(spec: Spec) -> Iterator[str]:
    if spec.training == "frames":
        yield (
            "LMDE’s experts and fusion were fitted frame by frame, so their variance and hidden "
            "states went by the held-out likelihood of onsets instead, and their output was "
            f"smoothed ({_numbers(spec.smoothing)} s, validated)."
        )


def methods_paragraph(results: Results) -> str:
    setup, spec, main = results.setup, results.setup.spec, results.models[results.main]
    assert spec.mapping is not None
    others = [m.title for n, m in results.models.items() if n == m.model and n != results.main]
    tested = counted(main.scores.sessions, "session")
    splits = {
        "held-out": f"{tested} were held out for testing",
        "fixed": f"{tested} with {_conditions(spec.test_on)} were set aside for testing",
        "transfer": f"Models were tested on {tested} of {setup.test_dataset}",
        "leave-one-group-out": f"Each of {setup.groups} groups was tested in turn",
        "balanced": f"We used {len(results.folds)} folds with about equally many backchannels",
        "cross-validation": f"We cross-validated in {len(results.folds)} folds",
    }
    inner = len(results.folds[0].validation)
    validation = f"{inner}-fold cross-validation" if inner > 1 else "one validation set"
    experts = [title_of(name).lower() if name in EXPERTS else name for name in results.experts]
    hidden = {"lmde", "early-ldcrf", "hmm", "lmde-sparse", "lmde-greedy"}.intersection(spec.models)
    anchor = "centred on" if spec.label_anchor == "centre" else "starting at"
    sample = "whole sessions" if spec.sampling == "sessions" else "balanced chunks"
    sentences = [
        f"We predicted the onsets of backchannels on {_listed([*spec.mapping.target.tier])} in "
        f"{counted(len(setup.sessions), 'simulated session' if setup.simulated else 'session')} "
        f"({setup.dataset}) from the speaker’s {_listed(experts)} cues, at 30 frames a second.",
        *_restrictions(spec),
        f"{main.title} was compared with {_listed(others)}.",
        f"Training labels lasted {_numbers(spec.label_durations)} s, "
        f"{anchor} each onset, and models were trained on {sample}.",
        f"{splits[setup.protocol]}.",
        f"The prior’s variance ({_numbers(spec.variances)})"
        + (f", the hidden states a label ({_numbers(spec.hidden_states)})" if hidden else "")
        + f" and the threshold were chosen by {validation} within the training data, for the best "
        f"{spec.criterion} F{spec.beta:g}.",
        *_frame_wise(spec),
        f"A peak of the predicted probability was a hit from {spec.hit_before:g} s before to "
        f"{spec.hit_after:g} s after an onset, and each was matched once at most.",
        "Offline models saw whole sessions, including what followed each moment.",
        *["The live model saw input up to 0.2 s after each moment."] * (LIVE in results.models),
        f"We used LMDE {results.libraries['lmde']} with seed {spec.seed}.",
    ]
    return " ".join(sentences)
