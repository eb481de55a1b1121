"""Scores a table's own targets, each by a model that has not seen its row.

Gross errors in the training rows teach a model to expect them, and in its calibration rows they
take the smallest p-values, so that only a fixed share could be flagged. So rows that stand far
beyond the rest are set aside, the models are fitted again, and p-values are ranks among the rest.
"""

import numpy as np
import polars as pl
from sklearn.base import clone

from .._tables import Array
from ..files.errors import quoted
from ..regressor import Regressor, Scored

_FOLDS = 3
_MOST_PASSES = 3
_FEWEST_ROWS = 20
_TAIL_SHARE = 0.1
# A row is set aside if so high a score is expected less often than this in a whole clean table.
_EXPECTED_ROWS = 0.1


def cross_fit(
    template: Regressor, features: pl.DataFrame, target: pl.Series
) -> tuple[Scored, list[Regressor]]:
    """Row `i` is scored by model `i % len(models)`, so a sorted table is spread over all folds."""
    if target.count() < _FEWEST_ROWS:
        raise ValueError(
            f"Checking {quoted(target.name)} against its own table needs {_FEWEST_ROWS} rows with "
            f"a value, and there are {target.count()}."
        )
    known = ~np.isnan(target.to_numpy())
    folds = np.arange(len(target)) % _FOLDS
    scores, aside = np.empty(len(target)), np.zeros(len(target), dtype=bool)
    for _ in range(_MOST_PASSES):
        models = []
        for fold in range(_FOLDS):
            held = np.flatnonzero(folds == fold)
            train = np.flatnonzero((folds != fold) & known & ~aside)
            models.append(clone(template).fit(features[train], target[train]))
            scores[held] = models[-1].surprise(features[held], target[held]).score
        far = _tail_chance(scores) < _EXPECTED_ROWS / known.sum()
        if not (far & ~aside).any():
            break
        aside |= far
    rest = np.sort(scores[known & ~far])
    ranks = 1 - np.searchsorted(rest, scores) / len(rest)
    return Scored(scores, np.where(known & ~far, ranks, _tail_chance(scores))), models


def _tail_chance(scores: Array) -> Array:
    """Extends the fall from the median to the top tenth exponentially, as log-densities fall."""
    median, tail = np.nanquantile(scores, [0.5, 1 - _TAIL_SHARE])
    # Where targets are exact, scores hardly vary, and rounding would pass for a tail.
    scale = max((tail - median) / np.log(0.5 / _TAIL_SHARE), 0.5)
    chance: Array = _TAIL_SHARE * np.exp(-np.clip((scores - tail) / scale, 0, 700))
    return chance
