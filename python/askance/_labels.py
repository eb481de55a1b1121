"""Labels of any type, as the positions and the names of classes that the engine works with."""

import json
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from ._columns import _encodable, _is_missing, _label
from ._tables import Array, _as_array

_KINDS = {"b": "boolean", "i": "number", "u": "number", "f": "number", "M": "time"}


class Labels:
    """A column of labels. None, NaN, NaT and empty text are missing."""

    def __init__(self, y: Any) -> None:
        values = _values_of(y)
        if values.dtype.kind in _KINDS:
            self._known = values == values
            self.classes, self._codes = np.unique(values[self._known], return_inverse=True)
            if self.classes.dtype.kind == "f" and np.isinf(self.classes).any():
                raise ValueError("Input y contains infinity, which cannot be a class")
            return
        cells = values.tolist()
        self._known = np.array([not _is_missing(c) and c != "" for c in cells], dtype=bool)
        order: dict[Any, int] = {}
        codes = [order.setdefault(cell, len(order)) for cell in values[self._known].tolist()]
        self.classes, positions = _sorted(list(order))
        self._codes = positions[np.array(codes, dtype=np.intp)]

    def positions_in(self, classes: NDArray[Any]) -> Array:
        """NaN for a missing label, and `len(classes)` for one that is not among them.

        Labels match by name, so that a file's "1" is the class 1.
        """
        known = {name: position for position, name in enumerate(names_of(classes))}
        own = np.array([known.get(name, len(classes)) for name in names_of(self.classes)])
        positions = np.full(len(self._known), np.nan)
        positions[self._known] = own[self._codes]
        return positions


def names_of(classes: NDArray[Any]) -> list[str]:
    if classes.dtype.kind == "M":
        return [str(time) for time in np.datetime_as_string(classes, "auto")]
    if classes.dtype.kind == "f":
        return [_label(float(str(number))) for number in classes]  # a float32's shortest form
    return [_encodable(_label(label)) for label in classes.tolist()]


def kind_of(classes: NDArray[Any]) -> str:
    return _KINDS.get(classes.dtype.kind, "text")


def from_names(names: Sequence[str], kind: str) -> NDArray[Any]:
    """The inverse of `names_of`, for the kinds that a model file tells apart."""
    if kind in ("number", "boolean"):
        return np.array([json.loads(name) for name in names])
    return np.array(names, dtype="datetime64" if kind == "time" else object)


def _values_of(y: Any) -> NDArray[Any]:
    series = nw.from_native(y, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        # Beside a missing label, NumPy would turn whole numbers and booleans into floats.
        plain = series.dtype.is_float() or series.dtype.is_temporal() or not series.null_count()
        return series.to_numpy() if plain else np.array(series.to_list(), dtype=object)
    values = _as_array(y)
    if values.ndim != 1:
        from sklearn.utils import column_or_1d

        values = column_or_1d(values, warn=True)
    if isinstance(values, np.ma.MaskedArray):
        return np.array(values.tolist(), dtype=object)
    return values


def _sorted(labels: list[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct classes in order, and each label's position among them."""
    if all(isinstance(label, bool | int | float | np.number | np.bool_) for label in labels):
        numbers = np.array(labels)
        if numbers.dtype.kind in _KINDS:
            return np.unique(numbers, return_inverse=True)
    objects = np.fromiter(labels, object, len(labels))
    # Labels of different types cannot be compared, but their names can.
    names = np.array(names_of(objects), dtype=object)
    _, first, positions = np.unique(names, return_index=True, return_inverse=True)
    return objects[first], positions
