"""Results to show without training: those that release 0.1.0 stored, and variations on them."""

import zipfile
from functools import cache

from lmde_core.evaluation.scores import HitCounts, summarise
from lmde_core.study.catalogue import MODELS, title_of
from lmde_core.study.recipes import changed
from lmde_core.study.results import Comparison, Results, SessionInfo
from tests.support import ROOT

RELEASED_DATA = ROOT / "tests/data/releases/0.1.0/data.zip"


@cache
def released():
    with zipfile.ZipFile(RELEASED_DATA) as archive:
        files = [archive.read(name) for name in archive.namelist() if "/files/" in name]
    [stored] = [content for content in files if b'"test_basis"' in content]
    return Results.model_validate_json(stored)


def with_spec(results, spec=None, **settings):
    own = results.setup.spec
    spec = changed((spec or own).model_copy(update={"mapping": own.mapping}), settings)
    return results.model_copy(update={"setup": results.setup.model_copy(update={"spec": spec})})


def with_hits(hits, chance=10, predictions=100, name="listener {}"):
    """A session of 100 backchannels, and a listener of its own, for each number of hits."""
    results, names = released(), [name.format(n) for n in range(len(hits))]
    sessions = [SessionInfo(name=n, recording=n, listener=n) for n in names]
    setup = results.setup.model_copy(update={"sessions": sessions, "protocol": "held-out"})
    models = {}
    for key, model in results.models.items():
        own = [chance] * len(hits) if key == "chance" else hits
        hit_counts = {
            n: HitCounts(100, predictions, min(h, predictions), h, 600)
            for n, h in zip(names, own, strict=True)
        }
        scores = {"scores": summarise([*hit_counts.values()]), "sessions": hit_counts}
        listeners = {n: summarise([counts]) for n, counts in hit_counts.items()}
        models[key] = model.model_copy(update=scores | {"listeners": listeners})
    return results.model_copy(update={"setup": setup, "models": models})


def with_every_model(results):
    main, models = results.models[results.main], dict(results.models)
    for name in [*MODELS, *(f"{expert}-sparse" for expert in results.experts)]:
        if name != "experts":
            models.setdefault(
                name, main.model_copy(update={"model": name, "title": title_of(name)})
            )
    folds = [
        fold.model_copy(update={"choices": dict.fromkeys(models, fold.choices[results.main])})
        for fold in results.folds
    ]
    pairs = [Comparison.of(models, results.main, name, results.setup) for name in [*models][1:]]
    update = {"models": models, "folds": folds, "comparisons": pairs, "format": 2}
    return with_spec(results, models=list(MODELS)[:-1]).model_copy(update=update)
