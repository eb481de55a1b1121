"""The model of `askance fit`, from a file that may be larger than memory."""

from collections.abc import Callable, Mapping
from typing import Any

from .._tables import TableLike
from .._warnings import warn_of_missing_targets
from .cluster import connected
from .training import FitSettings, read_training


def fit_table(
    estimator: Callable[..., Any],
    table: TableLike,
    target: str | None,
    settings: FitSettings,
    scheduler: str | None,
    flags: Mapping[str, Any],
) -> Any:
    """`estimator` makes the model from the settings, once their columns are known by name."""
    with connected(scheduler) as workers:
        training = read_training(settings.open(table, flags), settings, target, workers)
        warn_of_missing_targets(training.rows_without_target)
        y = None if target is None else training.target
        return estimator(**training.settings).fit(training.sample, y)
