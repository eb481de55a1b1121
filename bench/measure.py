"""Askance on the real tables of tables.py, beside the peers' recorded figures.

    python measure.py normal|unlabelled odd|labelled|planted|classic
    python measure.py alarms random|later|own
    python measure.py values random|later|new
    python measure.py feedback
    python measure.py published

With -v it also prints each table's figures.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import tables
from published import figures as published_figures
from sklearn.metrics import average_precision_score, roc_auc_score

import askance

PEERS = Path(__file__).parent / "results/table_"
Figures = dict[str, float]


def each(rows) -> pd.DataFrame:
    results = pd.DataFrame(rows).set_index("table")
    if "-v" in sys.argv:
        print(results.round(4).to_string())
    return results


def ranking(task: str, suite: str, scored) -> Figures:
    ours = each(
        {"table": name, "roc": roc_auc_score(truth, s), "ap": average_precision_score(truth, s)}
        for name, truth, s in scored
    )
    peers = (
        pd.read_csv(f"{PEERS}detectors.csv")
        .query("task == @task and suite == @suite")
        .groupby("method")
        .roc.mean()
    )
    return {"auroc": ours.roc.mean(), "ap": ours.ap.mean(), f"peer_{peers.idxmax()}": peers.max()}


def normal(suite: str) -> Figures:
    cases = tables.after_normal_rows(suite)
    return ranking(
        "normal",
        suite,
        (
            (n, truth, askance.Detector().fit(old).anomaly_score(new))
            for n, old, new, truth in cases
        ),
    )


def unlabelled(suite: str) -> Figures:
    cases = tables.unlabelled(suite)
    return ranking(
        "unlabelled",
        suite,
        (
            (n, truth, askance.Detector(contaminated=True).fit(rows).training_scores_)
            for n, rows, truth in cases
        ),
    )


def feedback() -> Figures:
    """A review marks the 50 strangest rows and 50 random ones; the others are then ranked again."""

    def result(name, rows, truth):
        before = askance.Detector(contaminated=True).fit(rows).training_scores_
        seen = np.zeros(len(rows), bool)
        seen[np.argsort(-before)[:50]] = seen[:50] = True
        after = (
            askance.Detector(contaminated=True)
            .fit(rows, labels=np.where(seen, truth, np.nan))
            .training_scores_
        )
        if truth[~seen].any():
            yield {
                "table": name,
                "before": roc_auc_score(truth[~seen], before[~seen]),
                "after": roc_auc_score(truth[~seen], after[~seen]),
            }

    ours = each(
        row
        for suite in ("labelled", "classic")
        for case in tables.unlabelled(suite)
        for row in result(*case)
    )
    return {
        "before": ours.before.mean(),
        "gain": (ours.after - ours.before).mean(),
        "worst": (ours.after - ours.before).min(),
    }


def alarms(how: str) -> Figures:
    """The share of ordinary rows that is flagged at alpha 0.01."""

    def share(name):
        if how == "own":
            return np.mean(
                askance.Detector(contaminated=True).fit_predict(tables.split(name, "random")[0])
                == -1
            )
        old, new = tables.split(name, how)
        return np.mean(askance.Detector().fit(old).predict(new) == -1)

    ours = each(
        {"table": n, "share": share(n)}
        for n in (tables.roles("time") if how == "later" else tables.names("tables/values"))
    )
    return {"mean": ours.share.mean(), "median": ours.share.median(), "most": ours.share.max()}


def values(how: str) -> Figures:
    """CRPS over each table's best peer, and the coverage of interval(0.9)."""
    best = pd.read_csv(f"{PEERS}values.csv").query("split == @how").groupby("table").crps.min()

    def result(name):
        train, test = tables.split(name, how)
        y, truth = train.iloc[:, -1].to_numpy(), test.iloc[:, -1].to_numpy()
        try:
            predicted = (
                askance.Regressor()
                .fit(train.iloc[:, :-1], y)
                .predict_distribution(test.iloc[:, :-1])
            )
        except ValueError as refusal:
            print(name, refusal)
            return {"table": name, "refused": True}
        low, high = predicted.interval(0.9).T
        return {
            "table": name,
            "refused": False,
            "ratio": tables.crps(predicted.quantile(tables.LEVELS), truth) / best[name],
            "coverage": np.mean((low <= truth) & (truth <= high)),
            "negative": y.min() >= 0 and low.min() < 0,
        }

    ours = each(map(result, best.index))
    return {
        "ratio": np.exp(np.log(ours.ratio).mean()),
        "worst": ours.ratio.max(),
        "wins": (ours.ratio < 1).mean(),
        "coverage": ours.coverage.mean(),
        "least_coverage": ours.coverage.min(),
        "negative": ours.negative.sum(),
        "refused": ours.refused.sum(),
    }


def published() -> Figures:
    return published_figures("-v" in sys.argv)


def line(figures: Figures) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in figures.items())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    task, *arguments = (word for word in sys.argv[1:] if word != "-v")
    print(line(globals()[task](*arguments)))
