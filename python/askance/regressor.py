"""What a value could be, with nothing to tune."""

from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._estimator import Names
from ._partitions import by_partition
from ._running import Seed
from ._tables import Array, TableLike, to_target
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


class Regressor(Predictor):
    """Predicts whole distributions with a validation-weighted mixture of Gaussian-process models.

    Parameters
    ----------
    effort : "fast", "default" or "thorough"; trades time for accuracy.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.

    Attributes
    ----------
    members_ : the kinds of model in the mixture, with their weights.
    feature_importances_ : each column's share of how far predictions move when it is shuffled.
    """

    _engine = _core.Regressor

    def __init__(
        self,
        effort: Literal["fast", "default", "thorough"] = "default",
        *,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.effort = effort
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @by_partition
    def unfamiliarity(self, X: TableLike) -> Scored:
        """How unlike the training rows each input is. A small p-value warns of a guess."""
        return Scored(*self._ask("unfamiliarity", X))

    @by_partition
    def surprise(self, X: TableLike, y: ArrayLike) -> Scored:
        """How unlikely each target is, given the rest of its row. A missing target gives NaN."""
        return Scored(*self._ask("surprise", X, to_target(y)))

    @property
    def smallest_p_value_(self) -> float:
        """The smallest p-value of `surprise` that the number of held-out rows allows."""
        return float(self._fitted.smallest_p_value)

    def _adopt(self, model: Any) -> Self:
        self.members_ = [Member(m.name, m.weight, m.validation_crps) for m in model.members]
        self.feature_importances_: Array = np.array(model.importances)
        return super()._adopt(model)
