import datetime
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import askance
from askance import AskanceWarning, Classifier

ANIMALS = np.array(["cat", "dog", "eel"])


def animals(rows, seed=0):
    """A table, its labels, and their true chances. Column c is noise."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(
        {"a": rng.normal(size=rows), "b": rng.choice(list("uv"), rows), "c": rng.normal(size=rows)}
    )
    chances = np.exp(np.c_[x.a, -x.a, 1.0 * (x.b == "u")])
    chances /= chances.sum(axis=1, keepdims=True)
    return x, ANIMALS[(rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)], chances


def two_clumps(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    return rng.normal(size=(rows, 2)) + 6 * y[:, None], y


@pytest.fixture(scope="module")
def model():
    x, y, _ = animals(4000)
    return Classifier().fit(x, pd.Series(y, name="animal"))


def expected_failures(_):
    reason = "repeating a row changes the random folds and batches, as it does in a random forest"
    return {f"check_sample_weight_equivalence_on_{f}_data": reason for f in ("dense", "sparse")}


@parametrize_with_checks([Classifier("fast")], expected_failed_checks=expected_failures)
def test_check_estimator(estimator, check):
    check(estimator)


def test_a_category_is_predicted_with_chances(model):
    x, y, chances = animals(2000, seed=1)
    predicted = model.predict_proba(x)
    assert list(model.classes_) == ["cat", "dog", "eel"]
    assert np.abs(predicted - chances).mean() < 0.03
    np.testing.assert_allclose(predicted.sum(axis=1), 1)
    assert (model.predict(x) == ANIMALS[predicted.argmax(axis=1)]).all()
    assert model.score(x, [None, *y[1:]]) == np.mean(model.predict(x)[1:] == y[1:])


@pytest.mark.parametrize("coverage", [0.8, 0.95])
def test_sets_hold_their_share_of_true_classes(model, coverage):
    x, y, _ = animals(5000, seed=1)
    held = model.predict_set(x, coverage)[y[:, None] == ANIMALS]
    assert held.mean() == pytest.approx(coverage, abs=0.025)


def test_sets_can_hold_a_rare_class_as_often_as_a_common_one():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12_000, 2))
    y = rng.random(12_000) < 1 / (1 + np.exp(3.5 - x[:, 0]))
    model = Classifier("fast").fit(x[:6000], y[:6000])
    rare, common = x[6000:][y[6000:]], x[6000:][~y[6000:]]
    assert model.predict_set(rare)[:, 1].mean() < 0.2
    assert model.predict_set(rare, per_class=True)[:, 1].mean() == pytest.approx(0.9, abs=0.06)
    assert model.predict_set(common, per_class=True)[:, 0].mean() > 0.88


def test_parts_add_up_to_the_chance(model):
    x = animals(6, seed=1)[0]
    chances = model.predict_proba(x)
    likeliest, eel = model.explain(x), model.explain(x, "eel")
    np.testing.assert_allclose(likeliest.baseline + likeliest.parts.sum(1), chances.max(1), 1e-5)
    np.testing.assert_allclose(eel.baseline + eel.parts.sum(1), chances[:, 2], 1e-5)
    assert ((eel.parts[:, 1] > 0) == (x.b == "u")).all()
    assert np.abs(eel.parts[:, 2]).max() < 0.02
    assert model.feature_importances_[2] < 0.02 < model.feature_importances_[1]
    with pytest.raises(ValueError, match="'fox' is not one of the classes"):
        model.explain(x, "fox")


def test_right_labels_are_seldom_doubted(model):
    x, y, _ = animals(4000, seed=1)
    assert np.mean(model.surprise(x, y).p_value <= 0.05) <= 0.05
    assert model.label_noise_ < 0.001
    odd = model.surprise(x[:2], ["fox", None]).p_value
    np.testing.assert_equal(odd, [model.smallest_p_value_, np.nan])


@pytest.mark.parametrize(("wrong", "found"), [(0, 0), (10, 0.95), (60, 0.95), (150, 0.9)])
def test_a_tables_own_wrong_labels_are_found_and_no_fixed_share(wrong, found):
    x, y = two_clumps(2000)
    y[:wrong] = 1 - y[:wrong]
    model = Classifier().fit(x, y)
    flagged = model.training_surprise_.p_value <= 0.01
    assert flagged[:wrong].sum() >= found * wrong
    assert flagged[wrong:].sum() <= 2
    assert model.label_noise_ == pytest.approx(wrong / 2000, abs=0.005)


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-3, 2**62 + 1]),
        np.array([0.1, 2.5]),
        np.array(["NA", "né"], dtype=object),
        np.array(["2024-01-01", "2024-02-01"], dtype="datetime64[D]"),
    ],
)
def test_labels_keep_their_type_in_a_file(classes, tmp_path):
    x, y = two_clumps(60)
    fitted = Classifier("fast").fit(x, classes[y])
    fitted.save(tmp_path / "model")
    for model in (fitted, askance.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert model.classes_.dtype == classes.dtype
        np.testing.assert_array_equal(model.predict(x), classes[y])
        np.testing.assert_array_equal(model.predict_proba(x), fitted.predict_proba(x))


@pytest.mark.parametrize(
    ("series", "classes"),
    [
        (pl.Series, [1, 2]),
        (pl.Series, [False, True]),
        (lambda cells: pd.Series(cells, dtype="category"), ["a", "b"]),
        (lambda cells: pd.Series(cells, dtype="Int64"), [1, 2]),
        (list, [1, "b"]),
        (list, [datetime.date(2024, 1, 1), datetime.date(2024, 2, 1)]),
    ],
)
def test_missing_labels_are_left_out(series, classes):
    x, y = two_clumps(60)
    with pytest.warns(AskanceWarning, match="2 rows have no target"):
        model = Classifier("fast").fit(x, series([None, None, *(classes[k] for k in y[2:])]))
    assert repr(model.classes_.tolist()) == repr(classes)
    assert model.n_training_rows_ == 58
    assert np.isnan(model.training_surprise_.p_value).tolist() == [True] * 2 + [False] * 58


@pytest.mark.parametrize(
    ("y", "complaint"),
    [
        (pd.Series(["ok"] * 50, name="state"), "'state' has only one class, 'ok'"),
        ([f"id{row % 45}" for row in range(50)], "45 classes in 50 rows"),
        ([None] * 50, "at least 2 rows"),
        ([0, 1] * 20, "40 targets for 50 rows"),
    ],
)
def test_a_target_that_is_no_category_is_refused(y, complaint):
    with pytest.raises(ValueError, match=complaint):
        Classifier().fit(two_clumps(50)[0], y)


def test_weights_count_and_their_column_is_no_feature():
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.5
    x = pd.DataFrame({"a": rng.normal(size=2000), "w": np.where(y, 3.0, 1.0)})
    model = Classifier("fast").fit(x, y, sample_weight="w")
    assert np.abs(model.predict_proba(x)[:, 1] - 0.75).mean() < 0.03


@pytest.mark.parametrize("named", [True, False])
def test_a_group_or_a_copy_does_not_vouch_for_itself(named):
    rng = np.random.default_rng(0)
    patients = np.arange(1000) % 100
    x = rng.normal(size=(100, 4))[patients] + named * 0.01 * rng.normal(size=(1000, 4))
    y = (rng.random(100) < 0.5)[patients]
    model = Classifier("fast").fit(x, y, groups=patients if named else None)
    assert np.abs(model.predict_proba(rng.normal(size=(500, 4))) - 0.5).mean() < 0.15
    assert model.training_surprise_.score.mean() > 0.6


def test_what_is_ordinary_for_each_of_many_levels_is_learned():
    rng = np.random.default_rng(0)
    product, fraud = rng.integers(150, size=4000), rng.random(4000) < 0.25
    usual = rng.uniform(0, 10, 150)
    price = (usual[product] + 5 * fraud + 0.05 * rng.normal(size=4000)) % 10
    x = pd.DataFrame({"product": [f"p{p}" for p in product], "price": price})
    assert Classifier("fast").fit(x[:3000], fraud[:3000]).score(x[3000:], fraud[3000:]) > 0.97


def test_the_words_of_a_text_tell_many_classes_apart():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("aeioubdkmnrst"), (80, 6))]
    y = rng.integers(20, size=1500)
    x = pd.DataFrame({"note": [" ".join([words[k], *rng.choice(words[20:], 4)]) for k in y]})
    assert Classifier().fit(x[:1200], y[:1200]).score(x[1200:], y[1200:]) > 0.95


def test_dask_partitions_give_the_same_answers():
    x, y, _ = animals(600)
    frame = dd.from_pandas(x.assign(animal=y), npartitions=3)
    rows = frame.drop(columns="animal")
    model = Classifier("fast").fit(rows, frame["animal"])
    assert model.target_ == "animal"
    np.testing.assert_array_equal(model.predict(rows).compute(), model.predict(x))
    np.testing.assert_array_equal(model.predict_proba(rows).compute(), model.predict_proba(x))
    np.testing.assert_array_equal(
        model.predict_set(rows, per_class=True).compute(), model.predict_set(x, per_class=True)
    )
    np.testing.assert_array_equal(
        model.surprise(rows, frame["animal"]).compute().p_value, model.surprise(x, y).p_value
    )
    first = model.explain(rows.loc[:3], "cat").compute()
    np.testing.assert_array_equal(first, model.explain(x[:4], "cat").parts)
