"""Predictive distributions, and what the estimators that give them share."""

import json
from typing import Any, Literal, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._estimator import Estimator
from ._partitions import dask_layer, in_memory, is_partitioned
from ._running import Seed, count_of, seed_of, threads_of
from ._tables import Array, TableLike, to_table, to_target
from ._warnings import warn_of_missing_targets, warn_of_unreadable_cells

# A distribution of so many rows keeps its predictions. A long one makes them anew for each query.
ROWS_AT_ONCE = 10_000
_PRINTED_ROWS = 10


class Distribution:
    """The predictive distribution of each row, in the target's own units.

    A row's results do not depend on the other rows. Each `y` is one number, or one for each row,
    and a missing one gives NaN. A distribution can be sliced like an array, printed and pickled.

    Examples
    --------
    >>> prices = regressor.predict_distribution(new)
    >>> dear = prices[prices.mean() > 400_000]
    >>> dear.interval(0.9)
    """

    def __init__(self, rows: _core.Distribution, n_jobs: int | None) -> None:
        self._rows, self._n_jobs = rows, n_jobs

    def __len__(self) -> int:
        return self._rows.rows

    def __getitem__(self, rows: int | slice | ArrayLike) -> "Distribution":
        """The distribution of some rows: one position, a slice, positions or a mask."""
        picked = np.atleast_1d(np.arange(len(self))[cast(Any, rows)])
        if picked.ndim != 1:
            raise IndexError("a distribution has one axis, which is its rows")
        return Distribution(self._rows.select(np.ascontiguousarray(picked)), self._n_jobs)

    def __repr__(self) -> str:
        first = self[:_PRINTED_ROWS]
        figures = np.column_stack([first.mean(), first.std(), first.quantile([0.05, 0.5, 0.95])])
        lines = [f"Distribution of {len(self):,} row{'' if len(self) == 1 else 's'}"]
        lines.append("row" + "".join(f"{name:>13}" for name in ("mean", "std", "5%", "50%", "95%")))
        for row, values in enumerate(figures):
            lines.append(f"{row:>3}" + "".join(f"{value:>13.6g}" for value in values))
        return "\n".join(lines + ["..."] * (len(self) > len(first)))

    @property
    def _run(self) -> _core.Run:
        return _core.Run(threads_of(self._n_jobs), None)

    def mean(self) -> Array:
        """The expected value of each row, (rows,). It is the one to add up over rows."""
        return self._rows.mean(self._run)

    def median(self) -> Array:
        """The value that each row is as likely to lie above as below, (rows,)."""
        return self.quantile(0.5)

    def std(self) -> Array:
        """The standard deviation of each row, (rows,)."""
        return self._rows.deviation(self._run)

    def model_std(self) -> Array:
        """The model's own uncertainty, which more training rows would remove, (rows,)."""
        return self._rows.model_deviation(self._run)

    def noise_std(self) -> Array:
        """The rest, (rows,). Its square and that of `model_std` add up to that of `std`."""
        return self._rows.noise_deviation(self._run)

    def logpdf(self, y: ArrayLike) -> Array:
        """The logarithm of `pdf`, (rows,). It stays finite far into the tails."""
        return self._rows.log_density(self._run, to_target(y, len(self)))

    def pdf(self, y: ArrayLike) -> Array:
        """The density at `y`, (rows,).

        At a point mass, and for a target on a lattice, it is the chance of exactly `y`. It is zero
        for a value that the target cannot take.

        Examples
        --------
        >>> no_claim = claims.pdf(0)
        """
        return np.exp(self.logpdf(y))

    def cdf(self, y: ArrayLike) -> Array:
        """The chance of at most `y`, (rows,).

        Examples
        --------
        >>> any_claim = 1 - claims.cdf(0)
        """
        return self._rows.cdf(self._run, to_target(y, len(self)))

    def crps(self, y: ArrayLike) -> Array:
        """The continuous ranked probability score of each row, (rows,). Lower is better.

        It is in the target's units, and is the absolute error of a distribution with no spread.

        Examples
        --------
        >>> prices.crps(paid).mean()
        """
        return self._rows.crps(self._run, to_target(y, len(self)))

    def quantile(self, levels: ArrayLike) -> Array:
        """The least value that each row is at most, with the chance `levels`.

        Parameters
        ----------
        levels : one number or several, strictly between 0 and 1.

        Returns
        -------
        (rows, levels), or (rows,) for one number.

        Examples
        --------
        >>> low, high = prices.quantile([0.1, 0.9]).T
        """
        values = self._rows.quantile(self._run, np.array(levels, dtype=np.float64).ravel())
        return values[:, 0] if np.ndim(levels) == 0 else values

    def interval(self, coverage: float = 0.9) -> Array:
        """An interval with equal tails for each row. A `Regressor` calibrates it on held-out rows.

        Parameters
        ----------
        coverage : the share of targets that the intervals should hold, ends included.

        Returns
        -------
        (rows, 2): the low and the high ends.

        Examples
        --------
        >>> low, high = prices.interval(0.9).T
        """
        return self._rows.interval(self._run, coverage)

    def highest_density(self, coverage: float = 0.9) -> list[Array]:
        """The shortest set that holds `coverage` of each row's distribution.

        Returns
        -------
        For each row an array (intervals, 2), with an interval for each mode.

        Examples
        --------
        >>> prices.highest_density(0.9)[0]
        """
        return self._rows.highest_density(self._run, coverage)

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Independent draws from each row's distribution.

        Parameters
        ----------
        n_samples : how many for each row.
        random_state : a seed. None is a fixed one, so two calls agree.

        Returns
        -------
        (rows, n_samples)

        Examples
        --------
        >>> totals = claims.sample(1000, random_state=0).sum(axis=0)
        """
        return self._rows.sample(self._run, count_of(n_samples), seed_of(random_state))


class Predictor(Estimator):
    """After a fit, `target_` is the name of `y`, or "" if it had none."""

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Learns the distribution of `y` given `X`. Rows whose target is missing are left out."""
        return self._fit_target(*self._training_rows(X, y))

    def predict_distribution(self, X: TableLike) -> Distribution:
        """The whole predictive distribution of each row of `X`.

        Examples
        --------
        >>> model.predict_distribution(new).interval(0.9)
        """
        if is_partitioned(X):
            return cast(Distribution, dask_layer().LazyDistribution(self, X))
        return Distribution(self._ask("predict", X), self.n_jobs)

    @overload
    def predict(self, X: TableLike, return_distribution: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: TableLike, return_distribution: Literal[True]) -> Distribution: ...
    def predict(self, X: TableLike, return_distribution: bool = False) -> Array | Distribution:
        """The mean of each row's predictive distribution, (rows,).

        Parameters
        ----------
        X : a table with the training table's columns.
        return_distribution : give the whole `Distribution`. A scikit-learn `Pipeline` passes it on.

        Examples
        --------
        >>> pipeline.predict(new, return_distribution=True).interval(0.9)
        """
        if return_distribution:
            return self.predict_distribution(X)
        if is_partitioned(X):
            return cast(Array, dask_layer().map_rows(self, ["predict"], X))
        table, run = self._table(X), self._run()
        means = np.empty(table.rows)
        # A distribution keeps a copy of its rows, so only a part has one at a time.
        for first in range(0, max(table.rows, 1), ROWS_AT_ONCE):
            part = self._fitted.predict(run, table.slice(first, ROWS_AT_ONCE))
            means[first : first + ROWS_AT_ONCE] = part.mean(run)
        warn_of_unreadable_cells(table)
        return means

    def _required(self, y: Any) -> Any:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        return y

    def _training_rows(self, X: TableLike, y: Any) -> tuple[TableLike, Any]:
        """The rows in memory, and a target with one axis."""
        X, y = in_memory(self, X, self._required(y))
        if len(getattr(y, "shape", None) or np.asarray(y).shape) == 2:
            from sklearn.utils import column_or_1d

            y = column_or_1d(y, warn=True)
        return X, y

    def _fit_target(self, X: TableLike, y: Any, *arguments: Any, **options: Any) -> Self:
        name = getattr(y, "name", "")
        target = name if isinstance(name, str) else ""
        model = self._call_fit(to_table(X), to_target(y), *arguments, target=target, **options)
        warn_of_missing_targets(model.rows_without_target)
        return self._finish_fit(model)

    def _adopt(self, model: Any) -> Self:
        self.target_: str = json.loads(model.options_json)["target"]
        return super()._adopt(model)
