"""What the Regressor must get right with its default settings."""

import numpy as np
import pandas as pd
import pytest
from generated import normal_rows, smooth_task

from askance import AskanceWarning, Regressor

GRID = np.linspace(-0.9, 0.9, 7)[:, None]


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_two_modes(random):
    x = random.uniform(-1, 1, (200, 1))
    y = random.choice([-1, 1], 200) + 0.1 * random.normal(size=200)
    found = Regressor().fit(x, y).predict_distribution(GRID)
    assert (np.minimum(found.pdf(-1), found.pdf(1)) > 10 * found.pdf(0)).all()
    values = np.linspace(-8, 8, 1601)
    np.testing.assert_allclose(
        np.trapezoid([found.pdf(v) for v in values], values, axis=0), 1, 1e-3
    )
    for region in found.highest_density(0.9):
        assert region.shape == (2, 2)
        np.testing.assert_allclose(region.mean(axis=1), [-1, 1], atol=0.1)


def test_results_follow_the_targets_units():
    x, y = smooth_task(40)
    plain, moved = (Regressor().fit(x, t).predict_distribution(x + 0.1) for t in (y, 1e6 * y + 1e9))
    levels = [0.05, 0.5, 0.95]
    np.testing.assert_allclose(
        (moved.quantile(levels) - 1e9) / 1e6, plain.quantile(levels), 0, 1e-3
    )
    np.testing.assert_allclose(moved.logpdf(1e6 * y + 1e9), plain.logpdf(y) - np.log(1e6), 0, 1e-2)


@pytest.mark.parametrize("constant", [0, -3.7e12])
def test_a_constant_target(constant):
    regressor = Regressor().fit(normal_rows(20), np.full(20, constant))
    found = regressor.predict_distribution(5 * normal_rows(9, seed=1))
    for values in (found.mean(), found.quantile([0.01, 0.99]), found.interval(), found.sample(9)):
        np.testing.assert_allclose(values, constant, rtol=1e-7, atol=1e-7)
    assert np.isfinite([found.logpdf(constant), found.crps(1), found.std()]).all()
    assert np.isfinite(regressor.feature_importances_).all()


@pytest.mark.parametrize("others", ["lognormal", "normal"])
def test_mostly_zero_targets(random, others):
    y = np.where(random.random(200) < 0.8, 0, getattr(random, others)(size=200))
    found = Regressor().fit(normal_rows(200, 2), y).predict_distribution(normal_rows(100, 2, 1))
    assert np.abs(found.median()).max() < 1e-3 * y.std()
    assert np.isfinite([found.mean(), found.std(), found.logpdf(0), found.crps(0)]).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_target_that_spans_six_orders_of_magnitude(random, sign):
    x = random.uniform(-1, 1, (100, 1))
    y = sign * 10 ** (3 * x[:, 0] + 0.03 * random.normal(size=100))
    found = Regressor().fit(x, y).predict_distribution(GRID)
    for values in (found.median(), found.mean()):
        np.testing.assert_allclose(values, sign * 10 ** (3 * GRID[:, 0]), rtol=0.25)


def test_a_noise_free_line():
    x = np.linspace(-1, 1, 40)[:, None]
    regressor = Regressor().fit(x, 2 * x[:, 0])
    np.testing.assert_allclose(regressor.predict(x), 2 * x[:, 0], atol=0.02)
    for side in (1, -1):
        found = regressor.predict_distribution(side * np.array([[0.5], [1.5], [3], [10], [100]]))
        assert (np.diff(found.quantile([0.001, 0.1, 0.5, 0.9, 0.999])) > 0).all()
        assert (np.diff(found.std()) > 0).all()


def test_the_models_own_uncertainty_rises_in_a_gap(random):
    x = random.uniform(1, 3, (80, 1)) * random.choice([-1, 1], (80, 1))
    y = np.sin(2 * x[:, 0]) + 0.1 * random.normal(size=80)
    found = Regressor().fit(x, y).predict_distribution([[-2], [2], [0]])
    assert found.model_std()[2] > 3 * found.model_std()[:2].max()
    assert found.model_std()[2] > found.noise_std()[2]
    np.testing.assert_allclose(found.noise_std()[:2], 0.1, atol=0.05)


def test_a_step_has_a_sharp_edge(random):
    x = np.linspace(-1, 1, 50)[:, None]
    regressor = Regressor().fit(x, (x[:, 0] > 0) + 0.01 * random.normal(size=50))
    near = np.array([-0.5, -0.15, -0.06, 0.06, 0.15, 0.5])
    found = regressor.predict_distribution(near[:, None])
    np.testing.assert_allclose(found.median(), near > 0, atol=0.05)
    np.testing.assert_allclose(found.mean(), near > 0, atol=0.1)


def test_rows_without_a_target_are_left_out():
    x, y = smooth_task(24)
    target = pd.Series([None] * 4 + list(y[4:]), dtype="Float64", name="price")
    with pytest.warns(AskanceWarning, match="4 rows have no target") as caught:
        regressor = Regressor().fit(x, target)
    assert caught[0].filename == __file__
    assert (regressor.n_training_rows_, regressor.target_) == (20, "price")
    np.testing.assert_array_equal(regressor.predict(x), Regressor().fit(x[4:], y[4:]).predict(x))


def test_a_word_among_the_targets_counts_as_missing():
    with pytest.warns(AskanceWarning) as caught:
        regressor = Regressor("fast").fit(normal_rows(6), [1, 2, "oops", 4, 5, 6])
    assert "'oops'" in str(caught[0].message)
    assert regressor.n_training_rows_ == 5


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (pd.Series(list("abcdef"), name="grade"), "'grade' must be numeric"),
        ([1, 2, np.inf, 4, 5, 6], r"row 3 \(index 2\) is infinite"),
        ([1, 2, 3], "3 targets for 6 rows"),
        ([np.nan] * 5 + [1], "at least 2 rows with a target"),
        (np.zeros((6, 2)), "1d array"),
    ],
)
def test_a_bad_target_is_named(y, message):
    with pytest.raises(ValueError, match=message):
        Regressor().fit(normal_rows(6), y)
