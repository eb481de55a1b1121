"""Which rows are strange, and why."""

import numbers
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._estimator import Estimator, Names, warn
from ._partitions import by_partition, dask_layer, is_partitioned
from ._running import Seed
from ._sampling import Rows
from ._tables import Array, TableLike, to_groups, to_numbers, to_table
from .explanation import Explanation


class Detector(Estimator):
    """Finds strange rows, with nothing to tune.

    A sparse Gaussian-process encoder is pooled with views of single cells, of near neighbours and
    of each cell given the rest, and the result is calibrated on held-out rows.

    Parameters
    ----------
    alpha : the share of normal rows that may be flagged. It can be changed after the fit.
    contaminated : False if the training rows are normal; True for one unlabelled table, whose own
        rows are then ranked in `training_scores_`.
    effort : "fast" leaves out the views of neighbours and of each cell given the rest.
    ignore, categorical : columns to leave out, and columns to treat as categories.
    random_state : the seed. None is the same as 0.
    n_jobs : threads; None is every core. Results do not depend on it.
    verbose : whether to show a progress bar; None shows one for a long fit on a terminal.

    Examples
    --------
    >>> detector = Detector(alpha=0.01).fit(last_month)
    >>> flagged = detector.predict(this_month) == -1
    """

    _engine = _core.Detector

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        contaminated: bool = False,
        effort: Literal["fast", "default"] = "default",
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.alpha = alpha
        self.contaminated = contaminated
        self.effort = effort
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: object = None, groups: Any = None, labels: Any = None) -> Self:
        """Learns what is normal.

        Parameters
        ----------
        X : the training rows.
        y : not used.
        groups : a label for each row, such as its patient, or the name of the column that holds
            them. The false-alarm rate then holds for rows of new groups.
        labels : a review's verdict on each row: 1 for an anomaly, 0 for an ordinary row, and
            missing for the rest. The ranking moves toward the first kind and away from the second.
            It may be the name of a column, which is then no feature.

        Returns
        -------
        The fitted detector.
        """
        drawn, rows = None, X
        if is_partitioned(X):
            drawn = dask_layer().draw(self, X, groups=groups, labels=labels)
            rows, groups, labels = drawn.sample, drawn.per_row["groups"], drawn.per_row["labels"]
        model, scores = self._call_fit(
            to_table(rows),
            np.empty(0) if labels is None else to_numbers(labels, "labels", rows),
            np.empty(0),
            to_groups(groups, rows)[0],
            ignore=self._ignoring(labels),
        )
        self.__dict__.pop("training_scores_", None)
        self._finish_fit(model)
        if self.contaminated:
            self.training_scores_: Array = drawn.own_scores(self, X, scores) if drawn else scores
        return self

    @by_partition
    def anomaly_score(self, X: TableLike) -> Array:
        """A score for each row. Higher is stranger."""
        scores: Array = self._ask("anomaly_score", X)
        return scores

    def p_value(self, X: TableLike) -> Array:
        """For each row, the chance that a normal row is at least as strange."""
        return self.p_value_of(self.anomaly_score(X))

    @by_partition
    def p_value_of(self, scores: ArrayLike) -> Array:
        """The p-values of scores that you already have, such as `training_scores_`."""
        p_values: Array = self._fitted.p_values(np.array(scores, dtype=np.float64).ravel())
        return p_values.reshape(np.shape(scores))

    @by_partition
    def explain(self, X: TableLike) -> Explanation:
        """Each column's share of each row's strangeness, and what the other cells predict for it.

        Shares add up to 1 for ordinary rows too, so read them beside the p-values.
        """
        contribution, typical, low, high, predictors = self._ask("explain", X)
        names = [self.columns_[c].name if c >= 0 else None for c in predictors]
        return Explanation(contribution, typical, self.columns_, low, high, names)

    @by_partition
    def embed(self, X: TableLike) -> Array:
        """(rows, 2): the rows on the two main axes of the normal ones. It shows clusters."""
        positions: Array = self._ask("embed", X)
        return positions

    def score_samples(self, X: TableLike) -> Array:
        """Minus `anomaly_score`, as scikit-learn has it."""
        return -self.anomaly_score(X)

    def decision_function(self, X: TableLike) -> Array:
        """Negative for the rows that are flagged at `alpha`."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: TableLike) -> NDArray[np.int64]:
        """-1 for the rows that are flagged at `alpha`, and 1 for the others."""
        return self._labels(self.anomaly_score(X))

    def fit_predict(
        self, X: TableLike, y: object = None, groups: Any = None, labels: Any = None
    ) -> NDArray[np.int64]:
        """`fit`, and then `predict` for the same rows, none of which vouches for itself."""
        self.fit(X, groups=groups, labels=labels)
        return self._labels(self.training_scores_) if self.contaminated else self.predict(X)

    @property
    def threshold_(self) -> float:
        """The anomaly score above which a row is flagged at `alpha`."""
        threshold: float = self._saved().threshold
        if self.alpha < self.smallest_p_value_:
            warn(
                f"no row can be flagged at alpha={self.alpha:g}: the smallest p-value that "
                f"{self.n_training_rows_} training rows allow is {self.smallest_p_value_:.3g}"
            )
        return threshold

    @property
    def offset_(self) -> float:
        """Minus `threshold_`, as scikit-learn has it."""
        return -self.threshold_

    @property
    def smallest_p_value_(self) -> float:
        """The smallest p-value that the number of training rows allows."""
        return float(self._fitted.smallest_p_value)

    def _saved(self) -> Any:
        if not isinstance(self.alpha, numbers.Real):
            raise ValueError(f"alpha must be a number, not {self.alpha!r}")
        return self._fitted.with_alpha(float(self.alpha))

    def _labels(self, scores: Array) -> NDArray[np.int64]:
        return 1 - 2 * (scores > self.threshold_).astype(np.int64)

    def _own_scores(self, X: TableLike, positions: Rows, sampled: Rows, scores: Array) -> Array:
        """For the rows at `positions` of a table whose rows `sampled` got `scores` in the fit."""
        places = np.searchsorted(sampled, positions).clip(max=len(sampled) - 1)
        known = sampled[places] == positions
        own: Array = scores[places]
        return own if known.all() else np.where(known, own, self._ask("anomaly_score", X))
