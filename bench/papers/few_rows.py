"""Bayesian optimisation of the Branin function, on one layer and on scikit-learn's exact GP."""

from itertools import product

import numpy as np
from protocol import Array
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

import askance

from .workspace import Figures, Workspace

LOW, HIGH = [-5, 0], [10, 15]
RANDOM_POINTS, CHOSEN_POINTS, CANDIDATES, SEEDS = 6, 20, 20_000, 20


def objective(x: Array) -> Array:
    a, b = x.T
    bowl = (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    return bowl + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


def one_layer(x: Array, y: Array, candidates: Array) -> tuple[Array, Array]:
    found = askance.DeepGP("GP", n_jobs=1).fit(x, y).predict_distribution(candidates)
    return found.mean(), found.std()


def exact(x: Array, y: Array, candidates: Array) -> tuple[Array, Array]:
    model = GaussianProcessRegressor(
        ConstantKernel() * RBF([5, 5]),
        alpha=1e-8,
        normalize_y=True,
        n_restarts_optimizer=2,
        random_state=0,
    )
    return model.fit(x, y).predict(candidates, return_std=True)


SURROGATES = {"DeepGP": one_layer, "scikit-learn": exact}


def least_value(surrogate: str, seed: int) -> Figures:
    """Each step takes the random candidate of the largest expected improvement."""
    random = np.random.default_rng(seed)
    x = random.uniform(LOW, HIGH, (RANDOM_POINTS, 2))
    for _ in range(CHOSEN_POINTS):
        candidates, y = random.uniform(LOW, HIGH, (CANDIDATES, 2)), objective(x)
        mean, deviation = SURROGATES[surrogate](x, y, candidates)
        z = (y.min() - mean) / np.maximum(deviation, 1e-12)
        x = np.vstack([x, candidates[np.argmax(deviation * (z * norm.cdf(z) + norm.pdf(z)))]])
    return {"least": objective(x).min()}


def branin(work: Workspace) -> None:
    runs = work.run(least_value, product(SURROGATES, range(SEEDS)))
    least = np.reshape([run["least"] for run in runs.values()], (len(SURROGATES), SEEDS))
    summaries = np.quantile(least, [0, 0.5, 1], axis=1).T
    rows = [[n, *(f"{v:.3f}" for v in row)] for n, row in zip(SURROGATES, summaries, strict=True)]
    work.table("branin", ["Surrogate", "Best", "Median", "Worst"], rows)
