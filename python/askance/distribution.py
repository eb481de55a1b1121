"""Predictive distributions, and what the estimators that give them share."""

import json
from functools import partial
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._estimator import Estimator, warn_of_missing_targets
from ._partitions import by_partition, dask_layer, is_partitioned
from ._running import Seed, count_of, seed_of
from ._tables import Array, Sampled, TableLike, to_table, to_target

# A distribution of so many rows keeps its predictions. A long one makes them anew for each query.
ROWS_AT_ONCE = 10_000


class Distribution:
    """The predictive distribution of each row, in the target's own units.

    A row's results do not depend on the other rows. Each `y` is one number, or one for each row.
    """

    def __init__(self, rows: _core.Distribution, run: _core.Run) -> None:
        self._rows, self._run = rows, run

    def __len__(self) -> int:
        return self._rows.rows

    def mean(self) -> Array:
        """(rows,)"""
        return self._rows.mean(self._run)

    def median(self) -> Array:
        """(rows,)"""
        return self.quantile(0.5)

    def std(self) -> Array:
        """(rows,): the standard deviation."""
        return self._rows.deviation(self._run)

    def model_std(self) -> Array:
        """(rows,): the model's own uncertainty, which more training rows would remove."""
        return self._rows.model_deviation(self._run)

    def noise_std(self) -> Array:
        """(rows,): the rest. Its square and that of `model_std` add up to that of `std`."""
        return self._rows.noise_deviation(self._run)

    def logpdf(self, y: ArrayLike) -> Array:
        """(rows,): the log-density."""
        return self._rows.log_density(self._run, to_target(y, len(self)))

    def pdf(self, y: ArrayLike) -> Array:
        """(rows,): the density."""
        return np.exp(self.logpdf(y))

    def cdf(self, y: ArrayLike) -> Array:
        """(rows,): the chance of at most `y`."""
        return self._rows.cdf(self._run, to_target(y, len(self)))

    def crps(self, y: ArrayLike) -> Array:
        """(rows,): the continuous ranked probability score. Lower is better."""
        return self._rows.crps(self._run, to_target(y, len(self)))

    def quantile(self, levels: ArrayLike) -> Array:
        """(rows, levels), or (rows,) for one number. Levels are strictly between 0 and 1."""
        values = self._rows.quantile(self._run, np.array(levels, dtype=np.float64).ravel())
        return values[:, 0] if np.ndim(levels) == 0 else values

    def interval(self, coverage: float = 0.9) -> Array:
        """(rows, 2), with equal tails. A `Regressor` calibrates it on held-out rows."""
        return self._rows.interval(self._run, coverage)

    def highest_density(self, coverage: float = 0.9) -> list[Array]:
        """For each row, the shortest set that holds `coverage`, as an array (intervals, 2)."""
        return self._rows.highest_density(self._run, coverage)

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """(rows, n_samples)"""
        return self._rows.sample(self._run, count_of(n_samples), seed_of(random_state))


class Predictor(Estimator):
    """After a fit, `target_` is the name of `y`, or "" if it had none."""

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Learns the distribution of `y` given `X`. Rows whose target is missing are left out."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if is_partitioned(X):
            drawn = dask_layer().draw(self, X, y)
            X, y = drawn.sample, drawn.target
        table = to_table(X)
        if len(getattr(y, "shape", None) or np.asarray(y).shape) == 2:
            from sklearn.utils import column_or_1d

            y = column_or_1d(y, warn=True)
        name = getattr(y, "name", "")
        fit = None
        if isinstance(X, Sampled) and X.train_members and self._engine is _core.Regressor:
            fit = partial(self._engine.fit_through, X.train_members)
        model = self._call_fit(
            table, to_target(y), fit=fit, target=name if isinstance(name, str) else ""
        )
        warn_of_missing_targets(model.rows_without_target)
        return self._finish_fit(model)

    def predict_distribution(self, X: TableLike) -> Distribution:
        """The whole predictive distribution of each row."""
        if is_partitioned(X):
            return cast(Distribution, dask_layer().LazyDistribution(self, X))
        return Distribution(self._ask("predict", X), self._run())

    @by_partition
    def predict(self, X: TableLike) -> Array:
        """The mean of each row's predictive distribution."""
        table, run = self._table(X), self._run()
        means = np.empty(table.rows)
        # A distribution keeps a copy of its rows, so only a part has one at a time.
        for first in range(0, max(table.rows, 1), ROWS_AT_ONCE):
            part = self._fitted.predict(run, table.slice(first, ROWS_AT_ONCE))
            means[first : first + ROWS_AT_ONCE] = part.mean(run)
        return means

    def _adopt(self, model: Any) -> Self:
        self.target_: str = json.loads(model.options_json)["target"]
        return super()._adopt(model)
