"""The figures of `askance evaluate`, gathered part by part, under their JSON keys and in words."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._inputs import Input
from .._labels import Labels
from .._tables import Array
from .._warnings import warn
from ..classifier import Classifier
from ..distribution import Predictor
from ..files.display import counted, rounded
from ..report.scored_rows import ScoredRows
from .ranking import Ranking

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


class _Means:
    """Weighted means of some figures of each row."""

    def __init__(self) -> None:
        self.rows, self.weight = 0, 0.0
        self._sums: Array | float = 0.0

    def add(self, figures: Sequence[NDArray[Any]], weights: Array) -> None:
        used = weights > 0  # a row without weight may have an infinite figure
        self._sums = self._sums + (np.array(figures)[:, used] * weights[used]).sum(axis=1)
        self.rows, self.weight = self.rows + len(weights), self.weight + float(weights.sum())

    def values(self) -> list[float]:
        return [float(total) / self.weight for total in np.ravel(self._sums)]


class RegressionMetrics:
    def __init__(self, model: Predictor, coverage: float) -> None:
        self._model, self._coverage, self.means = model, coverage, _Means()

    def add(self, rows: Input, target: pl.Series, weights: Array) -> None:
        distribution, true = self._model.predict_distribution(rows), target.to_numpy()
        low, high = distribution.interval(self._coverage).T
        figures = (
            distribution.crps(true),
            (distribution.mean() - true) ** 2,
            np.abs(distribution.median() - true),
            distribution.logpdf(true),
            (low <= true) & (true <= high),
            high - low,
        )
        self.means.add(figures, weights)

    def result(self) -> Metrics:
        crps, squared, absolute, log_likelihood, covered, width = self.means.values()
        return {
            "rows": self.means.rows,
            "crps": crps,
            "rmse": squared**0.5,
            "mae": absolute,
            "log_likelihood": log_likelihood,
            "interval": self._coverage,
            "coverage": covered,
            "interval_width": width,
        }


class ClassMetrics:
    """A label that the model does not know counts as a miss."""

    def __init__(self, model: Classifier, coverage: float) -> None:
        self._model, self._coverage, self.means = model, coverage, _Means()
        self._classes = len(model.classes_)
        self._ranking = Ranking(self._classes, self._classes)

    def add(self, rows: Input, target: pl.Series, weights: Array) -> None:
        model = self._model
        chances, sets = model.predict_proba(rows), model.predict_set(rows, self._coverage)
        labels = Labels(target).positions_in(model.classes_).astype(np.intp)
        true = labels[:, None] == np.arange(self._classes)
        figures = (
            chances.argmax(axis=1) == labels,
            model.surprise(rows, target).score,
            ((chances - true) ** 2).sum(axis=1) + ~true.any(axis=1),
            (sets & true).any(axis=1),
            sets.sum(axis=1),
        )
        self.means.add(figures, weights)
        self._ranking.add(labels, chances, weights, rows.source.positions)

    def result(self) -> Metrics:
        from sklearn.metrics import roc_auc_score  # slow to import

        seen = self._ranking.rows
        if unknown := counted(seen[self._classes], "row") if self._classes in seen else None:
            warn(f"{unknown} of a class that the model does not know count as misses.")
        accuracy, log_loss, brier, covered, size = self.means.values()
        true, chances, weights = self._ranking.kept()
        present = sorted(set(seen) - {self._classes}) if len(seen) > 1 else []
        areas = [roc_auc_score(true == c, chances[:, c], sample_weight=weights) for c in present]
        return {
            "rows": self.means.rows,
            "accuracy": accuracy,
            "log_loss": log_loss,
            "brier": brier,
            "auroc": float(np.mean(areas)) if areas else np.nan,
            "interval": self._coverage,
            "coverage": covered,
            "set_size": size,
        }


class DetectionMetrics:
    def __init__(self) -> None:
        self.ranking = Ranking(2, 1)
        self._flagged = np.zeros(2, np.intp)  # normal rows, and anomalies
        self._alpha: float | None = None

    def add(self, scored: ScoredRows, labels: Array) -> None:
        true = (labels == 1).astype(np.intp)
        self.ranking.add(true, scored.scores, np.ones(len(true)), scored.source.positions)
        if scored.p_values is not None:
            self._alpha = scored.alpha
            self._flagged += np.bincount(true[scored.flagged], minlength=2)

    def result(self) -> Metrics:
        from sklearn.metrics import average_precision_score, roc_auc_score  # slow to import

        normal, anomalies = self.ranking.rows[0], self.ranking.rows[1]
        true, scores, weights = self.ranking.kept()
        metrics: Metrics = {"rows": normal + anomalies, "anomalies": anomalies}
        for name, area in (
            ("auroc", roc_auc_score),
            ("average_precision", average_precision_score),
        ):
            both = anomalies and normal
            metrics[name] = area(true, scores[:, 0], sample_weight=weights) if both else np.nan
        if self._alpha is None:
            return metrics
        false_alarms, found = self._flagged.tolist()
        return metrics | {
            "alpha": self._alpha,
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
