"""What a fit gets of a table that is read in parts: a uniform sample, and a census of all rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .. import _core
from .._estimator import Names
from .._inputs import Input, Reader, open_table
from .._inputs.rows import empty_target
from .._running import Seed, census_of, seed_of
from .._sampling import Reservoir, Rows, fit_sample_size, random_keys
from .._tables import Sampled, TableLike, to_table
from ..files.errors import quoted
from .cluster import Workers


class FitSettings(NamedTuple):
    """The parameters that every estimator, and the drift test, takes."""

    ignore: Names = None
    categorical: Names = None
    random_state: Seed = None
    n_jobs: int | None = None

    def open(self, table: TableLike, flags: Mapping[str, Any]) -> Reader:
        return open_table(table, None, _listed(self.ignore) + _listed(self.categorical), **flags)

    def for_table(self, table: Input, target: str | None = None) -> dict[str, Any]:
        """With the columns by name, once they are known to be there."""
        settings = self._asdict() | {"random_state": seed_of(self.random_state)}
        for option in ("ignore", "categorical"):
            settings[option] = names = table.named_by(option, _listed(getattr(self, option)))
            if target is not None and target in names:
                raise ValueError(f"The option {option} cannot name the target, {quoted(target)}.")
        return settings


def _listed(names: Names) -> list[str | int]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)


class Training(NamedTuple):
    reader: Reader
    settings: dict[str, Any]
    sample: Sampled
    target: pl.Series
    """Empty if there is none."""
    positions: Rows
    rows_without_target: int


class _Digest:
    def __init__(self, given: FitSettings, target: str | None) -> None:
        self._given, self._target = given, target
        self.settings: dict[str, Any] = {}
        self.census: _core.Census | None = None
        self.rows = self.left_out = 0

    def add(self, part: Input) -> None:
        part, first = part.without_original(), not self.settings
        if first:
            self.settings = self._given.for_table(part, self._target)
            size = fit_sample_size(
                max(8 * part.typed.width, part.typed.estimated_size() / len(part))
            )
            self.reservoir = Reservoir(size, Input.__getitem__, Input.joined)
        if self._target is not None and (target := part.target(self._target)).has_nulls():
            self.left_out += target.null_count()
            part = part[np.flatnonzero(target.is_not_null().to_numpy())]
        # A table that fits in the sample needs no census.
        self.rows += len(part)
        if self.census is None and self.rows > self.reservoir.size:
            self.census = _core.Census() if first else self._census_of(self.reservoir.kept())
        if self.census is not None:
            self.census.merge(self._census_of(part))
        self.reservoir.add(part, random_keys(part.source.positions, self.settings["random_state"]))

    def _census_of(self, rows: Input) -> _core.Census:
        return census_of(to_table(rows.features(self._target)), self.settings)


def read_training(
    reader: Reader, settings: FitSettings, target: str | None, workers: Workers
) -> Training:
    digest = reader.survey(lambda: _Digest(settings, target))
    if not digest.rows:
        raise empty_target(reader.label, target or "")
    rows = digest.reservoir.kept()
    sample = Sampled(rows.features(target), digest.census, workers.train_members)
    y = pl.Series() if target is None else rows.target(target)
    return Training(reader, digest.settings, sample, y, rows.source.positions, digest.left_out)
