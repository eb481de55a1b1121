"""Looking inside a deep GP, and choosing its kernel, starting values and weights."""

import numpy as np
import pytest
from generated import normal_rows, orders, smooth_task
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

import askance
from askance import DeepGP

SMALL = {"n_inducing": 12, "width": 2, "n_steps": 200, "n_paths": 16}
UNITS, SHIFTS = np.array([1, 100, 0.01]), np.array([0, 1e4, -5])
X, Y = smooth_task(60)
X, Y = X * UNITS + SHIFTS, 50 * Y + 1000
FRESH = smooth_task(30, seed=1)[0] * UNITS + SHIFTS


def additive(lengthscales):
    parts = [RBF(length) for length in lengthscales]
    return lambda a, b: np.mean([k(a[:, [f]], b[:, [f]]) for f, k in enumerate(parts)], axis=0)


KERNELS = {
    "rbf": RBF,
    "matern12": lambda lengthscales: Matern(lengthscales, nu=0.5),
    "matern32": lambda lengthscales: Matern(lengthscales, nu=1.5),
    "matern52": lambda lengthscales: Matern(lengthscales, nu=2.5),
    "additive": additive,
}


def conditional(layer, kernel, x):
    """A layer's mean and variance at x, (outputs, rows), from its public attributes alone."""
    k, z = KERNELS[kernel](layer.lengthscales), layer.inducing_points
    weights = np.linalg.solve(k(z, z) + 1e-9 * np.eye(len(z)), k(z, x))
    unexplained = layer.amplitude**2 * (1 - np.sum(weights * k(z, x), axis=0))
    spread = np.einsum("mi,rmn,ni->ri", weights, layer.q_covariance, weights)
    return layer.prior_mean + (layer.q_mean - layer.prior_mean) @ weights, unexplained + spread


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_attributes_reproduce_the_prediction(kernel):
    model = DeepGP("GP", kernel=kernel, n_inducing=6).fit(X, Y)
    mean, variance = conditional(model.layers_[-1], kernel, FRESH)
    found = model.predict_distribution(FRESH)
    np.testing.assert_allclose(found.mean(), mean[0], atol=0.05)
    np.testing.assert_allclose(found.std(), np.sqrt(variance[0] + model.noise_std_**2), rtol=2e-3)


@pytest.mark.parametrize("inner_posterior", ["diagonal", "full"])
def test_the_attributes_of_two_layers_reproduce_the_prediction(inner_posterior):
    settings = SMALL | {"n_paths": 2000, "n_inducing": 5, "inner_posterior": inner_posterior}
    model = DeepGP("GP-GP", kernel="matern32", **settings).fit(X, Y)
    inner, last = model.layers_
    mean, variance = conditional(inner, "matern32", FRESH[:5])
    draws = mean.T + np.sqrt(variance.T) * np.random.default_rng(0).normal(size=(4000, 5, 2))
    hidden = (FRESH[:5] + draws @ inner.mixing).reshape(-1, 3)
    mean, variance = (part.reshape(-1, 5) for part in conditional(last, "matern32", hidden))
    found = model.predict_distribution(FRESH[:5])
    np.testing.assert_allclose(found.mean(), mean.mean(axis=0), atol=0.02 * Y.std())
    np.testing.assert_allclose(found.model_std() ** 2, mean.var(0) + variance.mean(0), rtol=0.1)


def test_inputs_are_named_and_nothing_can_be_changed():
    model = DeepGP("LV-GP-GP", **SMALL).fit(*orders())
    first, last = model.layers_
    assert first.inputs[0] == "amount"
    assert {"shop=web", "day", "items is missing", "w0"} <= set(first.inputs)
    assert first.inducing_points.shape == (12, len(first.inputs))
    assert 30 < first.inducing_points[:, 0].mean() < 70
    assert (first.q_covariance.shape, last.mixing) == ((2, 12, 12), None)
    with pytest.raises(ValueError, match="read-only"):
        first.lengthscales[0] = 1
    for owner, name in [(first, "amplitude"), (model, "noise_std_"), (model, "layers_")]:
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)
    assert not hasattr(DeepGP(), "layers_")


def test_the_latent_posterior_tells_the_modes_apart(tmp_path):
    noise = normal_rows(200, 3)
    x, y = noise[:, :1], np.sign(noise[:, 1]) + 0.1 * noise[:, 2]
    model = DeepGP("LV-GP", n_inducing=16, n_steps=800, batch_size=64).fit(x, y)
    mean, variance = model.latent_posterior(x, y)
    assert abs(np.corrcoef(mean[:, 0], y)[0, 1]) > 0.9
    assert variance.max() < 1
    np.testing.assert_array_equal(model.latent_posterior([[0]], [np.nan]), [[[0]], [[1]]])
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(askance.load(tmp_path / "model").latent_posterior(x, y)[0], mean)
    with pytest.raises(ValueError, match="needs an LV layer"):
        DeepGP("GP", n_steps=0).fit(x, y).latent_posterior(x, y)


@pytest.mark.parametrize("kernel", KERNELS)
def test_prior_functions_have_the_chosen_kernel(kernel):
    rows, lengthscales = X[:8], np.array([0.8, 200, 0.02])
    model = DeepGP("GP", kernel=kernel, lengthscales=lengthscales, n_inducing=1)
    expected = KERNELS[kernel](lengthscales)(rows, rows)
    np.testing.assert_allclose(np.cov(model.sample_prior(rows, 2500)), expected, atol=0.1)


