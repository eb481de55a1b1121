"""Reduces a Dask data frame to what a fit needs: a census of all rows, and a uniform sample."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat

from .. import _core
from .._running import census_of, seed_of
from .._sampling import Rows, fit_sample_size
from .._tables import Array, Sampled, bad_weights, to_numbers, to_table, weight_error
from .._warnings import warn_of_missing_targets
from .mapping import for_workers

# What goes with the rows travels in columns whose names no table has.
_HIDDEN = "\0"
_TARGET, _WEIGHT, _LABELS = (_HIDDEN + name for name in ("y", "sample_weight", "labels"))
_FAN_IN = 8


class _Tally(NamedTuple):
    """Of consecutive partitions."""

    census: _core.Census
    lengths: list[int]  # rows that a fit can use
    rows: int
    memory: int
    reviewed: list[int]  # rows that have one of `labels`


@dataclass(frozen=True)
class Drawn:
    sample: Sampled
    target: Any
    per_row: dict[str, Any]

    def own_scores(self, detector: Any, rows: Any, scores: Array) -> Any:
        """Lazy scores of the whole frame, given those that the fit gave the sample.

        Dask may fuse, split or select partitions, so their numbers say nothing about their rows. A
        row is found by its cells instead and, among its copies, by its index.
        """
        known = [
            pd.Series(scores, _hashes(self.sample.rows, index)).groupby(level=0).first()
            for index in (True, False)
        ]
        shared = dask.delayed(_Known(for_workers(detector), *known), traverse=False)
        return rows.map_partitions(_own_scores, shared, meta=("anomaly_score", float))


@dataclass(frozen=True)
class _Known:
    detector: Any
    by_index_and_cells: pd.Series
    by_cells: pd.Series


def draw(model: Any, rows: Any, target: Any = None, **per_row: Any) -> Drawn:
    """Two passes: one counts, and one picks. So the result does not depend on the partitions.

    Each of `per_row`, such as `sample_weight`, is None, a Dask series or the name of a column.
    """
    if rows.ndim != 2:
        raise ValueError("X must be a Dask data frame, not a series")
    beside = {
        _HIDDEN + parameter: _series(rows, given, parameter)
        for parameter, given in {"y": target, **per_row}.items()
        if given is not None
    }
    parts = (rows.assign(**beside) if beside else rows).to_delayed()
    columns = {name: getattr(model, name) for name in ("ignore", "categorical")}
    parameters = dask.delayed(columns | {"random_state": 0, "n_jobs": 1}, traverse=False)
    tallies = [dask.delayed(_tally)(part, parameters) for part in parts]
    while len(tallies) > 1:
        groups = range(0, len(tallies), _FAN_IN)
        tallies = [dask.delayed(_merged)(*tallies[i : i + _FAN_IN]) for i in groups]
    census, lengths, total, memory, reviewed = tallies[0].compute()
    warn_of_missing_targets(total - census.rows)

    size = fit_sample_size(max(8 * len(rows.columns), memory / max(total, 1), 1))
    random = np.random.default_rng(seed_of(model.random_state))
    positions = np.sort(random.choice(census.rows, min(size, census.rows), replace=False))
    starts = np.cumsum([0, *lengths[:-1]])
    shares = np.split(positions, np.searchsorted(positions, starts[1:]))
    # A review covers few rows, and a uniform sample would miss most of them.
    extra = reviewed if sum(reviewed) <= size else [0] * len(parts)
    picked = dask.compute(
        *(
            dask.delayed(_pick)(part, share - start, length, more > 0)
            for part, share, start, length, more in zip(
                parts, shares, starts, lengths, extra, strict=True
            )
            if len(share) or more
        )
    )
    if not picked:
        raise ValueError("the Dask data frame has no rows to fit a model on")
    sample = concat(list(picked))
    taken = {name[1:]: sample.pop(name).rename(given.name) for name, given in beside.items()}
    whole = census if census.rows > len(sample) else None
    sampled = {k: given if isinstance(given, str) else taken.get(k) for k, given in per_row.items()}
    return Drawn(Sampled(sample, whole, train_members), taken.get("y"), sampled)


def _series(rows: Any, given: Any, parameter: str) -> Any:
    if isinstance(given, str) and parameter != "y":
        if given not in rows.columns:
            raise ValueError(f"the table has no column {given!r}, which {parameter} names")
        return rows[given]
    if not isinstance(given, dd.Series):
        raise ValueError(f"beside a Dask data frame, {parameter} must be a Dask series")
    if given.divisions != rows.divisions and (
        parameter != "y" or not (given.known_divisions and rows.known_divisions)
    ):
        raise ValueError(
            f"{parameter} is not partitioned as X is, so their rows cannot be aligned. Take both "
            "from one frame"
        )
    return given


def train_members(job: bytes, count: int) -> list[bytes]:
    """Each member of a Regressor's mixture is a task of its own."""
    shared = dask.delayed(job, traverse=False)
    return list(dask.compute(*(dask.delayed(_train_member)(shared, i) for i in range(count))))


def _train_member(job: bytes, index: int) -> bytes:
    return _core.Regressor.train_member(_core.Run(1, None), job, index)


def _usable(part: pd.DataFrame) -> pd.DataFrame:
    return part[part[_TARGET].notna()] if _TARGET in part else part


def _tally(part: pd.DataFrame, parameters: dict[str, Any]) -> _Tally:
    usable = _usable(part)
    if _WEIGHT in usable and len(usable):
        weights = to_numbers(usable[_WEIGHT], "sample_weight")
        if len(bad := bad_weights(weights)):
            place = f"the row with the index {usable.index[bad[0]]}"
            raise weight_error("sample_weight", place, weights[bad[0]])
    reviewed = int(usable[_LABELS].count()) if _LABELS in usable else 0
    own = usable.drop(columns=[name for name in usable if str(name).startswith(_HIDDEN)])
    census = census_of(to_table(own), parameters) if len(own) else _core.Census()
    memory = part.memory_usage(index=False, deep=True).sum()
    return _Tally(census, [len(own)], len(part), memory, [reviewed])


def _merged(*tallies: _Tally) -> _Tally:
    census = _core.Census()
    for tally in tallies:
        census.merge(tally.census)
    return _Tally(
        census,
        [length for tally in tallies for length in tally.lengths],
        sum(tally.rows for tally in tallies),
        sum(tally.memory for tally in tallies),
        [count for tally in tallies for count in tally.reviewed],
    )


def _pick(part: pd.DataFrame, rows: Rows, length: int, with_reviewed: bool) -> pd.DataFrame:
    usable = _usable(part)
    if len(usable) != length:
        raise ValueError("the Dask data frame changed while it was being read; persist it first")
    if with_reviewed:
        rows = np.union1d(rows, np.flatnonzero(usable[_LABELS].notna()))
    return usable.iloc[rows]


def _hashes(rows: pd.DataFrame, index: bool) -> Any:
    return pd.util.hash_pandas_object(rows, index=index, categorize=False).to_numpy()


def _own_scores(part: pd.DataFrame, known: _Known) -> pd.Series:
    scores = known.by_index_and_cells.reindex(_hashes(part, True)).to_numpy(copy=True)
    if (unknown := np.isnan(scores)).any():
        scores[unknown] = known.by_cells.reindex(_hashes(part[unknown], False))
    if (unknown := np.isnan(scores)).any():
        scores[unknown] = known.detector._ask("anomaly_score", part[unknown])
    return pd.Series(scores, part.index, name="anomaly_score")
