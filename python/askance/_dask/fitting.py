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
    positions: Rows
    parts: list[Any]  # the delayed partitions that were counted
    lengths: list[int]

    def own_scores(self, detector: Any, rows: Any, scores: Array) -> Any:
        """Lazy scores of the whole frame, given those that the fit gave the sample.

        Dask may fuse, split or select a frame's partitions, so their numbers say nothing about
        their rows. Each task here is bound to the very partition that was counted.
        """
        known = dask.delayed(_Known(for_workers(detector), self.positions, scores), traverse=False)
        ends = np.cumsum(self.lengths).tolist()
        tasks = [
            dask.delayed(_own_scores)(part, known, end - length, length)
            for part, end, length in zip(self.parts, ends, self.lengths, strict=True)
        ]
        aligned = rows.known_divisions and rows.npartitions == len(tasks)
        meta = pd.Series([], rows._meta.index, float, "anomaly_score")
        return dd.from_delayed(tasks, meta, rows.divisions if aligned else None)


@dataclass(frozen=True)
class _Known:
    detector: Any
    positions: Rows
    scores: Array


def draw(model: Any, rows: Any, target: Any = None) -> Drawn:
    """Two passes: one counts, and one picks. So the result does not depend on the partitions."""
    if rows.ndim != 2:
        raise ValueError("X must be a Dask data frame, not a series")
    if target is not None and not isinstance(target, dd.Series):
        raise ValueError("beside a Dask data frame, y must be a Dask series")
    # Training scores must line up with the caller's partitions, which optimising would fuse.
    joined = rows if target is None else rows.assign(**{_TARGET: target})
    parts = joined.to_delayed(optimize_graph=not getattr(model, "contaminated", False))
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
    return Drawn(Sampled(sample, whole, train_members), picked_target, positions, parts, lengths)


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


def _unchanged(part: pd.DataFrame, length: int) -> pd.DataFrame:
    if len(part) != length:
        raise ValueError("the Dask data frame changed while it was being read; persist it first")
    return part


def _pick(part: pd.DataFrame, rows: Rows, length: int) -> pd.DataFrame:
    return _unchanged(_usable(part), length).iloc[rows]


def _own_scores(part: pd.DataFrame, known: _Known, start: int, length: int) -> pd.Series:
    positions = start + np.arange(length)
    scores = known.detector._own_scores(
        _unchanged(part, length), positions, known.positions, known.scores
    )
    return pd.Series(scores, part.index, name="anomaly_score")
