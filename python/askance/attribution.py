"""Each column's part in a prediction."""

from typing import NamedTuple

import numpy as np

from ._tables import Array


class Attribution(NamedTuple):
    """What `explain` gives. `baseline + parts.sum(axis=1)` is each row's prediction."""

    baseline: float | Array
    """The mean prediction for typical training rows. A `Classifier` may have one for each row."""
    parts: Array
    """(rows, columns), in the prediction's units. A column that the model left out has zeros."""
    columns: list[str]
    """The names of the training table's columns."""

    def largest(self, row: int, count: int = 3) -> list[tuple[str, float]]:
        """The columns with the largest parts in one row, whatever their sign, with those parts.

        Examples
        --------
        >>> regressor.explain(new).largest(0, count=2)
        [('area', 81250.3), ('district', -20310.8)]
        """
        parts = self.parts[row]
        order = np.argsort(-np.abs(parts), kind="stable")[:count]
        return [(self.columns[c], float(parts[c])) for c in order if parts[c]]
