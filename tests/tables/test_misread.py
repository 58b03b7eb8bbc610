import warnings

import numpy as np
import pytest
from Orange.classification import MajorityLearner
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.preprocess import Impute, PreprocessorList

from orangecontrib.fca import Scaling
from orangecontrib.fca.tables.misread import MisreadWarning, ReadingWarning, check_table
from tests.typed_tables import ROUTES, opened, typed

NUMBERS = typed("1", "0")
MEASURES = "name,colour,weight\n" + "".join(
    f"pet {n},{('grey', 'red')[n % 2]},{n}.5\n" for n in range(12)
)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("text", "sign"),
    [
        (typed(objects="123456"), "'name' differs in every row.*Cross table"),
        ("Field notes,,,,\n,,,,\n" + typed(), "'Field notes'.*title.*Cross table"),
        ("Who,Traits,,,\n" + NUMBERS, "title"),
        (MEASURES.replace(",2.5", ',"2,000.5"'), "'2,000.5' has a comma"),
        (MEASURES.replace("red", "red.", 1), "holds both 'red.?' and 'red.?'"),
        ("sep=,\n" + typed(), "'sep='.*title"),
        (NUMBERS + "Total,2,3,3,3\n", "'Total', holds totals"),
        (NUMBERS + "all,2,3,3,3\n", "sums of the others"),
        (typed().split("\n", 1)[1], "header is missing"),
        ("1,tea\n1,jam\n2,jam\n2,ham\n3,ham\n4,tea\n", "header is missing.*Object-attribute pairs"),
        (typed().replace("\n", ",\n"), "end with a separator"),
        (typed(repeats=3).replace("emu,,", "emu,c,"), "'wings' is not read as yes and no.*'c'"),
        (MEASURES.replace("3.5", "3.5 kg"), "'weight' was read as text.*row 4 holds '3.5 kg'"),
        (MEASURES.replace(",2.5", ',"2,5"'), "'weight' was read as text.*'2,5' has a comma"),
        (MEASURES.replace("red", "Red", 1), "'colour' holds both 'Red' and 'red'"),
        ("name,a,b,sum\nr,x,x,2\ns,,x,1\nt,x,,1\nu,,,0\nv,x,x,2\nw,x,,1.0\n", "'sum'.*totals"),
        ("name,note\nr,fine\ns,good\nt,well\nu,poor\n", "no features"),
    ],
    ids=lambda value: value[:20],
)
def test_each_sign_is_named_with_its_cause(tmp_path, route, text, sign):
    data = opened(tmp_path, text, route)
    assert len(check_table(data).signs) == 1
    with pytest.warns(MisreadWarning, match=sign):
        Scaling()(data)


def test_other_signs_of_oranges_reader(tmp_path):
    for text, sign in [
        (MEASURES.replace("0.5", "n/a", 1), "row 1 holds 'n/a'"),
        ("\n".join(typed().split("\n")[:3]), "'name' differs in every row"),
        ("# From a survey\n# May\n" + typed(), "'# From a survey'.*title"),
    ]:
        with pytest.warns(MisreadWarning, match=sign):
            Scaling()(opened(tmp_path, text))
    [sign] = check_table(opened(tmp_path, typed(separator=";"), "pandas")).signs
    assert "Choose ';' as the separator" in sign


@pytest.mark.parametrize("name", ["iris", "zoo", "titanic", "housing", "heart_disease"])
def test_silent_on_good_tables_and_their_parts(name):
    data = Table(name)
    for table in data, data[::7], data[:1], data[:0], data.to_sparse(), Scaling(True)(data):
        assert check_table(table) == ([], [])


@pytest.mark.parametrize("text", [MEASURES, NUMBERS, typed()], ids=["measures", "numbers", "marks"])
@pytest.mark.parametrize("route", ROUTES)
def test_silent_on_good_files(tmp_path, text, route):
    assert check_table(opened(tmp_path, text, route)).signs == []


@pytest.mark.parametrize("first", [[], [Impute()]])
def test_a_script_is_warned_once_for_all_folds_and_again_for_a_new_table(tmp_path, first):
    random = np.random.default_rng(0)
    rows = [
        f"{random.choice(['Red', 'red'])},{'n/a' if n % 9 == 4 else n / 7},{'1' * (n % 2)},k{n % 2}"
        for n in range(60)
    ]
    for _ in range(2):
        data = opened(tmp_path, "\n".join(["colour,weight,tame,c#kind", *rows]))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            preprocessor = PreprocessorList([*first, Scaling()])
            CrossValidation(k=5)(data, [MajorityLearner()], preprocessor=preprocessor)
        ours = [w for w in caught if w.category in (MisreadWarning, ReadingWarning)]
        assert [w.category for w in ours] == [MisreadWarning] * 2 + [ReadingWarning] * (not first)
        assert {w.filename for w in ours} == {__file__}
