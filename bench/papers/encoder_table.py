"""Table 1 and Figure 4 of the GP-encoder paper: four models on its 20 anomaly sets."""

from itertools import product
from typing import Any

import numpy as np
from anomaly_peers import standardise
from anomaly_quality import ranking
from protocol import PAPER_ANOMALY_SETS, Array, anomaly_split
from scipy.spatial.distance import cdist

import askance

from .workspace import Figures, Workspace

AUTOENCODERS = {
    "VAE": askance.baselines.VAE,
    "InfoVAE": askance.baselines.InfoVAE,
    "GPVAE": askance.GPVAE,
}
MODELS = [*AUTOENCODERS, "DevNet"]
COLUMNS = [*product(["log_p"], AUTOENCODERS), *product(["auroc", "ap"], MODELS)]
KNOWN_ANOMALIES = 30
SAMPLE = 1000
# The GP-VAE's ROC in the paper's Table 1, in the order of PAPER_ANOMALY_SETS.
PUBLISHED_ROC = [0.94, 0.81, 0.99, 0.98, 0.84, 0.96, 0.85, 0.89, 0.96, 1.0,
                 0.98, 1.0, 0.7, 0.8, 1.0, 1.0, 0.98, 0.59, 0.97, 0.97]  # fmt: skip


def deviation_network(train: Array, test: Array, is_outlier: Array, **settings: Any) -> Figures:
    """It is shown up to 30 anomalies, and at most half of them. Those leave its test rows."""
    outliers = np.flatnonzero(is_outlier)
    known = outliers[: min(KNOWN_ANOMALIES, len(outliers) // 2)]
    labels = np.r_[np.zeros(len(train)), np.ones(len(known))]
    model = askance.baselines.DevNet(**settings).fit(np.vstack([train, test[known]]), labels)
    return ranking(np.delete(is_outlier, known), np.delete(model.anomaly_score(test), known))


def autoencoder(model: Any, train: Array, test: Array, is_outlier: Array) -> Figures:
    scores = model.anomaly_score(test)
    some = np.random.default_rng(0).permutation(len(test))[:SAMPLE]
    distances = cdist(test[some], train[:SAMPLE]).mean(axis=1)
    return ranking(is_outlier, scores) | {
        "log_p": model.log_likelihood(test[is_outlier == 0][:SAMPLE], 64).mean(),
        "correlation": np.corrcoef(distances, scores[some])[0, 1],
    }


def anomaly_set(model: str, name: str, seed: int) -> Figures:
    train, test, is_outlier = anomaly_split(name, seed)
    train, test = standardise(train, test)
    if model == "DevNet":
        return deviation_network(train, test, is_outlier, random_state=seed, n_jobs=1)
    return autoencoder(
        AUTOENCODERS[model](random_state=seed, n_jobs=1).fit(train), train, test, is_outlier
    )


def means_by_set(work: Workspace, figure: str, model: str) -> Array:
    runs = work.run(anomaly_set, product([model], PAPER_ANOMALY_SETS, range(work.options.seeds)))
    return np.reshape([run[figure] for run in runs.values()], (len(PAPER_ANOMALY_SETS), -1)).mean(
        axis=1
    )


def table1(work: Workspace) -> None:
    table = np.column_stack([*(means_by_set(work, *column) for column in COLUMNS), PUBLISHED_ROC])
    header = ["Set", *(f"{figure} {model}" for figure, model in COLUMNS), "auroc GPVAE, published"]
    rows = zip([*PAPER_ANOMALY_SETS, "Mean"], [*table, table.mean(axis=0)], strict=True)
    work.table("table1", header, ([name, *row] for name, row in rows))


def distance(work: Workspace) -> None:
    correlations = {model: means_by_set(work, "correlation", model) for model in AUTOENCODERS}
    with work.plot("figure4", 1, 1, (9, 3.2)) as ax:
        for offset, (model, values) in enumerate(correlations.items()):
            ax.bar(
                np.arange(len(values)) + (offset - 1) / 4,
                values,
                0.25,
                label=f"{model}, mean {values.mean():.2f}",
            )
        ax.set_xticks(range(len(PAPER_ANOMALY_SETS)), PAPER_ANOMALY_SETS, rotation=45, ha="right")
        ax.set_ylabel("correlation with distance")
        ax.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
