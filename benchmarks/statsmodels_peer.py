"""The findings' rate model as an ordinary Poisson GLM, with a row for each kind of time."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from lmde_core.analysis.clock import SLACK


def rows_of(model, windows):
    """Time is cut at every edge, and pieces with the same covariates are added up."""
    clock, segments = model.clock, model.segments
    edges = np.unique(np.concatenate([segments.starts, segments.ends, *map(np.ravel, windows)]))
    middles = (edges[:-1] + edges[1:]) / 2
    places = np.searchsorted(segments.starts, middles) - 1
    pieces = pd.DataFrame(segments.levels[places]).add_prefix("factor")
    pieces["session"] = clock.session_at(middles)
    for number, spans in enumerate(windows):
        pieces[f"window{number}"] = np.searchsorted(spans.ravel(), middles) % 2
    covariates = list(pieces)
    pieces["seconds"] = np.diff(edges)
    pieces["onsets"] = np.diff(np.searchsorted(clock.onsets + SLACK, edges))
    pieces = pieces[(places >= 0) & (middles < segments.ends[places])]
    rows = pieces.groupby(covariates, as_index=False).sum()
    # A level without onsets has a rate of zero, which no finite coefficient gives.
    for name in covariates:
        rows = rows[rows.groupby(name).onsets.transform("sum") > 0]
    return rows


def design_of(rows):
    """The windows, and then as many of the other columns as are independent."""
    factors = rows.filter(regex="^(factor|session)").astype("category")
    design = pd.concat([rows.filter(like="window"), pd.get_dummies(factors)], axis=1).astype(float)
    products, kept = design.T.to_numpy() @ design.to_numpy(), []
    for column in range(len(products)):
        if np.linalg.matrix_rank(products[np.ix_(*[[*kept, column]] * 2)]) > len(kept):
            kept.append(column)
    return design.iloc[:, kept]


def fit(rows, design, **options):
    glm = sm.GLM(rows.onsets, design, sm.families.Poisson(), exposure=rows.seconds)
    return glm.fit(**options)
