"""The queries of a predictive distribution agree with one another."""

import numpy as np
import pandas as pd
import pytest
from generated import normal_rows, smooth_task

from askance import DeepGP, Regressor, baselines

X, Y = smooth_task(80)
ROWS = normal_rows(5, 3, seed=1)
# A quadrature rule that reaches far into both tails
LEVELS = 1 / (1 + np.exp(-np.linspace(-25, 25, 6001)))
WEIGHTS = LEVELS * (1 - LEVELS)
FITS = {
    "regressor": lambda: Regressor("fast").fit(X, Y),
    "skewed": lambda: Regressor("fast").fit(X, np.exp(5 * Y)),
    "skewed downwards": lambda: Regressor("fast").fit(X, -np.exp(5 * Y)),
    "deep gp": lambda: DeepGP(n_inducing=12, n_steps=150, n_paths=32).fit(X, Y),
    "conditional vae": lambda: baselines.ConditionalVAE(n_steps=150, n_paths=32).fit(X, Y),
}


@pytest.fixture(scope="module", params=FITS)
def model(request):
    return FITS[request.param]()


@pytest.fixture(scope="module")
def found(model):
    return model.predict_distribution(ROWS)


def test_the_cdf_inverts_the_quantiles(found):
    for level in (1e-6, 0.01, 0.3, 0.5, 0.9, 1 - 1e-6):
        np.testing.assert_allclose(found.cdf(found.quantile(level)), level, rtol=1e-4)
    np.testing.assert_array_equal(found.median(), found.quantile([0.5])[:, 0])


def test_the_density_is_the_slope_of_the_cdf(found):
    for level in (0.02, 0.5, 0.9):
        low, middle, high = found.quantile([level - 1e-4, level, level + 1e-4]).T
        np.testing.assert_allclose(found.pdf(middle), 2e-4 / (high - low), rtol=2e-3)


def test_the_crps_is_twice_the_mean_pinball_loss(found):
    quantiles = found.quantile(LEVELS)
    for y in found.quantile([0.01, 0.5, 0.8]).T:
        miss = y[:, None] - quantiles
        loss = np.average(np.maximum(LEVELS * miss, (LEVELS - 1) * miss), axis=1, weights=WEIGHTS)
        np.testing.assert_allclose(found.crps(y), 2 * loss, rtol=5e-3)


def test_the_moments_are_those_of_the_quantiles(model, found):
    quantiles = found.quantile(LEVELS)
    mean = np.average(quantiles, axis=1, weights=WEIGHTS)
    variance = np.average((quantiles - mean[:, None]) ** 2, axis=1, weights=WEIGHTS)
    np.testing.assert_allclose((found.mean() - mean) / found.std(), 0, atol=5e-3)
    np.testing.assert_allclose(found.std(), np.sqrt(variance), rtol=0.01)
    np.testing.assert_allclose(np.hypot(found.model_std(), found.noise_std()), found.std())
    np.testing.assert_array_equal(model.predict(ROWS), found.mean())


def test_samples_follow_the_quantiles_and_the_seed(found):
    samples, levels = found.sample(20_000, random_state=1), [0.05, 0.3, 0.5, 0.9]
    shares = (samples[:, :, None] <= found.quantile(levels)[:, None]).mean(axis=1)
    np.testing.assert_allclose(shares - levels, 0, atol=0.013)
    assert abs(np.corrcoef(samples.argsort().argsort())[0, 1]) < 0.03
    np.testing.assert_array_equal(samples, found.sample(20_000, random_state=1))
    assert (found.sample(9, random_state=1) != found.sample(9, random_state=2)).all()


def test_the_densest_region_holds_its_mass_and_is_shortest(model, found):
    central = np.diff(found.quantile([0.1, 0.9]))[:, 0]
    for row, region in enumerate(found.highest_density(0.8)):
        copies = model.predict_distribution(ROWS[[row] * len(region)])
        mass = np.sum(copies.cdf(region[:, 1]) - copies.cdf(region[:, 0]))
        assert mass == pytest.approx(0.8, abs=0.005)
        assert np.diff(region).sum() <= central[row] * 1.0001


def test_intervals_are_nested(found):
    inner, middle, outer = (found.interval(coverage) for coverage in (0.5, 0.9, 0.999))
    ends = [outer[:, 0], middle[:, 0], inner[:, 0], inner[:, 1], middle[:, 1], outer[:, 1]]
    assert (np.diff(ends, axis=0) > 0).all()


def test_missing_and_extreme_targets(found):
    y = pd.Series([None, -1e300, 1e300, -np.inf, np.inf], dtype="Float64")
    np.testing.assert_allclose(found.cdf(y), [np.nan, 0, 1, 0, 1], atol=1e-12)
    np.testing.assert_array_equal(found.pdf(y), [np.nan, 0, 0, 0, 0])
    assert (found.crps(y)[1:] > 1e90).all()


def test_refusals(found):
    with pytest.raises(ValueError, match="level must be strictly between 0 and 1"):
        found.quantile([0.5, 1])
    with pytest.raises(ValueError, match="coverage"):
        found.interval(90)
    with pytest.raises(ValueError, match="2 targets for 5 rows"):
        found.cdf([1, 2])
    with pytest.raises(ValueError, match="samples"):
        found.sample(-1)


def test_a_table_too_large_to_keep_its_predictions_gives_the_same_results():
    model = DeepGP("LV-GP", n_inducing=4, n_steps=20, n_paths=2048).fit(X, Y)
    # 1,500 rows of 2,048 components are more than the 64 MB that are kept.
    rows = np.vstack([normal_rows(1495, 3), ROWS])
    small, large = model.predict_distribution(ROWS), model.predict_distribution(rows)
    rows[:] = 0
    for query in (lambda d: d.model_std(), lambda d: d.cdf(0.3), lambda d: d.sample(2)):
        np.testing.assert_array_equal(query(large)[-5:], query(small))
