import numpy as np
from hypothesis import given

from orangecontrib.fca.core import bitset
from orangecontrib.fca.core.comparison.pairing import _positions
from orangecontrib.fca.core.progress import no_progress
from tests.contexts import contexts


@given(contexts(max_objects=60, max_attributes=140))
def test_each_set_is_found_where_it_is(matrix):
    sets = np.unique(bitset.pack(matrix), axis=0)
    wanted, stored = sets[::2].copy(), sets[len(sets) // 3 :][::-1].copy()
    listed = stored.tolist()
    expected = [listed.index(words) if words in listed else -1 for words in wanted.tolist()]
    assert _positions(wanted, stored, no_progress).tolist() == expected
