import numpy as np

from lmde_core.evaluation.chunks import Chunks
from lmde_core.sequences import ranges


def test_chunks_are_balanced_and_stay_inside_their_sequences():
    labels, lengths = np.zeros(3000, int), np.array([1000, 2000])
    for first in (0, 500, 985, 2000):
        labels[first : first + 15] = 1
    firsts, sizes = Chunks(most=500, sizes=(30, 50), borders=(3, 60), seed=0).draw(labels, lengths)
    marked = [labels[ranges(firsts[[n]], sizes[[n]])].sum() for n in range(len(firsts))]
    assert marked == [15] * 4 + [0] * 4
    assert ((sizes[4:] >= 30) & (sizes[4:] <= 50)).all()
    assert ((firsts < 1000) == (firsts + sizes <= 1000)).all()
