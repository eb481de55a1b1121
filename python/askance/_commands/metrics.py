"""The figures of `askance evaluate`, under their JSON keys and in words."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._inputs import Input
from .._tables import Array
from ..distribution import ROWS_AT_ONCE, Predictor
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


def regression_metrics(model: Predictor, rows: Input, y: Array, coverage: float) -> Metrics:
    sums = np.zeros(6)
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
        sums += np.sum(figures, axis=1)
    crps, squared, absolute, log_likelihood, covered, width = (sums / len(y)).tolist()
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
