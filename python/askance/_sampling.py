"""Keeps a bounded share of a table that is seen one part at a time."""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core

Rows: TypeAlias = NDArray[np.intp]
"""Positions in a table."""
Part = TypeVar("Part")

_MIN_FIT_ROWS, _MAX_FIT_ROWS = 5000, 500_000
_FIT_BYTES = 2**27


def fit_sample_size(row_bytes: float) -> int:
    """How many rows a fit keeps of a table that it does not hold in memory."""
    return int(np.clip(_FIT_BYTES / row_bytes, _MIN_FIT_ROWS, _MAX_FIT_ROWS))


def random_keys(positions: Rows, seed: int) -> NDArray[np.uint64]:
    """By position alone, so that a sample does not depend on where the parts of its table end."""
    return _core.random_keys(positions.astype(np.float64), seed).astype(np.uint64)


class Reservoir(Generic[Part]):
    """The `size` rows with the least keys, in the order in which they came."""

    def __init__(
        self, size: int, take: Callable[[Part, Rows], Part], join: Callable[[list[Part]], Part]
    ) -> None:
        self.size, self._take, self._join = size, take, join
        self._parts: list[Part] = []
        self._keys: list[NDArray[Any]] = []
        self._bar: Any = None

    def add(self, part: Part, keys: NDArray[np.uint64] | NDArray[np.float64]) -> None:
        if self._bar is not None:
            rows = np.flatnonzero(keys < self._bar)
            if not len(rows):
                return
            part, keys = self._take(part, rows), keys[rows]
        self._parts.append(part)
        self._keys.append(keys)
        if sum(map(len, self._keys)) > 1.25 * self.size:
            self.kept()

    def kept(self) -> Part:
        part, keys = self._join(self._parts), np.concatenate(self._keys)
        self._parts.clear()
        if len(keys) > self.size:
            self._bar = np.partition(keys, self.size - 1)[self.size - 1]
            keep = keys < self._bar
            keep[np.flatnonzero(keys == self._bar)[: self.size - keep.sum()]] = True
            part, keys = self._take(part, np.flatnonzero(keep)), keys[keep]
        self._parts, self._keys = [part], [keys]
        return part
