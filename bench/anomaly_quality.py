"""AUROC, average precision and false alarms of Askance's detectors, on the fixed splits.

python anomaly_quality.py detector|unlabelled|gpvae|gaps|explain [--sets ...] [--seeds ...]
"""

import argparse
from collections.abc import Callable

import numpy as np
from protocol import PAPER_ANOMALY_SETS, Array, anomaly_split, mixed_rows, names, with_gaps
from sklearn.impute import SimpleImputer
from sklearn.metrics import average_precision_score, roc_auc_score

import askance

Figures = dict[str, float]


def ranking(is_outlier: Array, scores: Array) -> Figures:
    return {
        "auroc": roc_auc_score(is_outlier, scores),
        "ap": average_precision_score(is_outlier, scores),
    }


def detector(name: str, seed: int) -> Figures:
    train, test, is_outlier = anomaly_split(name, seed)
    model = askance.Detector(random_state=seed).fit(train)
    scores = model.anomaly_score(test)
    p_values = model.p_value_of(scores[is_outlier == 0])
    return ranking(is_outlier, scores) | {
        f"alarms_{a}": np.mean(p_values <= a) for a in (0.01, 0.05)
    }


def unlabelled(name: str, seed: int) -> Figures:
    rows, is_outlier = mixed_rows(name, seed)
    model = askance.Detector(contaminated=True, random_state=seed).fit(rows)
    return ranking(is_outlier, model.training_scores_)


def gpvae(name: str, seed: int) -> Figures:
    train, test, is_outlier = anomaly_split(name, seed)
    trained, untrained = (
        ranking(
            is_outlier,
            askance.GPVAE(n_steps=steps, random_state=seed).fit(train).anomaly_score(test),
        )
        for steps in (None, 0)
    )
    return trained | {
        "untrained": untrained["auroc"],
        "change": trained["auroc"] - untrained["auroc"],
    }


def gaps(name: str, seed: int) -> Figures:
    """A tenth of all cells are removed: AUROC as they are, and behind mean imputation."""
    train, test, is_outlier = anomaly_split(name, seed)
    train, test = with_gaps(train, test, seed)
    means = SimpleImputer().fit(train)
    tables = {
        "as_is": (train, test),
        "mean_imputed": (means.transform(train), means.transform(test)),
    }
    return {
        key: roc_auc_score(is_outlier, askance.Detector(random_state=seed).fit(a).anomaly_score(b))
        for key, (a, b) in tables.items()
    }


def explain(name: str, seed: int) -> Figures:
    """One cell of each held-out normal row moves by six deviations: how often it ranks first."""
    train, test, is_outlier = anomaly_split(name, seed)
    rng = np.random.default_rng(seed)
    rows = test[is_outlier == 0][:1000]
    moved = rng.choice(np.flatnonzero(np.ptp(train, axis=0) > 0), len(rows))
    rows[np.arange(len(rows)), moved] += (
        6 * train.std(axis=0)[moved] * rng.choice([-1, 1], len(rows))
    )
    blamed = (
        askance.Detector(random_state=seed).fit(train).explain(rows).contribution.argmax(axis=1)
    )
    return {"first": np.mean(blamed == moved)}


def main() -> None:
    tasks: list[Callable[[str, int], Figures]] = [detector, unlabelled, gpvae, gaps, explain]
    by_name = {task.__name__: task for task in tasks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=by_name)
    parser.add_argument("--sets", nargs="+", default=names("anomaly"))
    parser.add_argument("--seeds", nargs="+", type=int, default=list(range(5)))
    options = parser.parse_args()

    means = {}
    for name in options.sets:
        runs = [by_name[options.task](name, seed) for seed in options.seeds]
        if not means:
            print("dataset", *runs[0], sep=",")
        means[name] = np.mean([list(run.values()) for run in runs], axis=0)
        print(name, *(f"{figure:.4f}" for figure in means[name]), sep=",", flush=True)
    paper = [name for name in means if name in PAPER_ANOMALY_SETS]
    for title, chosen in (("mean", list(means)), ("mean of the paper's sets", paper)):
        if chosen:
            figures = np.mean([means[name] for name in chosen], axis=0)
            print(title, *(f"{figure:.4f}" for figure in figures), sep=",")


if __name__ == "__main__":
    main()
