import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.fca.core.voting import majority

ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(1, 3)), min_size=1)


@given(ROWS, st.none() | st.permutations([0, 1, 2]))
def test_majority_by_the_definition(rows, precedence):
    def winner(group):
        def standing(label):
            weight = sum(row[2] for row in rows if row[:2] == (group, label))
            return weight, precedence[label] if precedence else -label

        return max(range(3), key=standing)

    found = majority(*np.array(rows).T, precedence and np.array(precedence))
    assert found.tolist() == [winner(group) for group, _, _ in rows]
