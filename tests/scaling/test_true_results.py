"""An attribute's name is true of its rows, and a fitted scaling stays true on later tables."""

import operator
import pickle
import re
from datetime import datetime, timedelta, timezone
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import RandomForestLearner, TreeLearner
from Orange.data import DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess.score import InfoGain

from orangecontrib.fca import FactorExtend, FactorReplace, MFImputer, Scale, Scaling, core
from orangecontrib.fca.scaling import settings as scaling_settings
from orangecontrib.fca.scaling.settings import fit_scaling
from tests.scaling.test_scaling import NAN, column, extents
from tests.small_tables import numeric_table
from tests.typed_tables import ROUTES, opened

SIGNS = {"<": operator.lt, "≤": operator.le, "≥": operator.ge, "=": operator.eq}
SCALES = st.builds(
    Scale,
    st.sampled_from(
        ["intervals", "nominal", "ordinal", "ordinal-descending", "interordinal", "dichotomic"]
    ),
    discretizer=st.sampled_from(["equal-frequency", "equal-width", "entropy", "values"]),
    n_intervals=st.integers(2, 5),
)
STEPS = st.lists(st.integers(0, 12), min_size=2, max_size=25)


def check_names(variable, cells, meant, scale, parse):
    """`meant` holds what the file says in each cell, and `parse` reads a name's bound likewise."""
    classes = np.array(cells) > np.median(cells)
    domain = Domain([variable], DiscreteVariable("y", ("a", "b")))
    data = Table.from_numpy(domain, np.array(cells)[:, None], classes)
    for name, rows in extents(Scaling(scales={"c": scale})(data)).items():
        if name in ("c", "not c", "c is known"):
            continue
        low, sign, bound = re.fullmatch(r"(?:(.+) ≤ )?c ?([<≤≥=]) ?(.+)", name).groups()
        holds = [SIGNS[sign](c, parse(bound)) and (not low or parse(low) <= c) for c in meant]
        assert rows == np.flatnonzero(holds).tolist(), name


@given(
    scale=SCALES,
    cells=st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=20)
    | st.builds(
        lambda start, step, steps: [start + step * n for n in steps],
        st.floats(-1e9, 1e9), st.sampled_from([1, 0.1, 1e-4, 1e-9, 1e-15]), STEPS,
    ),
)  # fmt: skip
def test_each_row_meets_the_names_of_its_numbers(scale, cells):
    check_names(column([]).domain[0], cells, cells, scale, float)


def moment(text):
    """The clock's reading in seconds, exactly. A date alone is its midnight."""
    whole, _, digits = text.partition(".")
    whole = whole if "-" in whole else f"1970-01-01 {whole}"
    seconds = (datetime.fromisoformat(whole) - datetime(1970, 1, 1)) // timedelta(seconds=1)
    return seconds + Fraction(f"0.{digits or 0}")


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        ("%Y-%m-%d", 86_400), ("%Y-%m-%d %H:%M:%S", 1), ("%Y-%m-%d %H:%M:%S", 21_600),
        ("%Y-%m-%d %H:%M:%S+02:00", 3_600), ("%Y-%m-%d %H:%M:%S.%f", 0.001), ("%H:%M:%S", 60),
    ],
)  # fmt: skip
@given(
    scale=SCALES,
    start=st.dates(datetime(1900, 1, 1).date(), datetime(2100, 1, 1).date()),
    steps=STEPS,
)
def test_each_row_meets_the_names_of_its_dates_and_times(form, unit, scale, start, steps):
    start, variable = datetime(*start.timetuple()[:3], tzinfo=timezone.utc), TimeVariable("c")
    texts = [(start + timedelta(seconds=unit * step)).strftime(form) for step in steps]
    cells = [variable.parse(text) for text in texts]
    meant = [moment(text.removesuffix("+02:00")) for text in texts]
    check_names(variable, cells, meant, scale, moment)


def test_days_are_cut_at_midnight_and_close_values_are_parted(tmp_path):
    days = opened(tmp_path, "day\n" + "".join(f"2024-03-0{n}\n" for n in range(1, 7)))
    assert extents(Scaling()(days)) == {
        "day < 2024-03-03": [0, 1],
        "2024-03-03 ≤ day < 2024-03-05": [2, 3],
        "day ≥ 2024-03-05": [4, 5],
    }
    close = opened(tmp_path, "mass\n" + "".join(f"2048.700{n}\n" for n in range(1, 10)))
    assert Scaling()(close).X.sum(axis=0).tolist() == [3, 3, 3]


