"""The steps that turn files into events. Experiments and the dataset's pages share them."""

from collections.abc import Iterator, Sequence

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction, usable_directions
from lmde_core.corpus.sessions import Source
from lmde_core.features.experts import parsed_experts
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.parsers import how_to_get, installed_version
from lmde_core.pipeline.graph import Plan
from lmde_core.pipeline.step import Key
from lmde_core.study.steps.check_leaks import CheckLeaks
from lmde_core.study.steps.describe import Describe
from lmde_core.study.steps.extract import Extract, ExtractLive
from lmde_core.study.steps.measure_audio import MeasureAudio

_DIRECTIONS_PER_EXTRACT = 24


def available_parsers(directions: Sequence[Direction], notes: list[str]) -> dict[str, str]:
    versions = {
        language: installed_version(language)
        for language in sorted({each.language for each in directions})
    }
    notes += [how_to_get(language) for language, version in versions.items() if version is None]
    return {language: version for language, version in versions.items() if version}


def add_measuring(plan: Plan, source: Source, cues: CueSettings) -> Key:
    title = f"Analyse the sound of {source.file.name[-120:]}"
    return plan.add(MeasureAudio.of(source, cues), title)


def _batches(directions: Sequence[Direction]) -> Iterator[tuple[tuple[Direction, ...], str]]:
    """Those that one step extracts, and what its title calls them."""
    for first in range(0, len(directions), _DIRECTIONS_PER_EXTRACT):
        batch = tuple(directions[first : first + _DIRECTIONS_PER_EXTRACT])
        yield batch, f"sessions {first + 1} to {first + len(batch)}"


def add_extraction(
    plan: Plan,
    directions: Sequence[Direction],
    mapping: TierMapping,
    cues: CueSettings,
    parsers: dict[str, str],
) -> list[Key]:
    keys = []
    for batch, sessions in _batches(directions):
        sources = [source for direction in batch for source in direction.sources.values()]
        measured = [add_measuring(plan, each, cues) for each in sources if each.kind == "audio"]
        step = Extract(directions=batch, mapping=mapping, cues=cues, parsers=parsers)
        keys.append(
            plan.add(step, f"Extract the cues of {sessions}", measured, 3 if parsers else 1)
        )
    return keys


def add_live_extraction(
    plan: Plan, directions: Sequence[Direction], mapping: TierMapping, cues: CueSettings
) -> list[Key]:
    keys = []
    for batch, sessions in _batches(directions):
        step = ExtractLive(directions=batch, mapping=mapping, cues=cues)
        keys.append(plan.add(step, f"Extract the live cues of {sessions}"))
    return keys


def add_leak_check(plan: Plan, extracts: Sequence[Key]) -> Key:
    step = CheckLeaks(extracts=tuple(extracts))
    return plan.add(step, "Check that no input holds the listener", extracts)


def add_default_extraction(
    plan: Plan, directions: Sequence[Direction], mapping: TierMapping
) -> list[Key]:
    parsers = available_parsers(directions, plan.notes) if parsed_experts(mapping.speaker) else {}
    return add_extraction(plan, directions, mapping, CueSettings(), parsers)


def description_plan(corpus: Corpus, mapping: TierMapping) -> Plan:
    """Ends in the step that counts backchannels and the cues around them."""
    plan = Plan()
    extracts = add_default_extraction(plan, usable_directions(corpus, mapping, plan.notes), mapping)
    plan.add(Describe(extracts=tuple(extracts)), "Count the backchannels", extracts)
    return plan
