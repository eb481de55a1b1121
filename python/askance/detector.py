"""Which rows are strange, and why."""

import datetime
import numbers
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._estimator import Column, Estimator, Names, warn
from ._partitions import by_partition, dask_layer, is_partitioned
from ._running import Seed
from ._sampling import Rows
from ._tables import Array, TableLike, to_table


@dataclass(frozen=True)
class Explanation:
    """Why rows are strange. Both arrays are (rows, columns), in the order of `columns`."""

    contribution: Array
    """Each column's share of a row's strangeness. A row adds up to 1, or to 0 if nothing is."""
    typical_numbers: Array
    """`typical` as numbers: a level's position, a time's seconds since 1970, NaN if unused."""
    columns: list[Column]

    @property
    def typical(self) -> NDArray[Any]:
        """What each cell would be in a normal row like this one, in the column's own units.

        The array holds floats if every column is a number, and objects otherwise.
        """
        if all(column.kind == "number" for column in self.columns):
            return self.typical_numbers
        typical = np.empty(self.typical_numbers.shape, dtype=object)
        for position, column in enumerate(self.columns):
            typical[:, position] = _in_own_terms(column, self.typical_numbers[:, position])
        return typical


def _in_own_terms(column: Column, values: Array) -> NDArray[Any] | None:
    if column.left_out:
        return None
    if column.kind == "category":
        return np.array(column.levels, dtype=object).take(values.astype(int))
    if column.kind == "time":
        return values.round().astype("datetime64[s]").astype(datetime.datetime)
    return values >= 0.5 if column.kind == "boolean" else values


class Detector(Estimator):
    """Finds strange rows with a sparse Gaussian-process encoder. There is nothing to tune.

    Parameters
    ----------
    alpha : the share of normal rows that may be flagged. It can be changed after the fit.
    contaminated : False if the training rows are normal; True for one unlabelled table, whose own
        rows are then ranked in `training_scores_`.
    ignore, categorical : columns to leave out, and columns to treat as categories.
    random_state : the seed. None is the same as 0.
    n_jobs : threads; None is every core. Results do not depend on it.
    verbose : whether to show a progress bar; None shows one for a long fit on a terminal.
    """

    _engine = _core.Detector

    def __init__(
        self,
        alpha: float = 0.01,
        *,
        contaminated: bool = False,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.alpha = alpha
        self.contaminated = contaminated
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Learns what is normal. `y` is not used."""
        drawn = dask_layer().draw(self, X) if is_partitioned(X) else None
        model, scores = self._call_fit(to_table(drawn.sample if drawn else X))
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
        """Each column's contribution to each row's strangeness, and its typical value."""
        contribution, typical = self._ask("explain", X)
        return Explanation(contribution, typical, self.columns_)

    @by_partition
    def embed(self, X: TableLike) -> Array:
        """(rows, 2): a map of the rows, on the two main axes of the encoder's inducing points."""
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

    def fit_predict(self, X: TableLike, y: object = None) -> NDArray[np.int64]:
        """Fits, and labels the same rows."""
        self.fit(X)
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
        return own if known.all() else np.where(known, own, self._ask("own_score", X))

    def _explain_own(self, X: TableLike) -> Explanation:
        contribution, typical = self._ask("explain_own", X)
        return Explanation(contribution, typical, self.columns_)
