"""Whether a batch has shifted, in which columns, and by how much."""

import numbers
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._estimator import Names, columns_of, warn_of_left_out
from ._running import Seed, options_json, threads_of
from ._tables import TableLike, to_groups, to_table


class _ColumnTest(NamedTuple):
    name: str
    statistic: float
    """How far the column moved, in standard errors."""
    p_value: float
    """Allows for the number of columns that were tested."""


class ColumnDrift(_ColumnTest):
    """How one column moved. It unpacks as (name, statistic, p_value)."""

    effect: float
    """At least this share of the batch would have to change to match the reference."""
    shifted: bool
    """Whether `p_value` is at most `alpha`, and `effect` at least the tolerance."""
    missing: tuple[float, float]
    """The share of missing cells in the reference, and in the batch."""
    median: tuple[float, float]
    """Of a number, in the reference and in the batch; otherwise NaN."""
    new_levels: float
    """The share of the batch whose level the reference does not have."""


class _DriftTest(NamedTuple):
    p_value: float
    """The chance of so large a shift between two random parts of one table."""
    shifted: bool
    """Whether a column or `relations` has shifted, or a column is absent."""
    columns: list[ColumnDrift]
    """The most shifted first."""


class Drift(_DriftTest):
    """The result of `askance.drift`. It unpacks as (p_value, shifted, columns)."""

    relations: ColumnDrift
    """The test of the rows' anomaly scores, which sees a change in how columns go together."""
    absent: list[str]
    """The columns that only the reference has."""
    added: list[str]
    """The columns that only the batch has."""


def drift(
    reference: TableLike,
    batch: TableLike,
    alpha: float = 0.01,
    *,
    tolerance: float = 0.1,
    groups: Any = None,
    ignore: Names = None,
    categorical: Names = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> Drift:
    """Tests whether `batch` comes from the same source as `reference`, and ranks the columns.

    Parameters
    ----------
    alpha : two random parts of one table are called shifted with a chance of at most this.
    tolerance : a shift whose `effect` is smaller is reported, but is no alarm.
    groups : the name of a column of both tables, or a pair of label sequences. Each group then
        counts as one draw, as copies of a row do anyway. A named column is not compared.
    ignore, categorical, random_state, n_jobs : as for `Detector`.

    Examples
    --------
    >>> found = drift(last_month, this_month)
    >>> [(column.name, column.effect) for column in found.columns if column.shifted]
    """
    if not isinstance(alpha, numbers.Real) or not 0.001 <= alpha < 1:
        raise ValueError(f"alpha must be at least 0.001 and below 1, not {alpha!r}")
    if not isinstance(tolerance, numbers.Real) or not 0 <= float(tolerance) <= 1:
        raise ValueError(f"tolerance must be between 0 and 1, not {tolerance!r}")
    given = (groups, groups) if groups is None or isinstance(groups, str) else groups
    if len(given) != 2:
        raise ValueError("groups must be a column's name, or labels for each of the two tables")
    (older, name), (newer, _) = to_groups(given[0], reference), to_groups(given[1], batch)
    if name:
        ignore = [name, *([] if ignore is None else np.array(ignore, object).ravel())]
    table = to_table(reference)
    options = options_json(
        {"ignore": ignore, "categorical": categorical, "random_state": random_state}, table
    )
    run = _core.Run(threads_of(n_jobs), None)
    found = _core.drift(run, table, older, to_table(batch), newer, options)
    warn_of_left_out(columns_of(found.reference))
    *columns, relations = (_judged(c, alpha, tolerance) for c in (*found.columns, found.relations))
    shifted = bool(found.absent) or any(c.shifted for c in (*columns, relations))
    result = Drift(found.p_value, shifted, columns)
    result.relations, result.absent, result.added = relations, found.absent, found.added
    return result


def _judged(found: _core.ColumnDrift, alpha: float, tolerance: float) -> ColumnDrift:
    column = ColumnDrift(found.name, found.statistic, found.p_value)
    column.effect, column.new_levels = found.effect, found.new_levels
    column.missing, column.median = found.missing, found.median
    column.shifted = found.p_value <= alpha and found.effect >= tolerance
    return column
