"""Scores a table's own targets, each by a model that has not seen its row.

Gross errors in the training rows teach a model to expect them, and in its calibration rows they
take the smallest p-values, so that only a fixed share could be flagged. So rows that stand far
beyond the rest are set aside, the models are fitted again, and p-values are ranks among the rest.
"""

from copy import copy
from dataclasses import replace

import numpy as np
import polars as pl

from .._sampling import Rows
from .._tables import Array, Sampled
from ..files.errors import quoted
from ..regressor import Regressor, Scored

_FOLDS = 3
_MOST_PASSES = 3
_FEWEST_ROWS = 20
_TAIL_SHARE = 0.1
# A row is set aside if so high a score is expected less often than this in a whole clean table.
_EXPECTED_ROWS = 0.1


class CrossFit:
    """The row at position `i` is scored by model `i % len(models)`, so a sorted table is spread
    over all folds."""

    def __init__(
        self, template: Regressor, sample: Sampled, target: pl.Series, positions: Rows
    ) -> None:
        if len(target) < _FEWEST_ROWS:
            raise ValueError(
                f"Checking {quoted(target.name)} against its own table needs {_FEWEST_ROWS} rows "
                f"with a value, and there are {len(target)}."
            )
        aside = np.zeros(len(target), dtype=bool)
        for _ in range(_MOST_PASSES):
            self.models: list[Regressor] = []
            for fold in range(_FOLDS):
                train = np.flatnonzero((positions % _FOLDS != fold) & ~aside)
                rows = replace(sample, rows=sample.rows[train])
                self.models.append(copy(template).fit(rows, target[train]))
            scores = self._scores(sample.rows, target, positions)
            self._median, self._tail = np.quantile(scores, [0.5, 1 - _TAIL_SHARE])
            self._far_chance = _EXPECTED_ROWS / len(scores)
            far = self._tail_chance(scores) < self._far_chance
            if not (far & ~aside).any():
                break
            aside |= far
        self._rest = np.sort(scores[~far])

    def surprise(self, features: pl.DataFrame, target: pl.Series, positions: Rows) -> Scored:
        scores = self._scores(features, target, positions)
        chance = self._tail_chance(scores)
        ranks = np.maximum(len(self._rest) - np.searchsorted(self._rest, scores), 1) / len(
            self._rest
        )
        return Scored(scores, np.where(chance >= self._far_chance, ranks, chance))

    def _scores(self, features: pl.DataFrame, target: pl.Series, positions: Rows) -> Array:
        scores = np.empty(len(target))
        for fold, model in enumerate(self.models):
            held = np.flatnonzero(positions % _FOLDS == fold)
            scores[held] = model.surprise(features[held], target[held]).score
        return scores

    def _tail_chance(self, scores: Array) -> Array:
        """Extends the fall from the median to the top tenth exponentially, as log-densities do."""
        # Where targets are exact, scores hardly vary, and rounding would pass for a tail.
        scale = max((self._tail - self._median) / np.log(0.5 / _TAIL_SHARE), 0.5)
        chance: Array = _TAIL_SHARE * np.exp(-np.clip((scores - self._tail) / scale, 0, 700))
        return chance
