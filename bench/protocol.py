"""The data sets, splits and scores that every quality figure is measured with."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.special import logsumexp

Array = NDArray[np.float64]

DATA = Path(os.environ.get("ASKANCE_DATA", "data"))

PAPER_ANOMALY_SETS = [
    "annthyroid",
    "arrhythmia",
    "breastw",
    "cardio",
    "glass",
    "ionosphere",
    "letter",
    "lympho",
    "mnist",
    "musk",
    "optdigits",
    "pendigits",
    "pima",
    "satellite",
    "satimage-2",
    "shuttle",
    "thyroid",
    "vertebral",
    "wbc",
    "wine",
]
POSTER_REGRESSION_SETS = [
    "forest",
    "solar",
    "sml",
    "kin8nm",
    "power",
    "pol",
    "bike",
    "kin40k",
    "keggdirected",
    "keggundirected",
]

MAX_INLIERS = 25_000
MAX_OUTLIERS = 5_000
MAX_MIXED_ROWS = 25_000
MAX_TEST_ROWS = 2_000


def _files(task: str) -> dict[str, Path]:
    return {Path(p.name.removesuffix(".gz")).stem: p for p in sorted((DATA / task).iterdir())}


def names(task: str) -> list[str]:
    """The data sets of a task, 'anomaly' or 'regression'."""
    return list(_files(task))


def _labelled_rows(name: str) -> tuple[Array, Array]:
    path = _files("anomaly")[name]
    stored = loadmat(path) if path.suffix == ".mat" else np.load(path)
    return np.asarray(stored["X"], float), np.ravel(stored["y"]).astype(float)


def anomaly_split(name: str, seed: int) -> tuple[Array, Array, Array]:
    """(train, test, is_outlier), unscaled: half the inliers train; all other rows test."""
    rows, labels = _labelled_rows(name)
    rng = np.random.default_rng(seed)
    inliers = rng.permutation(rows[labels == 0])
    outliers = rng.permutation(rows[labels == 1])[:MAX_OUTLIERS]
    half = len(inliers) // 2
    train, held = inliers[:half][:MAX_INLIERS], inliers[half:][:MAX_INLIERS]
    return train, np.vstack([held, outliers]), np.r_[np.zeros(len(held)), np.ones(len(outliers))]


def mixed_rows(name: str, seed: int) -> tuple[Array, Array]:
    """(rows, is_outlier): one unlabelled table, outliers included, to be fitted and ranked."""
    rows, labels = _labelled_rows(name)
    chosen = np.random.default_rng(seed).permutation(len(rows))[:MAX_MIXED_ROWS]
    return rows[chosen], labels[chosen]


def regression_split(name: str, seed: int) -> tuple[Array, Array, Array, Array]:
    """(x_train, y_train, x_test, y_test): a 90/10 split; x is unscaled, y is standardised."""
    path = _files("regression")[name]
    table = np.loadtxt(path, delimiter=None if path.suffix == ".txt" else ",")
    table = np.random.default_rng(seed).permutation(table)
    cut = int(0.9 * len(table))
    x, y = table[:, :-1], table[:, -1]
    y = (y - y[:cut].mean()) / y[:cut].std()
    return x[:cut], y[:cut], x[cut:][:MAX_TEST_ROWS], y[cut:][:MAX_TEST_ROWS]


def regression_task(task: str, name: str, seed: int) -> tuple[Array, Array, Array, Array]:
    """`regression_split` as it is ("full"), on 150 training rows ("small"), or on at most 1,500
    training rows with 100 columns of noise added ("noisy")."""
    x, y, x_test, y_test = regression_split(name, seed)
    if task == "full":
        return x, y, x_test, y_test
    if task == "small":
        return x[:150], y[:150], x_test, y_test
    rng = np.random.default_rng(seed)
    x, x_test = (np.hstack([a, rng.standard_normal((len(a), 100))]) for a in (x[:1500], x_test))
    return x, y[:1500], x_test, y_test


def with_gaps(train: Array, test: Array, seed: int) -> tuple[Array, Array]:
    """Both tables, with a tenth of their cells removed at random."""
    rng = np.random.default_rng(seed)
    train, test = (np.where(rng.random(rows.shape) < 0.1, np.nan, rows) for rows in (train, test))
    return train, test


def sample_scores(samples: Array, y: Array) -> dict[str, float]:
    """Scores of predictive samples, shaped (rows, 2000), against the true targets.

    `kde_ll` is the published table's log-likelihood: a Gaussian kernel density estimate with
    Silverman's bandwidth. CRPS ranks methods, because a density is unbounded on tied targets.
    """
    count = samples.shape[1]
    ordered = np.sort(samples, axis=1)
    spread = ordered @ (2 * np.arange(1, count + 1) - count - 1) / (count * (count - 1))
    error = samples - y[:, None]
    width = np.maximum(1.06 * samples.std(axis=1) * count**-0.2, 1e-6)
    kde = logsumexp(-0.5 * (error / width[:, None]) ** 2, axis=1)
    kde -= np.log(count * width * np.sqrt(2 * np.pi))
    low, high = np.quantile(ordered, [0.05, 0.95], axis=1)
    return {
        "crps": float(np.mean(np.abs(error).mean(axis=1) - spread)),
        "kde_ll": float(kde.mean()),
        "rmse": float(np.sqrt(np.mean(error.mean(axis=1) ** 2))),
        "cover90": float(np.mean((low <= y) & (y <= high))),
    }
