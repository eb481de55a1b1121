"""The figures of `askance evaluate`, under their JSON keys and in words."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._tables import Array
from ..distribution import Distribution
from ..files.display import rounded

Metrics: TypeAlias = dict[str, float]
"""NaN where the rows cannot give a figure, such as an AUROC without anomalies."""

_NAMES = {
    "auroc": "AUROC",
    "crps": "CRPS",
    "rmse": "RMSE",
    "mae": "MAE",
    "log_likelihood": "Log-likelihood",
    "false_alarm_rate": "False-alarm rate",
}
_SHARES = ("recall", "false_alarm_rate", "interval", "coverage")


def regression_metrics(distribution: Distribution, y: Array, coverage: float) -> Metrics:
    low, high = distribution.interval(coverage).T
    return {
        "rows": len(y),
        "crps": float(distribution.crps(y).mean()),
        "rmse": float(np.sqrt(np.mean((distribution.mean() - y) ** 2))),
        "mae": float(np.abs(distribution.median() - y).mean()),
        "log_likelihood": float(distribution.logpdf(y).mean()),
        "interval": coverage,
        "coverage": float(np.mean((low <= y) & (y <= high))),
        "interval_width": float(np.mean(high - low)),
    }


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
