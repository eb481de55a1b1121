"""What makes an estimator scikit-learn's own.

The command line uses the plain estimators, because importing scikit-learn would be most of a
small job's time.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from . import classifier, detector, regressor
from ._estimator import Estimator
from ._labels import Labels
from ._tables import TableLike, to_target, to_weights
from .distribution import Predictor


class ScikitEstimator(Estimator, BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


class ScikitPredictor(Predictor, RegressorMixin, ScikitEstimator):
    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The coefficient of determination (R²) of the means, over the rows that have a target."""
        known, targets, weights = _scored_rows(X, y, sample_weight)
        return float(r2_score(targets[known], self.predict(X)[known], sample_weight=weights))


def crps_scorer(
    estimator: Any, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """Minus the mean CRPS over the rows that have a target, so that greater is better.

    It is a scikit-learn scorer for a `Regressor`, a `DeepGP`, or a `Pipeline` that ends in one.

    Examples
    --------
    >>> cross_val_score(pipeline, X, y, scoring=askance.crps_scorer)
    """
    known, targets, weights = _scored_rows(X, y, sample_weight)
    model = getattr(estimator, "best_estimator_", estimator)
    scores = model.predict(X, return_distribution=True).crps(targets)
    return -float(np.average(scores[known], weights=weights))


def _scored_rows(X: TableLike, y: Any, sample_weight: Any) -> tuple[Any, Any, Any]:
    """Which rows have a target, all the targets, and the weights of those rows or None."""
    targets = to_target(np.asarray(y)[:, 0] if np.shape(y)[1:] == (1,) else y)
    known, weights = ~np.isnan(targets), to_weights(sample_weight, X)
    if not known.any():
        raise ValueError("no row has a target to score")
    if sample_weight is not None and len(weights) != len(targets):
        raise ValueError(f"sample_weight has {len(weights)} weights for {len(targets)} rows")
    return known, targets, None if sample_weight is None else weights[known]


class Detector(detector.Detector, OutlierMixin, ScikitEstimator):
    __doc__ = detector.Detector.__doc__
    __module__ = "askance"


class Classifier(classifier.Classifier, ClassifierMixin, ScikitEstimator):
    __doc__ = classifier.Classifier.__doc__
    __module__ = "askance"

    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of right predictions, over the rows that have a label."""
        predicted = self._ask("predict", X)
        known, labels, weights = _scored_rows(
            X, Labels(y).positions_in(self.classes_), sample_weight
        )
        return float(accuracy_score(labels[known], predicted[known], sample_weight=weights))


class Regressor(regressor.Regressor, ScikitPredictor):
    __doc__ = regressor.Regressor.__doc__
    __module__ = "askance"
