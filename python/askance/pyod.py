"""Askance's Detector as a PyOD detector. Needs the extra: `pip install askance[pyod]`."""

from typing import Any, Self

from pyod.models.base import BaseDetector
from sklearn.utils.validation import check_is_fitted

from . import _scikit
from ._estimator import Names
from ._running import Seed
from ._tables import Array, TableLike


class Detector(BaseDetector):
    """`askance.Detector` with PyOD's conventions: higher scores are stranger, and 1 is an outlier.

    Parameters
    ----------
    contamination : the share of training rows to label as outliers, or a PyThresh thresholder.
    contaminated : whether the training rows may hold outliers, as PyOD assumes. Each is then scored
        by a model that has not seen it. Pass False if all are known to be normal.
    ignore, categorical, random_state, n_jobs, verbose : as for `askance.Detector`.

    Attributes
    ----------
    decision_scores_, threshold_, labels_ : as in PyOD.
    detector_ : the fitted `askance.Detector`, for p-values and explanations.
    """

    def __init__(
        self,
        contamination: Any = 0.1,
        *,
        contaminated: bool = True,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        super().__init__(contamination=contamination)
        self.contaminated = contaminated
        self.ignore, self.categorical = ignore, categorical
        self.random_state, self.n_jobs, self.verbose = random_state, n_jobs, verbose

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Learns what is normal, and labels the training rows. `y` is not used."""
        self._set_n_classes(y)
        settings = self.get_params(deep=False)
        del settings["contamination"]
        self.detector_ = _scikit.Detector(**settings).fit(X)
        self.n_features_in_ = self.detector_.n_features_in_
        self.decision_scores_ = (
            self.detector_.training_scores_ if self.contaminated else self.decision_function(X)
        )
        self._process_decision_scores()
        return self

    def decision_function(self, X: TableLike) -> Array:
        """A score for each row. Higher is stranger."""
        check_is_fitted(self, "detector_")
        return self.detector_.anomaly_score(X)
