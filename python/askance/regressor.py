"""What a value could be, with nothing to tune."""

import math
from functools import partial
from numbers import Real
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._estimator import Names
from ._partitions import by_partition, in_memory
from ._running import Seed
from ._tables import Array, Sampled, TableLike, to_groups, to_target, to_weights
from .attribution import Attribution
from .distribution import Predictor


class Member(NamedTuple):
    """One kind of model in a Regressor's mixture."""

    name: str
    weight: float
    validation_crps: float
    """Its own CRPS on held-out rows, in standard deviations of the target."""


class Scored(NamedTuple):
    """For each row, how strange it is, and the share of held-out rows that were as strange."""

    score: Array
    p_value: Array


class Support(NamedTuple):
    """The values that a Regressor's target can take."""

    lower: float | None
    upper: float | None
    step: float | None
    """Every value is a multiple of this: 1 for counts, 0.5 for half stars."""
    point_masses: list[float]
    """Values that many targets share exactly, the commonest first."""


class Regressor(Predictor):
    """Predicts whole distributions, with a mixture of Gaussian-process models and boosted trees.

    Parameters
    ----------
    effort : "fast", "default" or "thorough"; trades time for accuracy.
    support : `(lower, upper)`, the least and the greatest value that the target can take. None in
        either place is no bound. By default the bounds are inferred, where the rows show them.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.

    Attributes
    ----------
    members_ : the kinds of model in the mixture, with their weights.
    support_ : the target's bounds, its lattice and its point masses.
    feature_importances_ : each column's share of how far predictions move when it is shuffled.

    Examples
    --------
    >>> regressor = Regressor().fit(known, prices)
    >>> low, high = regressor.predict_distribution(new).interval(0.9).T
    """

    _engine = _core.Regressor

    def __init__(
        self,
        effort: Literal["fast", "default", "thorough"] = "default",
        *,
        support: tuple[float | None, float | None] | None = None,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.effort = effort
        self.support = support
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learns the distribution of `y` given `X`.

        Parameters
        ----------
        X : a table. Dates, categories, text and missing cells can stay as they are.
        y : a number for each row. Rows whose target is missing are left out, with a warning.
        sample_weight : exposure or survey weights, which are finite and not negative. Only their
            ratios matter, and a row whose weight is zero is left out.
        groups : a label for each row, such as its patient. Rows of one group never validate each
            other, so intervals hold for new groups.

        Either of the last two may be the name of a column of `X`, which is then no feature.

        Returns
        -------
        The regressor itself.

        Examples
        --------
        >>> Regressor().fit(policies, claims / exposure, sample_weight=exposure)
        """
        ignore = self._ignoring(sample_weight, groups)
        X, y, sample_weight, groups = in_memory(
            self, X, self._required(y), sample_weight=sample_weight, groups=groups
        )
        X, y = self._training_rows(X, y)
        train = X.train_members if isinstance(X, Sampled) else None
        return self._fit_target(
            X,
            y,
            to_weights(sample_weight, X),
            to_groups(groups, X)[0],
            fit=partial(self._engine.fit, train),
            ignore=ignore,
        )

    def calibrate(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Calibrates intervals and p-values on recent or trusted rows, without training again.

        This is split-conformal calibration, so it holds for new rows that are like these, provided
        that the regressor was not fitted on them. Means, quantiles and densities do not change.

        Parameters
        ----------
        X, y, sample_weight : as for `fit`. A 90% interval needs at least 9 rows, and varies by
            about 1% with 1,000.

        Returns
        -------
        The regressor itself.

        Examples
        --------
        >>> regressor.calibrate(last_month, last_months_sales).save("sales.askance")
        """
        X, y, sample_weight = in_memory(self, X, self._required(y), sample_weight=sample_weight)
        X, y = self._training_rows(X, y)
        weights = to_weights(sample_weight, X)
        return self._adopt(self._ask("calibrate", X, to_target(y), weights, to_groups(None)[0]))

    @by_partition
    def explain(self, X: TableLike) -> Attribution:
        """Each column's part in each prediction, as sampled Shapley values.

        It costs 32 predictions for each cell, so ask about the rows that you will look at.

        Returns
        -------
        An `Attribution`. `baseline + parts.sum(axis=1)` is `predict(X)`.

        Examples
        --------
        >>> regressor.explain(new).largest(0)
        [('area', 81250.3), ('district', -20310.8), ('built', 4100.2)]
        """
        baseline, parts = self._ask("explain", X)
        return Attribution(baseline, parts, [column.name for column in self.columns_])

    @by_partition
    def unfamiliarity(self, X: TableLike) -> Scored:
        """How unlike the training rows each input is. A small p-value warns of a guess.

        A cell that cannot be read makes its row unfamiliar. Being later than the training rows
        does not.

        Returns
        -------
        `score` and its conformal `p_value`, each (rows,).

        Examples
        --------
        >>> guesses = regressor.unfamiliarity(new).p_value <= 0.01
        """
        return Scored(*self._ask("unfamiliarity", X))

    @by_partition
    def surprise(self, X: TableLike, y: ArrayLike) -> Scored:
        """How unlikely each target is, given the rest of its row.

        Returns
        -------
        `score` and its conformal `p_value`, each (rows,). A missing target gives NaN.

        Examples
        --------
        >>> odd = regressor.surprise(new, asked_prices).p_value <= 0.01
        """
        return Scored(*self._ask("surprise", X, to_target(y)))

    @property
    def smallest_p_value_(self) -> float:
        """The smallest p-value of `surprise` that the number of held-out rows allows."""
        return float(self._fitted.smallest_p_value)

    def _parameters(self) -> dict[str, Any]:
        return super()._parameters() | {"support": _bounds(self.support)}

    def _adopt(self, model: Any) -> Self:
        if isinstance(self.support, dict):  # as a model file has it
            self.support = (self.support.get("lower"), self.support.get("upper"))
        self.members_ = [Member(m.name, m.weight, m.validation_crps) for m in model.members]
        lower, upper, step, point_masses = model.support
        self.support_ = Support(lower, upper, step or None, point_masses)
        self.feature_importances_: Array = np.array(model.importances)
        return super()._adopt(model)


def _bounds(support: Any) -> dict[str, float | None] | None:
    if support is None:
        return None
    ends = list(support) if isinstance(support, tuple | list | np.ndarray) else []
    if len(ends) != 2 or not all(end is None or isinstance(end, Real) for end in ends):
        raise ValueError(f"support must be (lower, upper), with numbers or None, not {support!r}")
    lower = -math.inf if ends[0] is None else float(ends[0])
    upper = math.inf if ends[1] is None else float(ends[1])
    if not lower < upper:
        raise ValueError(f"support's lower bound must be below its upper one, not {support!r}")
    return {
        "lower": lower if math.isfinite(lower) else None,
        "upper": upper if math.isfinite(upper) else None,
    }
