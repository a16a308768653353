"""The listener in the speaker's inputs: found by the data, and taken out or refused."""

from functools import partial

import numpy as np
import pytest

from benchmarks import leaks
from benchmarks.leaks import HONEST, LEAKY, Talk, described, write_corpus
from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import is_persons, owner_in_name
from lmde_core.annotations.tiers import Annotation
from lmde_core.applying.inputs import likely_names, model_inputs
from lmde_core.corpus.directions import check_mapping
from lmde_core.corpus.folder import open_corpus
from lmde_core.corpus.suggest import suggest_parts
from lmde_core.errors import InputError
from lmde_core.features.events import Events
from lmde_core.features.leaks.bleed import without_bleed
from lmde_core.features.leaks.coincidence import lags
from lmde_core.features.leaks.words import twins_of
from lmde_core.features.recording import Loader
from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.planning import experiment as planning
from lmde_core.study.recipes import changed
from lmde_core.study.steps.check_leaks import CheckLeaks
from lmde_core.study.steps.fit import Fit
from tests.sounds import hiss, write_media
from tests.support import QUICK, ROOT, Study, corpus_at, recordings_at, write_files

CORPORA = ROOT / "tests/data/corpora"
CLEANED = [
    "both people's words",
    "both people's words in one session",
    "both people's words, the listener's known",
    "bleed at -20 dB, other channel known",
    "tracks with bleed, other track known",
]


@pytest.mark.parametrize("kind", HONEST)
def test_honest_inputs_are_neither_refused_nor_changed(tmp_path, kind):
    description = described(write_corpus(tmp_path, HONEST[kind], 0))
    assert (description.leaks, description.removals) == ((), ())


@pytest.mark.parametrize("name", ["frame-times", "dotted-folder"])
def test_a_strong_cue_is_no_leak(name):
    assert described(CORPORA / name).leaks == ()


@pytest.mark.parametrize("kind", LEAKY)
def test_the_listener_is_taken_out_or_refused(tmp_path, kind):
    description = described(write_corpus(tmp_path, LEAKY[kind], 0))
    assert bool(description.removals) == (kind in CLEANED)
    assert bool(description.leaks) == (kind not in CLEANED)


def test_the_listener_under_another_name_stops_an_experiment():
    with pytest.raises(InputError, match=r"“Adult1” gives.* 64 of 64 .*If “Adult1” is “f”"):
        Study(CORPORA / "listener-as-input", models=["lmde"])


def test_a_leak_in_one_session_names_it(tmp_path):
    def kind(talk):
        leaky = talk.stem.name == "s5"
        return leaks.head(talk, listeners=leaky)

    [leak] = described(write_corpus(tmp_path, kind, 0, sessions=8)).leaks
    assert "backchannels in s5, against" in leak


def test_a_hole_at_each_backchannel_is_refused(tmp_path):
    def kind(talk):
        edges = [0, *(time for row in talk.responses for time in row[:2]), talk.seconds]
        talk.words = [(a, b, "so") for a, b in zip(edges[::2], edges[1::2], strict=True)]
        return leaks.no_signal(talk)

    assert "a gap in it coincides" in described(write_corpus(tmp_path, kind, 0)).leaks[0]


def test_sound_outside_the_speakers_words_is_found_despite_poor_times(tmp_path):
    def kind(talk):
        talk.words = [word for word in talk.words if word[0] % 10 < 4]
        talk.tier("words", talk.words)
        tracks = leaks.voice_tracks(talk, -20)
        talk.target([(a - talk.random.uniform(0.15, 0.35), b, x) for a, b, x in talk.responses])
        return f'words = "words"\n{tracks}'

    leak = described(write_corpus(tmp_path, kind, 0, seconds=60)).leaks[0]
    assert "“intensity” gives the answer away: while the speaker says nothing" in leak


def test_a_cleaned_tier_scores_as_the_speakers_own_and_the_results_say_so(tmp_path):
    own, both = (
        Study(write_corpus(tmp_path / kind.__name__, kind, 0), models=["lmde"], ranking_steps=2)
        for kind in (leaks.no_signal, leaks.both_people)
    )
    assert both.results.models["lmde"].scores == own.results.models["lmde"].scores
    assert "were taken out of “words” in s0, s1, s2." in " ".join(both.results.setup.notes)


def test_on_request_the_listener_stays(tmp_path):
    settings = write_corpus(tmp_path, leaks.both_people, 0) / "dataset.toml"
    settings.write_text(f"allow_listener_inputs = true\n{settings.read_text()}")
    description = described(tmp_path)
    assert (description.leaks, description.removals) == ((), ())
    assert "yeah" in {
        word.label for word in recordings_at(tmp_path)["s0"].tiers["words"].annotations
    }


