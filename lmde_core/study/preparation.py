"""The steps that turn files into events. Experiments and the dataset's pages share them."""

from collections.abc import Sequence

from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.sessions import Source
from lmde_core.annotations.views import View, usable_views
from lmde_core.features.experts import parsed_experts
from lmde_core.features.parsers import how_to_get, installed_version
from lmde_core.features.settings import CueSettings
from lmde_core.study import steps
from lmde_core.study.graph import Plan

_VIEWS_PER_EXTRACT = 24


def available_parsers(views: Sequence[View], notes: list[str]) -> dict[str, str]:
    versions = {
        language: installed_version(language) for language in sorted({v.language for v in views})
    }
    notes += [how_to_get(language) for language, version in versions.items() if version is None]
    return {language: version for language, version in versions.items() if version}


def add_analysis(plan: Plan, source: Source, cues: CueSettings) -> steps.Key:
    return plan.add(
        steps.Analyse.of(source, cues), f"Analyse the sound of {source.file.name[-120:]}"
    )


def add_extraction(
    plan: Plan,
    views: Sequence[View],
    mapping: TierMapping,
    cues: CueSettings,
    parsers: dict[str, str],
    live: bool = False,
) -> list[steps.Key]:
    keys = []
    for first in range(0, len(views), _VIEWS_PER_EXTRACT):
        chunk = tuple(views[first : first + _VIEWS_PER_EXTRACT])
        audio = [s for view in chunk for s in view.sources.values() if s.kind == "audio"]
        analyses = [add_analysis(plan, source, cues) for source in audio if not live]
        step = steps.Extract(views=chunk, mapping=mapping, cues=cues, parsers=parsers, live=live)
        title = f"Extract the {'live ' * live}cues of sessions {first + 1} to {first + len(chunk)}"
        keys.append(plan.add(step, title, analyses, 3 if parsers else 1))
    return keys


def add_leak_check(plan: Plan, extracts: Sequence[steps.Key]) -> steps.Key:
    step = steps.CheckLeaks(extracts=tuple(extracts))
    return plan.add(step, "Check that no input holds the listener", extracts)


def add_default_extraction(
    plan: Plan, views: Sequence[View], mapping: TierMapping
) -> list[steps.Key]:
    parsers = available_parsers(views, plan.notes) if parsed_experts(mapping.speaker) else {}
    return add_extraction(plan, views, mapping, CueSettings(), parsers)


def description_plan(corpus: Corpus, mapping: TierMapping) -> Plan:
    """Ends in the step that counts backchannels and the cues around them."""
    plan = Plan()
    extracts = add_default_extraction(plan, usable_views(corpus, mapping, plan.notes), mapping)
    plan.add(steps.Describe(extracts=tuple(extracts)), "Count the backchannels", extracts)
    return plan
