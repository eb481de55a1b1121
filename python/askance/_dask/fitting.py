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
from .._tables import Array, Sampled, to_table, to_target
from .._warnings import warn_of_missing_targets
from .mapping import for_workers

_TARGET = "\0target"
_FAN_IN = 8


class _Tally(NamedTuple):
    """Of consecutive partitions."""

    census: _core.Census
    lengths: list[int]  # rows that a fit can use
    rows: int
    memory: int


@dataclass(frozen=True)
class Drawn:
    sample: Sampled
    target: Any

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


def draw(model: Any, rows: Any, target: Any = None) -> Drawn:
    """Two passes: one counts, and one picks. So the result does not depend on the partitions."""
    if rows.ndim != 2:
        raise ValueError("X must be a Dask data frame, not a series")
    if target is not None and not isinstance(target, dd.Series):
        raise ValueError("beside a Dask data frame, y must be a Dask series")
    parts = (rows if target is None else rows.assign(**{_TARGET: target})).to_delayed()
    columns = {name: getattr(model, name) for name in ("ignore", "categorical")}
    parameters = dask.delayed(columns | {"random_state": 0, "n_jobs": 1}, traverse=False)
    tallies = [dask.delayed(_tally)(part, parameters) for part in parts]
    while len(tallies) > 1:
        groups = range(0, len(tallies), _FAN_IN)
        tallies = [dask.delayed(_merged)(*tallies[i : i + _FAN_IN]) for i in groups]
    census, lengths, total, memory = tallies[0].compute()
    warn_of_missing_targets(total - census.rows)

    size = fit_sample_size(max(8 * len(rows.columns), memory / max(total, 1), 1))
    random = np.random.default_rng(seed_of(model.random_state))
    positions = np.sort(random.choice(census.rows, min(size, census.rows), replace=False))
    starts = np.cumsum([0, *lengths[:-1]])
    shares = np.split(positions, np.searchsorted(positions, starts[1:]))
    picked = dask.compute(
        *(
            dask.delayed(_pick)(part, share - start, length)
            for part, share, start, length in zip(parts, shares, starts, lengths, strict=True)
            if len(share)
        )
    )
    if not picked:
        raise ValueError("the Dask data frame has no rows to fit a model on")
    sample = concat(list(picked))
    picked_target = None if target is None else sample.pop(_TARGET).rename(target.name)
    whole = census if census.rows > size else None
    return Drawn(Sampled(sample, whole, train_members), picked_target)


def train_members(job: bytes, count: int) -> list[bytes]:
    """Each member of a Regressor's mixture is a task of its own."""
    shared = dask.delayed(job, traverse=False)
    return list(dask.compute(*(dask.delayed(_train_member)(shared, i) for i in range(count))))


def _train_member(job: bytes, index: int) -> bytes:
    return _core.Regressor.train_member(_core.Run(1, None), job, index)


def _usable(part: pd.DataFrame) -> pd.DataFrame:
    return part[~np.isnan(to_target(part[_TARGET]))] if _TARGET in part and len(part) else part


def _tally(part: pd.DataFrame, parameters: dict[str, Any]) -> _Tally:
    usable = _usable(part).drop(columns=_TARGET, errors="ignore")
    census = census_of(to_table(usable), parameters) if len(usable) else _core.Census()
    return _Tally(census, [len(usable)], len(part), part.memory_usage(index=False, deep=True).sum())


def _merged(*tallies: _Tally) -> _Tally:
    census = _core.Census()
    for tally in tallies:
        census.merge(tally.census)
    lengths = [length for tally in tallies for length in tally.lengths]
    return _Tally(census, lengths, sum(t.rows for t in tallies), sum(t.memory for t in tallies))


def _pick(part: pd.DataFrame, rows: Rows, length: int) -> pd.DataFrame:
    usable = _usable(part)
    if len(usable) != length:
        raise ValueError("the Dask data frame changed while it was being read; persist it first")
    return usable.iloc[rows]


def _hashes(rows: pd.DataFrame, index: bool) -> Any:
    return pd.util.hash_pandas_object(rows, index=index, categorize=False).to_numpy()


def _own_scores(part: pd.DataFrame, known: _Known) -> pd.Series:
    scores = known.by_index_and_cells.reindex(_hashes(part, True)).to_numpy(copy=True)
    if (unknown := np.isnan(scores)).any():
        scores[unknown] = known.by_cells.reindex(_hashes(part[unknown], False))
    if (unknown := np.isnan(scores)).any():
        scores[unknown] = known.detector._ask("own_score", part[unknown])
    return pd.Series(scores, part.index, name="anomaly_score")
