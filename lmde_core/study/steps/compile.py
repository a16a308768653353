"""The step that compiles the kernels in one process, so that the others find them on disk."""

import numpy as np
from scipy.sparse import csr_array

from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Step
from lmde_core.pipeline.workspace import Workspace


class Compile(Step):
    def run(self, workspace: Workspace) -> Bundle:
        from lmde_core.models.crf import CRF, LDCRF
        from lmde_core.optimise.decay import Decay
        from lmde_core.selection.sparse import sparse_ranking

        X, y = [np.arange(1.0, 9.0).reshape(4, 2)], [np.array([0, 0, 1, 0])]
        CRF().fit([csr_array(X[0])], y)
        sparse_ranking([csr_array(X[0])], y, steps=2)
        for hidden_states in (2, 3):
            LDCRF(hidden_states, restarts=1).fit(X, y)
        Decay(1.0, 2)(X[0])
        return Bundle()
