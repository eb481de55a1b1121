"""Figures 1, 6 and 8 of the GP-encoder paper."""

from itertools import product

import numpy as np
from anomaly_quality import ranking
from protocol import anomaly_split
from scipy.stats import norm
from sklearn.datasets import make_moons

import askance

from .encoder_table import AUTOENCODERS
from .workspace import Figures, Workspace

COMPARED = ["VAE", "GPVAE"]
POLLUTION = [0, 10, 50, 100, 200]
POLLUTION_SEEDS = 10


def moons(work: Workspace) -> None:
    rows, _ = make_moons(1000, noise=0.05, random_state=0)
    across, up = np.meshgrid(np.linspace(-2.5, 3.5, 120), np.linspace(-2, 2.5, 90))
    with work.plot("figure1", 1, 2, (4.2, 3)) as axes:
        for ax, name in zip(axes, COMPARED, strict=True):
            model = AUTOENCODERS[name](latent_dim=2).fit(rows)
            variance = model.anomaly_score(np.c_[across.ravel(), up.ravel()]).reshape(up.shape)
            ax.figure.colorbar(ax.contourf(across, up, variance, 20), label="latent variance")
            ax.plot(*rows.T, "r.", markersize=1)
            ax.set_title(name)


def polluted(model: str, moved: int, seed: int) -> Figures:
    train, test, is_outlier = anomaly_split("breastw", seed)
    kept = len(test) - moved  # the outliers come last, shuffled
    fitted = AUTOENCODERS[model](random_state=seed, n_jobs=1).fit(np.vstack([train, test[kept:]]))
    return ranking(is_outlier[:kept], fitted.anomaly_score(test[:kept]))


def pollution(work: Workspace) -> None:
    with work.plot("figure6", 1, 2, (4.2, 3)) as axes:
        for (ax, figure), model in product(zip(axes, ["auroc", "ap"], strict=True), COMPARED):
            runs = work.run(polluted, product([model], POLLUTION, range(POLLUTION_SEEDS)))
            values = np.reshape([run[figure] for run in runs.values()], (len(POLLUTION), -1))
            mean, deviation = values.mean(axis=1), values.std(axis=1)
            ax.plot(POLLUTION, mean, "o-", label=model)
            ax.fill_between(POLLUTION, mean - deviation, mean + deviation, alpha=0.2)
            ax.set(xlabel="outliers among the training rows", ylabel=figure, ylim=(0, 1.02))
            ax.legend()


def thyroid(work: Workspace) -> None:
    train, test, is_outlier = anomaly_split("thyroid", 0)
    similarity = askance.GPVAE(kernel="additive").fit(train).similarity(test)
    normal, odd = similarity[is_outlier == 0], similarity[is_outlier == 1]
    fits = norm.logpdf(odd, normal.mean(axis=0), normal.std(axis=0)).sum(axis=0)
    work.table(
        "thyroid",
        ["Feature", "Log-likelihood of the outliers' similarity"],
        ([f + 1, fits[f]] for f in np.argsort(fits)),
    )
    with work.plot("figure8", 2, 3, (3, 2)) as axes:
        for feature, ax in enumerate(axes.flat):
            bins = np.linspace(0, similarity[:, feature].max(), 25)
            for rows, label in ((normal, "normal"), (odd, "outliers")):
                ax.hist(rows[:, feature], bins, density=True, alpha=0.6, label=label)
            ax.set(xlabel=f"similarity of feature {feature + 1}", yticks=[])
        axes[0, 0].legend()
