"""What makes an estimator scikit-learn's own.

The command line uses the plain `Detector` and `Regressor`, because importing scikit-learn would be
most of a small job's time.
"""

from typing import Any

from sklearn.base import BaseEstimator, OutlierMixin, RegressorMixin

from . import detector, regressor
from ._estimator import Estimator
from .distribution import Predictor


class ScikitEstimator(Estimator, BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


class ScikitPredictor(Predictor, RegressorMixin, ScikitEstimator):
    pass


class Detector(detector.Detector, OutlierMixin, ScikitEstimator):
    __doc__ = detector.Detector.__doc__
    __module__ = "askance"


class Regressor(regressor.Regressor, ScikitPredictor):
    __doc__ = regressor.Regressor.__doc__
    __module__ = "askance"
