"""Scores beside their true classes, kept in bounded memory for the areas under curves."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from .._sampling import Reservoir, Rows, random_keys
from .._tables import Array

_KEPT_CELLS, _MIN_ROWS_OF_CLASS = 2**22, 100


class Ranking:
    """All rows of a small table. Of a large one each class is sampled on its own, so that a rare
    one is kept whole, and the weights make up for the rows that went."""

    def __init__(self, classes: int, scores: int) -> None:
        self._size = max(_KEPT_CELLS // (classes * (scores + 1)), _MIN_ROWS_OF_CLASS)
        self._samples: dict[int, Reservoir[Array]] = {}
        self.rows: Counter[int] = Counter()

    def add(self, true: NDArray[np.intp], scores: Array, weights: Array, positions: Rows) -> None:
        cells, keys = np.c_[weights, scores], random_keys(positions, 0)
        for label in np.unique(true).tolist():
            if label not in self._samples:
                self._samples[label] = Reservoir(self._size, lambda a, rows: a[rows], np.vstack)
            rows = np.flatnonzero(true == label)
            self._samples[label].add(cells[rows], keys[rows])
            self.rows[label] += len(rows)

    def kept(self) -> tuple[NDArray[np.intp], Array, Array]:
        """The true classes, the scores as (rows, scores), and the weights."""
        samples = {label: sample.kept() for label, sample in self._samples.items()}
        sizes = [len(cells) for cells in samples.values()]
        stands_for = [self.rows[label] / len(cells) for label, cells in samples.items()]
        cells = np.vstack(list(samples.values()))
        weights = cells[:, 0] * np.repeat(stands_for, sizes)
        return np.repeat(list(samples), sizes), cells[:, 1:], weights
