"""What every model must get right about its rows and columns."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from generated import fit, name_of, normal_rows, orders, outputs, small_models, smooth_task
from sklearn.base import clone

from askance import GPVAE, AskanceWarning, DeepGP, Detector, Regressor

FRAME, TARGET = orders(40)
DEFAULTS = [Detector(), Detector(contaminated=True), Regressor()]
each_default = pytest.mark.parametrize("blank", DEFAULTS, ids=repr)
each_small = pytest.mark.parametrize("blank", small_models(), ids=name_of)
PUBLISHED = [GPVAE(n_steps=60), DeepGP(n_steps=20, n_paths=16)]


@pytest.fixture(scope="module", params=[*DEFAULTS, *small_models()[2:]], ids=name_of)
def model(request):
    return fit(clone(request.param).set_params(n_jobs=1), FRAME, TARGET)


def test_a_row_ignores_the_rest_of_its_batch(model):
    rows = orders(70, seed=1)[0]
    together = outputs(model, rows)
    for row in (0, 33, 69):
        np.testing.assert_array_equal(outputs(model, rows[row : row + 1])[0], together[row])
    extreme = orders(1000)[0].assign(amount=1e12, shop="moon").set_axis(range(70, 1070))
    mixed = pd.concat([rows, extreme]).sample(frac=1, random_state=0)
    np.testing.assert_array_equal(outputs(model, mixed)[np.argsort(mixed.index)[:70]], together)


def test_the_model_depends_on_the_seed_and_not_on_threads_or_library(model):
    again = fit(clone(model).set_params(n_jobs=2), pl.from_pandas(FRAME), TARGET)
    np.testing.assert_array_equal(outputs(again, pa.table(FRAME)), outputs(model, FRAME))
    if hasattr(model, "reconstruct"):  # it saves the library's own types, to give rows back in
        again = fit(clone(model).set_params(n_jobs=2), FRAME, TARGET)
    assert again.__getstate__()["_model"] == model.__getstate__()["_model"]


@each_small
def test_another_seed_gives_another_model(blank):
    first, second = (fit(clone(blank).set_params(random_state=s), FRAME, TARGET) for s in (1, 2))
    assert (outputs(first, FRAME) != outputs(second, FRAME)).any()


@pytest.mark.parametrize("blank", [*DEFAULTS, *PUBLISHED], ids=repr)
def test_a_columns_units_do_not_matter(blank):
    (x, y), fresh = smooth_task(40), normal_rows(50, 3, seed=1)
    gain, shift = [1, 1e6, 1e-6], [1e9, 0, 0]
    plain = outputs(clone(blank).fit(x, y), fresh)
    moved = outputs(clone(blank).fit(x * gain + shift, y), fresh * gain + shift)
    if isinstance(blank, Regressor):
        # Training amplifies the rounding of the shift, so the measure is another seed's effect.
        reseeded = outputs(Regressor(random_state=1).fit(x, y), fresh)
        assert abs(moved - plain).mean() < abs(reseeded - plain).mean()
        exact = [1, 2.0**20, 2.0**-20]
        np.testing.assert_array_equal(outputs(Regressor().fit(x * exact, y), fresh * exact), plain)
    else:
        np.testing.assert_allclose(moved, plain, atol=0.02 * plain[:, 0].std())


@pytest.mark.parametrize("blank", [Regressor(), *small_models()], ids=name_of)
def test_gaps_give_finite_outputs(blank):
    frame = FRAME.astype({"gift": "boolean"}).where(normal_rows(40, 5) < 1).assign(void=np.nan)
    frame.iloc[3] = None
    with pytest.warns(AskanceWarning, match=r"'void' \(empty\)"):
        model = fit(clone(blank), frame, TARGET)
    assert np.isfinite(outputs(model, frame)).all()


@each_small
def test_free_text_is_left_out_and_the_user_told(blank):
    with pytest.warns(AskanceWarning, match=r"'note' \(an identifier or free text\)"):
        model = fit(clone(blank), FRAME.assign(note=[f"no. {n}" for n in range(40)]), TARGET)
    assert np.isfinite(outputs(model, FRAME)).all()


def test_columns_are_matched_by_name(model):
    reordered = FRAME[FRAME.columns[::-1]].assign(extra=np.inf)
    np.testing.assert_array_equal(outputs(model, reordered), outputs(model, FRAME))
    with pytest.raises(ValueError, match="lacks the column 'shop'"):
        outputs(model, FRAME.drop(columns="shop"))
    with pytest.raises(ValueError, match=r"has 4 features.*expecting 5"):
        outputs(model, normal_rows(3))


@pytest.mark.parametrize("cell", [np.inf, -np.inf, "twelve"])
def test_an_unreadable_cell_is_located_and_stops_nothing(model, cell):
    frame = FRAME.astype({"amount": object})
    frame.loc[17, "amount"] = cell
    place = r"row 18 \(index 17\) of column 'amount'"
    with pytest.warns(AskanceWarning, match=place):
        found = outputs(model, frame)
    assert np.isfinite(found).all()
    with pytest.warns(AskanceWarning, match=place):
        fitted = fit(clone(model), frame, TARGET)
    assert [column.unreadable for column in fitted.columns_] == [1, 0, 0, 0, 0]


@pytest.mark.parametrize("blank", [*DEFAULTS, *PUBLISHED], ids=repr)
@pytest.mark.parametrize("rows", [np.tile(normal_rows(5), (8, 1)), normal_rows(12, 40)], ids=len)
def test_few_distinct_rows_give_a_sensible_fit(blank, rows):
    model = clone(blank).fit(rows, rows[:, 0])
    found = outputs(model, np.vstack([rows, rows[0] + 20]))
    assert np.isfinite(found).all()
    if hasattr(model, "anomaly_score"):
        assert found[-1, 0] > found[:-1, 0].max()
    else:
        assert np.corrcoef(found[:-1, 0], rows[:, 0])[0, 1] > 0.7


@each_small
def test_two_rows_are_needed_and_enough(blank):
    for table in (normal_rows(2), FRAME):
        for rows in (0, 1):
            with pytest.raises(ValueError, match="at least 2 rows"):
                clone(blank).fit(table[:rows], np.ones(rows))
    assert np.isfinite(outputs(clone(blank).fit(FRAME[1:3], [0, 1]), FRAME)).all()


def test_no_rows_give_no_results(model):
    assert len(outputs(model, FRAME[:0])) == 0
