"""The figures of `askance evaluate`, under their JSON keys and in words."""

from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._inputs import Input
from .._labels import Labels
from .._tables import Array
from .._warnings import warn
from ..classifier import Classifier
from ..distribution import ROWS_AT_ONCE, Predictor
from ..files.display import counted, rounded

Metrics: TypeAlias = dict[str, float]
"""NaN where the rows cannot give a figure, such as an AUROC without anomalies."""

_NAMES = {
    "auroc": "AUROC",
    "brier": "Brier score",
    "crps": "CRPS",
    "rmse": "RMSE",
    "mae": "MAE",
    "log_likelihood": "Log-likelihood",
    "false_alarm_rate": "False-alarm rate",
}
_SHARES = ("accuracy", "recall", "false_alarm_rate", "interval", "coverage")


def regression_metrics(
    model: Predictor, rows: Input, target: pl.Series, weights: Array | None, coverage: float
) -> Metrics:
    y, each = target.to_numpy(), []
    for index, part in enumerate(rows.slices(ROWS_AT_ONCE)):
        distribution = model.predict_distribution(part)
        true = y[index * ROWS_AT_ONCE :][: len(part)]
        low, high = distribution.interval(coverage).T
        figures = (
            distribution.crps(true),
            (distribution.mean() - true) ** 2,
            np.abs(distribution.median() - true),
            distribution.logpdf(true),
            (low <= true) & (true <= high),
            high - low,
        )
        each.append(np.array(figures))
    crps, squared, absolute, log_likelihood, covered, width = _means(np.hstack(each), weights)
    return {
        "rows": len(y),
        "crps": crps,
        "rmse": squared**0.5,
        "mae": absolute,
        "log_likelihood": log_likelihood,
        "interval": coverage,
        "coverage": covered,
        "interval_width": width,
    }


def class_metrics(
    model: Classifier, rows: Input, target: pl.Series, weights: Array | None, coverage: float
) -> Metrics:
    """A label that the model does not know counts as a miss."""
    from sklearn.metrics import roc_auc_score  # slow to import

    chances, sets = model.predict_proba(rows), model.predict_set(rows, coverage)
    true = Labels(target).positions_in(model.classes_)[:, None] == np.arange(len(model.classes_))
    if unknown := int((~true.any(axis=1)).sum()):
        warn(f"{counted(unknown, 'row')} of a class that the model does not know count as misses.")
    figures = (
        np.take_along_axis(true, chances.argmax(axis=1)[:, None], axis=1)[:, 0],
        model.surprise(rows, target).score,
        ((chances - true) ** 2).sum(axis=1) + ~true.any(axis=1),
        (sets & true).any(axis=1),
        sets.sum(axis=1),
    )
    accuracy, log_loss, brier, covered, size = _means(np.array(figures), weights)
    present = np.flatnonzero(true.any(axis=0) & ~true.all(axis=0))
    areas = [roc_auc_score(true[:, c], chances[:, c], sample_weight=weights) for c in present]
    return {
        "rows": len(target),
        "accuracy": accuracy,
        "log_loss": log_loss,
        "brier": brier,
        "auroc": float(np.mean(areas)) if areas else np.nan,
        "interval": coverage,
        "coverage": covered,
        "set_size": size,
    }


def _means(figures: Array, weights: Array | None) -> list[float]:
    """`figures` is (figures, rows). A row without weight may have an infinite one."""
    used = slice(None) if weights is None else weights > 0
    means = np.average(figures[:, used], 1, None if weights is None else weights[used])
    return [float(mean) for mean in means]


def detection_metrics(
    is_anomaly: NDArray[np.bool_], scores: Array, flagged: NDArray[np.bool_] | None, alpha: float
) -> Metrics:
    from sklearn.metrics import average_precision_score, roc_auc_score  # slow to import

    anomalies, normal = int(is_anomaly.sum()), int((~is_anomaly).sum())
    both = anomalies and normal
    metrics = {
        "rows": len(scores),
        "anomalies": anomalies,
        "auroc": roc_auc_score(is_anomaly, scores) if both else np.nan,
        "average_precision": average_precision_score(is_anomaly, scores) if both else np.nan,
    }
    if flagged is None:
        return metrics
    found, false_alarms = int(flagged[is_anomaly].sum()), int(flagged[~is_anomaly].sum())
    return metrics | {
        "alpha": alpha,
        "flagged": found + false_alarms,
        "recall": found / anomalies if anomalies else np.nan,
        "false_alarms": false_alarms,
        "false_alarm_rate": false_alarms / normal if normal else np.nan,
    }


def in_words(metrics: Metrics) -> dict[str, str]:
    return {
        _NAMES.get(key, key.replace("_", " ").capitalize()): _figure(key, value)
        for key, value in metrics.items()
    }


def _figure(key: str, value: float) -> str:
    if np.isnan(value):
        return "n/a"
    if key in _SHARES:
        return f"{rounded(100 * value)}%"
    return f"{value:,}" if isinstance(value, int) else rounded(value)
