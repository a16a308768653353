"""Which of a corpus's sessions a trained model can be applied to, and under which names."""

from collections.abc import Mapping

from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import SINGLE_PARTS, TierMapping
from lmde_core.annotations.views import View, views_of
from lmde_core.errors import InputError
from lmde_core.wording import quoted, some


def likely_names(trained: TierMapping, own: TierMapping | None) -> dict[str, str]:
    """For each of a model's inputs, the tier that a corpus's own mapping has in its place."""
    names = {name: name for name in trained.speaker.tiers()}
    for part in SINGLE_PARTS if own else ():
        if own and (ours := getattr(trained.speaker, part)) and getattr(own.speaker, part):
            names[ours] = getattr(own.speaker, part)
    return names


def applicable_views(
    corpus: Corpus,
    trained: TierMapping,
    own: TierMapping | None,
    names: Mapping[str, str],
    notes: list[str],
) -> list[View]:
    """Views whose sources go by the model's names, since its cues are named after its tiers."""

    def renamed(tiers: object) -> object:
        if isinstance(tiers, tuple):
            return tuple(map(renamed, tiers))
        if isinstance(tiers, dict):
            return tiers | {"track": names.get(tiers["track"]) or tiers["track"]}
        return names.get(tiers) or tiers if isinstance(tiers, str) else tiers

    speaker = {part: renamed(tiers) for part, tiers in trained.speaker.model_dump().items()}
    mapping = (own or trained).model_copy(
        update={
            "speaker": trained.speaker.model_validate(speaker),
            "language": (own and own.language) or corpus.settings.language or trained.language,
        }
    )
    views = []
    for view in (view for session in corpus.included for view in views_of(session, mapping)):
        sources = {
            ours: view.sources[theirs] for ours, theirs in names.items() if theirs in view.sources
        }
        if missing := [quoted(tier) for tier in trained.speaker.tiers() if tier not in sources]:
            outcome = "predicted without" if sources else "skipped"
            notes.append(f"{view.name} lacks {some(missing)}: {outcome}")
        if sources:
            views.append(view.model_copy(update={"sources": sources}))
    if not views:
        raise InputError(
            f"no file has a tier that the model uses: {some(trained.speaker.tiers(), 12)}"
        )
    return views
