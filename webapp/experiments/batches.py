"""Which of a batch's runs are alike. It goes by their specs, since names and titles can mislead."""

import json
from collections import defaultdict
from typing import Any

from lmde_core.report.batch import BatchRun
from lmde_core.report.labels import SETTINGS, full_label, value_text
from lmde_core.report.settings import as_words
from webapp.experiments.models import Batch

_START = "Experiment"  # for a batch of clones, the setting that says which one a run came from
_FIELDS = (
    "pk", "name", "spec", "varied", "dataset__name", "data_id", "test_data__dataset__name",
    "test_data_id", "test_basis", "validation_basis", "validation", "upa",
)  # fmt: skip


def batch_runs(batch: Batch) -> tuple[list[BatchRun], list[str]]:
    """Its runs, and the titles of the settings that vary, other than the seed."""
    paths = _paths(batch)
    titles = [title for title in paths if paths[title] != "seed"]
    versions: dict[str, dict[str, str]] = defaultdict(dict)

    def named(kind: str, identity: object, name: str) -> str:
        """Different things of one name get numbers."""
        known = versions[f"{kind} {name}"]
        return known.setdefault(repr(identity), f"{name} ({len(known) + 1})" if known else name)

    points = []
    starts: dict[str, str] = {}
    bases: dict[object, str] = {}
    for run in batch.experiments.order_by("pk").values(*_FIELDS):
        spec = json.loads(run["spec"])
        mapping = spec["mapping"] or {}
        test = run["test_data__dataset__name"]
        target = [mapping.get(part) for part in ("target", "scope", "both_directions")]
        conditions = (
            ("dataset", named("dataset", run["data_id"], run["dataset__name"])),
            ("test dataset", named("test", run["test_data_id"], test) if test else "none"),
            ("target", named("target", target, as_words(target[0]))),
            *_conditions(spec),
        )
        seed = spec.pop("seed")
        for title in titles:
            group, _, name = paths[title].rpartition(".")
            holder = spec[group] if group else spec
            holder.pop(name, None)
        rest = repr((run["data_id"], spec))
        if rest not in starts:
            starts[rest] = named(f"start {run['data_id']}", rest, _start_label(batch, run))
        settings = (*((title, run["varied"][title]) for title in titles), (_START, starts[rest]))
        if run["validation_basis"]:
            bases[conditions, settings] = run["validation_basis"]
        scores = (run["test_basis"], run["validation"], run["upa"])
        points.append(BatchRun(run["pk"], conditions, settings, seed, *scores))
    points = _by_scored_onsets(points, bases)
    rivals = {(point.conditions, point.settings[-1]) for point in points}
    if len(rivals) > len({point.conditions for point in points}):
        titles.append(_START)
    return points, titles


def _paths(batch: Batch) -> dict[str, str]:
    """Release 0.1.0 stored only titles: the form's, or from the API the paths themselves."""
    known = batch.paths or {full_label(path): path for path in SETTINGS}
    return {title: known.get(title, title) for title, _ in batch.grid}


def _conditions(spec: dict[str, Any]) -> list[tuple[str, str]]:
    """Other splits give validation other sessions, and other amounts of training data."""
    protocol = spec["protocol"]
    folds = spec["folds"] if protocol in ("auto", "cross-validation", "balanced") else None
    share = spec["test_share"] if protocol in ("auto", "held-out") else None
    validated = value_text("validation", spec["validation"]).lower()
    values = {
        "sessions": spec["only"],
        "hit window": f"−{spec['hit_before']:g} to +{spec['hit_after']:g} s",
        "criterion": f"{value_text('criterion', spec['criterion'])}, beta {spec['beta']:g}",
        "testing": value_text("protocol", protocol),
        "folds": folds,
        "share held out": share,
        "test sessions": spec["test_on"],
        "validation folds": f"{spec['inner_folds']} ({validated})",
    }
    return [(name, as_words(value) or "–") for name, value in values.items()]


def _start_label(batch: Batch, run: dict[str, Any]) -> str:
    """What is left of a run's name without the batch's name and the grid's values."""
    grid = "".join(f" · {title} {run['varied'][title]}" for title, _ in batch.grid)
    return str(run["name"]).removesuffix(grid).removeprefix(f"{batch.name} · ")


def _by_scored_onsets(points: list[BatchRun], bases: dict[object, str]) -> list[BatchRun]:
    """A cue setting can change which onsets count, which only a finished run shows."""
    found: dict[object, list[str]] = defaultdict(list)
    divided = []
    for point in points:
        basis = bases.get((point.conditions, point.settings))
        known = found[point.conditions]
        if basis and basis not in known:
            known.append(basis)
        number = known.index(basis) + 1 if basis else 1
        conditions = (*point.conditions, ("scored onsets", f"set {number}"))
        divided.append(point._replace(conditions=conditions))
    return divided
