"""Score established conditional density estimators under the project's protocol.

    python regression_peers.py --out results/regression_peers.csv [--sets ...] [--methods ...]

Sets over 5,000 training rows run seed 0 and smaller sets run seeds 0 to 2; the noisy task runs
seed 0. Peers that stop early
keep a validation slice of the training rows for it. The first `mdn` time on each set includes
compilation.
"""

import argparse
import csv
import itertools
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import lightgbm
import numpy as np
import optax
from ngboost import NGBRegressor
from protocol import Array, names, regression_task, sample_scores
from scipy import linalg, optimize, special
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesRegressor

SAMPLES = 2000
LARGE_ROWS = 5000
MAX_EXACT_GP_ROWS = 1500
MAX_NGBOOST_CELLS = 300_000
QUANTILES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
COLUMNS = ["dataset", "method", "seed", "crps", "kde_ll", "rmse", "cover90", "fit_s", "predict_s"]

Sampler = Callable[..., Array]  # (rows, generator) to (rows, SAMPLES)
Peer = Callable[[Array, Array, int], Sampler]
Network = list[tuple[jax.Array, jax.Array]]


def validation_split(x: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    """(x_fit, y_fit, x_valid, y_valid) from rows that are already shuffled."""
    held = min(int(0.15 * len(y)), 2000)
    return x[held:], y[held:], x[:held], y[:held]


def normal_samples(mean: Array, scale: Array, rng: np.random.Generator) -> Array:
    return mean[:, None] + scale[:, None] * rng.standard_normal((len(mean), SAMPLES))


def fit_ngboost(x: Array, y: Array, seed: int) -> Sampler:
    """Natural-gradient boosting of a Normal's mean and scale."""
    x_fit, y_fit, x_valid, y_valid = validation_split(x, y)
    model = NGBRegressor(
        n_estimators=600,
        learning_rate=0.03,
        minibatch_frac=0.5 if len(y) > 2000 else 1.0,
        random_state=seed,
        verbose=False,
    )
    model.fit(x_fit, y_fit, X_val=x_valid, Y_val=y_valid, early_stopping_rounds=30)

    def sample(rows: Array, rng: np.random.Generator) -> Array:
        normal = model.pred_dist(rows, max_iter=model.best_val_loss_itr + 1).params
        return normal_samples(normal["loc"], normal["scale"], rng)

    return sample


def quantile_boosters(x: Array, y: Array, seed: int, threads: int) -> list[lightgbm.Booster]:
    x_fit, y_fit, x_valid, y_valid = validation_split(x, y)
    if np.unique(y, return_counts=True)[1].max() > 0.4 * len(y):
        # Boosting stalls when it starts exactly on a heavily tied value, so break the ties.
        y_fit = y_fit + 1e-3 * np.random.default_rng(seed).standard_normal(len(y_fit))
    settings = {
        "objective": "quantile",
        "learning_rate": 0.1,
        "num_leaves": 63 if len(y) > LARGE_ROWS else 15,
        "min_data_in_leaf": 20 if len(y) > 1000 else 8,
        "early_stopping_round": 25,
        "force_col_wise": True,
        "num_threads": threads,  # 0 is every core
        "seed": seed,
        "verbose": -1,
    }
    train = lightgbm.Dataset(x_fit, y_fit)
    valid = train.create_valid(x_valid, y_valid)
    return [
        lightgbm.train(settings | {"alpha": level}, train, 400, valid_sets=[valid])
        for level in QUANTILES
    ]


def fit_lightgbm(x: Array, y: Array, seed: int, threads: int = 1) -> Sampler:
    """One booster a quantile, sorted, then joined linearly in the normal score (tails too)."""
    boosters = quantile_boosters(x, y, seed, threads)

    def sample(rows: Array, rng: np.random.Generator) -> Array:
        values = np.sort(np.column_stack([b.predict(rows) for b in boosters]), axis=1)
        knots = special.ndtri(QUANTILES)
        score = rng.standard_normal((len(rows), SAMPLES))
        left = np.clip(np.searchsorted(knots, score) - 1, 0, len(knots) - 2)
        slopes = np.diff(values, axis=1) / np.diff(knots)
        start, slope = (np.take_along_axis(a, left, axis=1) for a in (values, slopes))
        return start + slope * (score - knots[left])

    return sample


def fit_quantile_forest(x: Array, y: Array, seed: int, threads: int = 1) -> Sampler:
    """Extra trees; a draw is a training target from the row's leaf in one of the trees."""
    forest = ExtraTreesRegressor(
        100, min_samples_leaf=3, max_features=0.7, random_state=seed, n_jobs=threads
    )
    leaves = forest.fit(x, y).apply(x).T
    order = np.argsort(leaves, axis=1)
    leaves, targets = np.take_along_axis(leaves, order, axis=1), y[order]

    def sample(rows: Array, rng: np.random.Generator, count: int = SAMPLES) -> Array:
        draws = []
        shape = (len(rows), count // len(leaves))
        for leaf, target, reached in zip(leaves, targets, forest.apply(rows).T, strict=True):
            first, last = (np.searchsorted(leaf, reached, side) for side in ("left", "right"))
            draws.append(target[rng.integers(first[:, None], last[:, None], shape)])
        return np.hstack(draws)

    return sample


def mixture(network: Network, x: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Log weights, means and scales of each row's Gaussian mixture."""
    for weight, bias in network[:-1]:
        x = jax.nn.silu(x @ weight + bias)
    logits, means, raw_scales = jnp.split(x @ network[-1][0] + network[-1][1], 3, axis=1)
    return jax.nn.log_softmax(logits), means, jax.nn.softplus(raw_scales) + 1e-3


def mixture_loss(network: Network, x: jax.Array, y: jax.Array) -> jax.Array:
    log_weights, means, scales = mixture(network, x)
    log_parts = log_weights + jax.scipy.stats.norm.logpdf(y[:, None], means, scales)
    return -jax.nn.logsumexp(log_parts, axis=1).mean()


@partial(jax.jit, static_argnames="steps_a_check")
def train_mixture(
    network: Network, split: tuple[Array, ...], batches: jax.Array, steps_a_check: int
) -> Network:
    """AdamW with cosine decay; returns the network that had the best validation loss."""
    x_fit, y_fit, x_valid, y_valid = split
    rate = optax.cosine_decay_schedule(5e-3, len(batches))
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(rate, weight_decay=0.01))

    def step(state: Any, rows: jax.Array) -> tuple[Any, None]:
        current, moments = state
        gradient = jax.grad(mixture_loss)(current, x_fit[rows], y_fit[rows])
        update, moments = optimiser.update(gradient, moments, current)
        return (optax.apply_updates(current, update), moments), None

    def check(carry: Any, block: jax.Array) -> tuple[Any, None]:
        state, best, best_loss = carry
        state, _ = jax.lax.scan(step, state, block)
        loss = mixture_loss(state[0], x_valid, y_valid)
        best = jax.tree.map(partial(jnp.where, loss < best_loss), state[0], best)
        return (state, best, jnp.fmin(loss, best_loss)), None

    start = ((network, optimiser.init(network)), network, jnp.inf)
    blocks = batches.reshape(-1, steps_a_check, batches.shape[1])
    return jax.lax.scan(check, start, blocks)[0][1]


def fit_mdn(x: Array, y: Array, seed: int) -> Sampler:
    """A mixture density network with five components."""
    rng = np.random.default_rng(seed)
    large = len(y) > LARGE_ROWS
    hidden, steps, batch = ([128, 128, 128], 15_000, 128) if large else ([64, 64], 4000, 64)
    widths = [x.shape[1], *hidden, 15]
    network = [
        (jnp.asarray(rng.normal(0, fan_in**-0.5, (fan_in, fan_out))), jnp.zeros(fan_out))
        for fan_in, fan_out in itertools.pairwise(widths)
    ]
    split = validation_split(x, y)
    batches = rng.integers(len(split[1]), size=(steps, batch))
    network = jax.block_until_ready(train_mixture(network, split, batches, 250 if large else 20))

    def sample(rows: Array, rng: np.random.Generator, count: int = SAMPLES) -> Array:
        log_weights, means, scales = map(np.asarray, jax.jit(mixture)(network, rows))
        edges = np.exp(log_weights).cumsum(axis=1)[:, None, :-1]
        part = (rng.random((len(rows), count, 1)) > edges).sum(axis=2)
        mean, scale = (np.take_along_axis(a, part, axis=1) for a in (means, scales))
        return mean + scale * rng.standard_normal(part.shape)

    return sample


def fit_exact_gp(x: Array, y: Array, seed: int) -> Sampler:
    """An ARD RBF Gaussian process whose marginal likelihood is maximised by L-BFGS."""

    def kernel(logs: Array, a: Array, b: Array) -> Array:
        lengths = np.exp(logs[2:])
        return np.exp(logs[0] - 0.5 * cdist(a / lengths, b / lengths, "sqeuclidean"))

    def factor(logs: Array, gram: Array) -> Array:
        return linalg.cholesky(gram + np.exp(logs[1]) * np.eye(len(y)), lower=True)

    def loss_and_gradient(logs: Array) -> tuple[float, Array]:
        gram = kernel(logs, x, x)
        lower = factor(logs, gram)
        alpha = linalg.cho_solve((lower, True), y)
        inverse = linalg.lapack.dpotri(lower, lower=True)[0]
        slope = 0.5 * (inverse + np.tril(inverse, -1).T - np.outer(alpha, alpha))
        weighted, scaled = slope * gram, x / np.exp(logs[2:])
        by_length = 2 * (weighted.sum(axis=1) @ scaled**2 - (scaled * (weighted @ scaled)).sum(0))
        gradient = np.r_[weighted.sum(), np.exp(logs[1]) * np.trace(slope), by_length]
        return 0.5 * y @ alpha + np.log(np.diag(lower)).sum(), gradient

    features = x.shape[1]
    logs = optimize.minimize(
        loss_and_gradient,
        np.r_[0.0, np.log(0.1), np.full(features, 0.5 * np.log(features))],
        jac=True,
        method="L-BFGS-B",
        bounds=[(-7, 7), (-12, 2)] + [(-4, 8)] * features,
        options={"maxfun": 50, "ftol": 1e-5},
    ).x
    lower = factor(logs, kernel(logs, x, x))
    whitened_y = linalg.solve_triangular(lower, y, lower=True)

    def sample(rows: Array, rng: np.random.Generator) -> Array:
        cross = linalg.solve_triangular(lower, kernel(logs, x, rows), lower=True)
        variance = np.maximum(np.exp(logs[0]) - (cross**2).sum(axis=0), 0) + np.exp(logs[1])
        return normal_samples(whitened_y @ cross, np.sqrt(variance), rng)

    return sample


PEERS: dict[str, Peer] = {
    "ngboost": fit_ngboost,
    "lightgbm_quantile": fit_lightgbm,
    "quantile_forest": fit_quantile_forest,
    "mdn": fit_mdn,
    "exact_gp": fit_exact_gp,
}


def affordable(method: str, x: Array) -> bool:
    if method == "exact_gp":
        return len(x) <= MAX_EXACT_GP_ROWS
    return method != "ngboost" or x.size <= MAX_NGBOOST_CELLS


def standardised_split(task: str, name: str, seed: int) -> tuple[Array, Array, Array, Array]:
    x, y, x_test, y_test = regression_task(task, name, seed)
    centre, scale = x.mean(axis=0), x.std(axis=0)
    scale[scale < 1e-12] = 1
    return (x - centre) / scale, y, (x_test - centre) / scale, y_test


def measure(method: str, split: tuple[Array, Array, Array, Array], seed: int) -> dict[str, str]:
    x, y, x_test, y_test = split
    start = time.perf_counter()
    sampler = PEERS[method](x, y, seed)
    fitted = time.perf_counter()
    samples = sampler(x_test, np.random.default_rng(seed))
    times = {"fit_s": fitted - start, "predict_s": time.perf_counter() - fitted}
    return {key: f"{value:.5g}" for key, value in (sample_scores(samples, y_test) | times).items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=names("regression"))
    parser.add_argument("--methods", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--task", choices=["full", "small", "noisy"], default="full")
    args = parser.parse_args()
    with args.out.open("w", newline="", buffering=1) as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for name in args.sets:
            for seed in range(3):
                split = standardised_split(args.task, name, seed)
                for method in args.methods:
                    if affordable(method, split[0]):
                        label = {"dataset": name, "method": method, "seed": seed}
                        writer.writerow(label | measure(method, split, seed))
                if len(split[1]) > LARGE_ROWS or args.task == "noisy":
                    break


if __name__ == "__main__":
    main()