def test_a_test_dataset_is_checked_before_anything_is_fitted(tmp_path):
    write_corpus(tmp_path / "own", leaks.no_signal, 0)
    write_corpus(tmp_path / "test", partial(leaks.both_people, jitter=0.04), 1)
    spec = changed(QUICK, {"protocol": "transfer", "models": ["lmde", "lmde-live"]})
    with (
        open_corpus(tmp_path / "own") as (own, ours),
        open_corpus(tmp_path / "test") as (test, its),
    ):
        plan = planning.make_plan(own, spec, "own", planning.TestData(test, "test"))
        digests = {entry.digest for entry in own.entries}
        workspace = Workspace(lambda d: (ours if d in digests else its).locate(d), ours.cache)
        checks = {key for key, each in plan.steps.items() if isinstance(each.step, CheckLeaks)}
        fits = [each for each in plan.steps.values() if isinstance(each.step, Fit)]
        assert len(checks) == 2
        assert all(checks <= set(fit.needs) for fit in fits)
        with pytest.raises(InputError, match=r"s0 \(test dataset\)"):  # noqa: PT012
            for key, planned in plan.steps.items():
                run_step(key, planned.step, workspace)


def power(samples):
    return 10 * np.log10(np.mean(np.square(samples)))


@pytest.mark.parametrize("seconds", [20, 16.384, 16.32])
def test_bleed_goes_and_the_speaker_stays(tmp_path, seconds):
    talk = Talk(tmp_path, np.random.default_rng(0), seconds)
    speaker = talk.voice(talk.words, 190) + hiss(seconds)
    listener = talk.voice(talk.responding(np.arange(1, 15, 1.3)), 120)
    bleed = 0.1 * np.roll(listener, 40)

    def sound(samples):
        return lambda: iter(np.array_split(samples.astype(np.float32), 7))

    theirs = sound(listener + hiss(seconds)[::-1])
    cleaned = np.concatenate(list(without_bleed(sound(speaker + bleed), theirs)()))
    assert power(cleaned - speaker) < power(bleed) - 12
    assert without_bleed(sound(speaker), theirs) is None
    assert without_bleed(sound(speaker), sound(speaker)) is None
    assert without_bleed(sound(speaker[:10]), theirs) is None


def test_a_live_model_is_applied_to_the_cleaned_sound(tmp_path):
    for name, decibels in [("clean", -200), ("bleed", -20)]:
        write_corpus(tmp_path / name, partial(leaks.audio, decibels=decibels, stereo=True), 0, 1)
    heard = {}
    for name in ("clean", "bleed"):
        with open_corpus(tmp_path / name) as (corpus, store):
            mapping = corpus.settings.mapping
            [(direction, _, _)] = model_inputs(corpus, mapping, None, likely_names(mapping, None))
            heard[name] = np.concatenate(list(Loader(store, None).recording(direction).sound()))
    bleed = recordings_at(tmp_path / "bleed", live=True)["s0"]
    assert np.array_equal(np.concatenate(list(bleed.sound())), heard["bleed"])
    assert power(heard["bleed"] - heard["clean"]) < -60  # the bleed itself has -52 dB


def test_lags_agree_with_brute_force():
    random = np.random.default_rng(0)
    starts, onsets = random.uniform(0, 30, 60), np.sort(random.uniform(0, 30, 9))
    events = Events.of(Annotation(t, t + random.uniform(0, 3), "x") for t in starts)
    spans = np.column_stack([onsets, onsets + 0.4])
    rows = lags(events, spans)
    for edge, times in enumerate([events.starts, events.ends]):
        every = np.sort((times[:, None] - spans[:, edge]).ravel())
        found = np.sort(rows["lag"][rows["edge"] == edge])
        np.testing.assert_allclose(found, every[abs(every) < 2.1245], rtol=0, atol=1e-6)


def test_words_on_the_targets_time_grid_are_not_the_listeners():
    words = [Annotation(n / 2, n / 2 + 0.5, "so") for n in range(100)]
    assert twins_of(words, [Annotation(t, t + 0.5, "bc") for t in range(5, 45, 4)]) == set()


def test_two_names_can_be_declared_one_person():
    corpus = corpus_at(CORPORA / "listener-as-input")
    mapping = corpus.settings.mapping
    check_mapping(corpus, mapping)
    for pairs in ({"f": "adult1"}, {"Adult1": "Fay", "Fay": "F"}):
        with pytest.raises(InputError, match="“Adult1” belongs to the listener"):
            check_mapping(corpus, mapping.model_copy(update={"same_person": pairs}))


def test_ann_lee_is_not_ann(tmp_path):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\nAnn Lee: We left.\n"
    cues += "\n00:03.000 --> 00:04.000\nAnn: Yeah."
    corpus = corpus_at(write_files(tmp_path, {"a.vtt": cues}))
    check_mapping(corpus, TierMapping(target={"tier": "Ann"}, speaker={"words": "Ann Lee"}))
    assert suggest_parts(corpus.tiers.values())[0] == {"Ann": "target", "Ann Lee": "words"}
    assert not is_persons(owner_in_name("Ann Lee words"), "ann")
    assert all(is_persons(owner_in_name(name), "ann") for name in ("Ann Gaze", "ann_laughs"))


@pytest.mark.parametrize(
    ("target", "label", "suggested"),
    [("listener", "mhm", False), ("backchannel", "bc", False), ("listener head", "nod", True)],
)
def test_a_mono_recording_is_suggested_only_for_gestures(tmp_path, target, label, suggested):
    write_elan(tmp_path / "a.eaf", {f"{target} feedback": [Annotation(0, 1, label)]})
    write_media(tmp_path / "a.wav", hiss(1))
    parts, _ = suggest_parts(corpus_at(tmp_path).tiers.values())
    assert parts[f"{target} feedback"] == "target"
    assert ("audio" in parts) == suggested
