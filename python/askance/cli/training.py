"""What a fit gets of a table that is read in parts: a uniform sample, and a census of all rows."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .. import _core, files
from .._estimator import warn_of_missing_targets
from .._running import census_of
from .._sampling import Reservoir, Rows, fit_sample_size, random_keys
from .._tables import Sampled, to_table
from .cluster import member_trainer
from .inputs import Input, Stream, empty_target
from .models import fit_settings


class _Examples(NamedTuple):
    frame: pl.DataFrame  # the target, if there is one, is last
    positions: Rows

    def take(self, rows: Rows) -> "_Examples":
        return _Examples(self.frame[rows], self.positions[rows])

    @staticmethod
    def joined(parts: Sequence["_Examples"]) -> "_Examples":
        frames, positions = zip(*parts, strict=True)
        return _Examples(pl.concat(frames), np.concatenate(positions))


class Training(NamedTuple):
    stream: Stream
    settings: dict[str, Any]
    sample: Sampled
    target: pl.Series
    """Empty if there is none."""
    positions: Rows


class _Digest:
    def __init__(self, label: str, options: Namespace) -> None:
        self._label, self._options = label, options
        self.settings: dict[str, Any] = {}
        self.census: _core.Census | None = None
        self.rows = self.left_out = 0

    def add(self, part: files.Source) -> None:
        table, name = Input(self._label, part), self._options.target
        first = not self.settings
        self.settings = self.settings or fit_settings(self._options, table)
        target = [] if name is None else [table.target(name)]
        examples = _Examples(table.features(name).hstack(target), part.positions)
        if first:
            frame = examples.frame
            size = fit_sample_size(max(8 * frame.width, frame.estimated_size() / frame.height))
            self.reservoir = Reservoir(size, _Examples.take, _Examples.joined)
        if target and target[0].has_nulls():
            self.left_out += target[0].null_count()
            examples = examples.take(np.flatnonzero(target[0].is_not_null().to_numpy()))
        # A table that fits in the sample needs no census.
        self.rows += len(examples.positions)
        if self.census is None and self.rows > self.reservoir.size:
            self.census = _core.Census() if first else self._census_of(self.reservoir.kept())
        if self.census is not None:
            self.census.merge(self._census_of(examples))
        self.reservoir.add(examples, random_keys(examples.positions, self._options.seed))

    def features_of(self, examples: _Examples) -> pl.DataFrame:
        return examples.frame if self._options.target is None else examples.frame[:, :-1]

    def _census_of(self, examples: _Examples) -> _core.Census:
        return census_of(to_table(self.features_of(examples)), self.settings)


def read_training(path: str, options: Namespace) -> Training:
    stream = Stream(path, options)
    digest = stream.survey(lambda: _Digest(stream.label, options))
    if not digest.rows:
        raise empty_target(stream.label, options.target)
    examples = digest.reservoir.kept()
    if options.command == "fit" or options.normal is not None:
        warn_of_missing_targets(digest.left_out)
    sample = Sampled(digest.features_of(examples), digest.census, member_trainer(options))
    target = pl.Series() if options.target is None else examples.frame[:, -1]
    return Training(stream, digest.settings, sample, target, examples.positions)
