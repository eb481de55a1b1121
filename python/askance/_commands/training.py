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
from .._tables import Array, Sampled, TableLike, to_table
from ..files.errors import quoted
from .cluster import Workers
from .roles import Roles


class FitSettings(NamedTuple):
    """The parameters that every estimator, and the drift test, takes."""

    ignore: Names = None
    categorical: Names = None
    random_state: Seed = None
    n_jobs: int | None = None

    def open(self, table: TableLike, flags: Mapping[str, Any], roles: Roles) -> Reader:
        ignored = [name for name in _listed(self.ignore) if name not in roles.columns]
        levels = [*ignored, *_listed(self.categorical), *roles.as_levels]
        return open_table(table, None, levels, **flags)

    def for_table(self, table: Input, target: str | None = None) -> dict[str, Any]:
        """With the columns by name, once they are known to be there."""
        settings = self._asdict() | {"random_state": seed_of(self.random_state)}
        for option in ("ignore", "categorical"):
            names = table.named_by(option, _listed(getattr(self, option)))
            if option == "ignore" and target in names:
                raise ValueError(
                    f"The option ignore cannot name the target, {quoted(target or '')}."
                )
            settings[option] = [name for name in names if name != target]
        return settings


def _listed(names: Names) -> list[str | int]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)


class Training(NamedTuple):
    reader: Reader
    settings: dict[str, Any]
    roles: Roles
    sample: Sampled
    target: pl.Series
    """Empty if there is none. This and the next four are of the sampled rows."""
    weights: Array | None
    groups: Any
    labels: Array | None
    positions: Rows
    whole_rows: int
    rows_without_target: int
    is_boolean: bool
    """Whether the target is true or false."""


class _Digest:
    def __init__(self, given: FitSettings, roles: Roles) -> None:
        self._given, self._roles, self._target = given, roles, roles.target
        self.settings: dict[str, Any] = {}
        self.census: _core.Census | None = None
        self.rows = self.left_out = 0

    def add(self, part: Input) -> None:
        first, roles = not self.settings, self._roles
        roles.require_rows(self.rows + self.left_out + len(part), all_read=False)
        if first:
            self.settings = self._given.for_table(part, self._target)
            self.settings["ignore"] = list(dict.fromkeys(self.settings["ignore"] + roles.columns))
            roles.groups_of(part)
            size = fit_sample_size(
                max(8 * part.typed.width, part.typed.estimated_size() / len(part))
            )
            self.reservoir = Reservoir(size, Input.__getitem__, Input.joined)
        if self._target is not None and (target := roles.target_of(part)).has_nulls():
            self.left_out += target.null_count()
            part = part[np.flatnonzero(target.is_not_null().to_numpy())]
        roles.weights_of(part)
        part = part.without_original()
        keys = random_keys(part.source.positions, self.settings["random_state"])
        if (labels := roles.labels_of(part)) is not None:
            # A review covers few rows, and a uniform sample would miss most of them.
            keys[~np.isnan(labels)] >>= np.uint64(32)
        # A table that fits in the sample needs no census.
        self.rows += len(part)
        if self.census is None and self.rows > self.reservoir.size:
            self.census = _core.Census() if first else self._census_of(self.reservoir.kept())
        if self.census is not None:
            self.census.merge(self._census_of(part))
        self.reservoir.add(part, keys)

    def _census_of(self, rows: Input) -> _core.Census:
        return census_of(to_table(rows.features(self._target)), self.settings)


def read_training(
    reader: Reader, settings: FitSettings, roles: Roles, workers: Workers
) -> Training:
    digest, target = reader.survey(lambda: _Digest(settings, roles)), roles.target
    roles.require_rows(digest.rows + digest.left_out, all_read=True)
    if not digest.rows:
        raise empty_target(reader.label, target or "")
    rows = digest.reservoir.kept()
    if (labels := roles.labels_of(rows)) is not None:
        roles.require_labels(reader.label, labels)
    return Training(
        reader,
        digest.settings,
        roles,
        Sampled(rows.features(target), digest.census, workers.train_members),
        pl.Series() if target is None else roles.target_of(rows),
        roles.weights_of(rows),
        roles.groups_of(rows),
        labels,
        rows.source.positions,
        digest.rows,
        digest.left_out,
        target is not None and rows.source.formats[target].kind == "boolean",
    )
