"""Whether a batch has shifted, and in which columns."""

import numbers
from typing import NamedTuple

from . import _core
from ._estimator import Names, columns_of, warn_of_left_out
from ._running import Seed, options_json, threads_of
from ._tables import TableLike, to_table


class ColumnDrift(NamedTuple):
    name: str
    statistic: float
    """How far the column moved, in standard errors."""
    p_value: float
    """Allows for the number of columns that were tested."""


class Drift(NamedTuple):
    """The result of `askance.drift`."""

    p_value: float
    """The chance of so large a shift between two random parts of one table."""
    shifted: bool
    """Whether `p_value` is at most `alpha`."""
    columns: list[ColumnDrift]
    """The most shifted first."""


def drift(
    reference: TableLike,
    batch: TableLike,
    alpha: float = 0.01,
    *,
    ignore: Names = None,
    categorical: Names = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Drift:
    """Tests whether `batch` comes from the same source as `reference`, and ranks the columns.

    Two random parts of one table are called shifted with a chance of at most `alpha`.
    """
    if not isinstance(alpha, numbers.Real) or not 0.001 <= alpha < 1:
        raise ValueError(f"alpha must be at least 0.001 and below 1, not {alpha!r}")
    table = to_table(reference)
    options = options_json(
        {"ignore": ignore, "categorical": categorical, "random_state": random_state}, table
    )
    run = _core.Run(threads_of(n_jobs), None)
    found = _core.drift(run, table, to_table(batch), options)
    warn_of_left_out(columns_of(found.reference))
    columns = [ColumnDrift(c.name, c.statistic, c.p_value) for c in found.columns]
    return Drift(found.p_value, found.p_value <= alpha, columns)