@pytest.mark.parametrize("route", ROUTES)
def test_present_gives_what_was_bought_at_all(tmp_path, route):
    data = opened(tmp_path, "order,tea,jam,ham\nA,1,0,1\nB,2,1,\nC,0,1,4\nD,1,3,\nE,0,0,1\n", route)
    bought = {"tea": [0, 1, 3], "jam": [1, 2, 3], "ham": [0, 2, 4]}
    assert extents(Scaling(numeric="present")(data)) == bought


def test_present_keeps_a_basket_sparse(tmp_path):
    (tmp_path / "shop.basket").write_text("tea, jam\nham=2, jam\nham\n")
    scaled = Scaling(numeric="present")(Table(str(tmp_path / "shop.basket")))
    assert sp.issparse(scaled.X)
    assert extents(scaled) == {"tea": [0], "jam": [0, 1], "ham": [1, 2]}


@pytest.mark.parametrize(
    ("training", "later"),
    [
        (column([0, 1]), column([0, 1, 2])),
        (column([0, 1], ("0", "1")), column([0, 1, 2])),
        (column([0, 1], ("0", "1")), column([0, 1, 2], ("0", "1", "2"))),
        (column([NAN, 0], ("x",)), column([NAN, 1, 0], ("maybe", "x"))),
        (column([NAN, 1]), column([NAN, 1, 2])),
    ],
)
@pytest.mark.filterwarnings("ignore:Empty cells")
def test_a_value_that_training_never_saw_is_a_gap(training, later):
    fitted = fit_scaling(Scaling(negations=True), training)
    assert extents(fitted.table(later)) == {"not c": [0], "c": [1]}
    assert fitted.count_gaps(later) == 1
    known = fitted.known_of_features(fitted.features_of(later))
    assert known.to_array().tolist() == [[1, 1], [1, 1], [0, 0]]


def test_a_reloaded_scaling_keeps_sparse_input_sparse():
    data = Table("heart_disease").to_sparse()
    fitted = pickle.loads(pickle.dumps(fit_scaling(None, data)))
    reordered = data.transform(Domain(data.domain.attributes[::-1])).to_sparse()
    for table in data, reordered:
        assert sp.issparse(fitted.features_of(table))
        assert extents(fitted.table(table)) == extents(Scaling()(data))


def test_a_reloaded_model_never_makes_sparse_rows_dense(monkeypatch):
    matrix = sp.random(40, 30, 0.2, "csr", random_state=0, data_rvs=np.ones)
    data = numeric_table(matrix, matrix[:, 0].toarray().ravel())
    model = TreeLearner(preprocessors=[Scaling()])(data)
    reloaded, seen = pickle.loads(pickle.dumps(model)), []
    scaling = type(fit_scaling(None, data))
    compute = scaling.compute
    monkeypatch.setattr(scaling, "compute", lambda own, x: seen.append(x) or compute(own, x))
    assert reloaded(data).tolist() == data.Y.tolist()
    assert seen and all(map(sp.issparse, seen))


@pytest.mark.parametrize("preprocessor", [Scaling, FactorReplace, FactorExtend, MFImputer])
def test_rank_works_behind_our_preprocessors(preprocessor):
    data = Table("heart_disease")[::2]
    learner = RandomForestLearner(random_state=0, preprocessors=[preprocessor()])
    learner.use_default_preprocessors = True
    [scores] = learner.score_data(data)
    assert len(scores) == 13
    if preprocessor is not FactorReplace:  # a factor has no one column to give its score to
        assert scores[data.domain.index("thal")] > scores[data.domain.index("rest ECG")] > 0
    assert InfoGain()(preprocessor()(data)).max() > 0.1


def test_an_oversized_context_is_refused_before_any_column_is_scaled(monkeypatch):
    data = numeric_table(np.random.default_rng(0).random((20, 50)))
    assert len(fit_scaling(None, data, max_attributes=150).attribute_names) == 150
    with pytest.raises(core.LimitError, match="at most 149 attributes"):
        fit_scaling(None, data, max_attributes=149)
    monkeypatch.delattr(scaling_settings, "fit_scale")
    with pytest.raises(core.LimitError, match="at most 80 attributes"):
        fit_scaling(None, data, max_attributes=80)