@pytest.mark.parametrize("layers", ["GP", "LV-GP-GP"])
@pytest.mark.parametrize("fixed", ["inducing_points", "lengthscales", "noise_std"])
def test_only_what_is_fixed_stays_at_its_start(layers, fixed):
    start = {"inducing_points": X[:7], "lengthscales": 2 * UNITS, "noise_std": 9.0}
    for steps in (0, 100):
        model = DeepGP(layers, **SMALL | start | {"n_steps": steps}, fixed=fixed).fit(X, Y)
        for layer in model.layers_:
            errors = {
                "inducing_points": (layer.inducing_points[:, :3] - X[:7]) / UNITS,
                "lengthscales": layer.lengthscales[:3] / UNITS - 2,
                "noise_std": model.noise_std_ - 9,
            }
            unmoved = {name for name, error in errors.items() if np.abs(error).max() < 1e-4}
            assert unmoved == ({fixed} if steps else set(start))


def test_inducing_points_can_be_rows_of_a_frame():
    frame, y = orders()
    model = DeepGP("GP", inducing_points=frame[:9], fixed="inducing_points", n_steps=5)
    layer = model.fit(frame, y).layers_[0]
    is_web = layer.inducing_points[:, layer.inputs.index("shop=web")]
    np.testing.assert_allclose(is_web, frame["shop"][:9] == "web", atol=1e-6)


def test_a_weight_counts_as_copies_of_its_row():
    counts = np.arange(60) % 4
    weighted = DeepGP("GP").fit(X, Y, sample_weight=counts)
    # The prior mean is that of the rows, so the twin is given the same kernel and mean.
    layer, kept = weighted.layers_[0], counts > 0
    kernel = ConstantKernel(layer.amplitude**2) * RBF(layer.lengthscales)
    copies = GaussianProcessRegressor(kernel, alpha=weighted.noise_std_**2, optimizer=None)
    copies.fit(np.repeat(X, counts, axis=0), np.repeat(Y, counts) - layer.prior_mean)
    np.testing.assert_allclose(
        weighted.predict(FRESH) - layer.prior_mean, copies.predict(FRESH), atol=0.01
    )
    bound = weighted.bound(X[kept], Y[kept]) @ counts[kept]
    assert bound == pytest.approx(copies.log_marginal_likelihood_value_, abs=0.01)


def test_a_column_of_weights_is_no_input():
    frame, y = orders()
    weights = 1 + np.arange(len(y)) % 3
    named = DeepGP("GP", n_steps=8).fit(frame.assign(weight=weights), y, "weight")
    assert "weight" not in named.layers_[0].inputs
    assert named.noise_std_ == DeepGP("GP", n_steps=8).fit(frame, y, weights).noise_std_


def test_a_deep_stack_follows_the_heavier_rows():
    x, y = normal_rows(200, 1), np.arange(200) % 2
    model = DeepGP("GP-GP", **SMALL).fit(x, y, sample_weight=1 + 8 * y)
    assert model.predict(x).mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("kernel", KERNELS)
def test_rows_that_nearly_coincide_do_not_upset_the_exact_gp(kernel):
    x = np.repeat(normal_rows(10, 2), 4, axis=0) + 1e-6 * normal_rows(40, 2, seed=1)
    model = DeepGP("GP", kernel=kernel).fit(x, np.sin(3 * x[:, 0]))
    assert model.n_rollbacks_ == 0
    np.testing.assert_allclose(model.predict(x), np.sin(3 * x[:, 0]), atol=1e-3)


def branin(x):
    a, b = x.T
    bowl = (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("rows", "noise"), [(8, 0), (26, 0), (26, 5), (150, 5)])
def test_one_layer_on_few_rows_is_as_good_as_an_exact_gp(rows, noise):
    random = np.random.default_rng(0)
    x = random.uniform([-5, 0], [10, 15], (rows + 50, 2))
    y = branin(x) + noise * random.normal(size=len(x))
    (x, fresh), y = np.split(x, [rows]), y[:rows]
    kernel = ConstantKernel() * RBF([5, 5]) + WhiteKernel(0.01, (1e-8, 10))
    exact = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=2, random_state=0
    )
    evidence = exact.fit(x, y).log_marginal_likelihood_value_ - rows * np.log(y.std())
    model = DeepGP("GP").fit(x, y)
    assert model.bound(x, y).sum() == pytest.approx(evidence, abs=0.1)
    np.testing.assert_allclose(model.predict(fresh), exact.predict(fresh), atol=0.02 * y.std())


@pytest.mark.parametrize("warm_start", [False, True])
def test_bayesian_optimisation_finds_the_least_value_of_branin(warm_start):
    best = []
    for seed in range(3):
        random, model = np.random.default_rng(seed), DeepGP("GP", warm_start=warm_start, n_jobs=1)
        x = random.uniform([-5, 0], [10, 15], (6, 2))
        for _ in range(20):
            candidates = random.uniform([-5, 0], [10, 15], (8000, 2))
            found = model.fit(x, branin(x)).predict_distribution(candidates)
            z = (branin(x).min() - found.mean()) / found.std()
            improvement = found.std() * (z * norm.cdf(z) + norm.pdf(z))
            x = np.vstack([x, candidates[improvement.argmax()]])
        best.append(branin(x).min())
    assert np.median(best) < 0.41


def test_the_exact_gp_says_that_it_holds_its_rows():
    assert DeepGP("GP", n_steps=1).fit(X, Y)._fitted.stored_rows == len(X)
    assert DeepGP("GP", n_inducing=5, n_steps=1).fit(X, Y)._fitted.stored_rows == 0
