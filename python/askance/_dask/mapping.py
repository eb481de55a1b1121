"""Maps a fitted model over partitions. Results are lazy, and have the index of their rows."""

import copy
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd


def for_workers(model: Any) -> Any:
    """A copy, which a later fit cannot change. Dask runs a task on each core, so each has one."""
    model._fitted  # noqa: B018  (raises if it is not fitted)
    shipped = copy.copy(model)
    shipped.n_jobs = model.n_jobs or 1
    vars(shipped).pop("training_scores_", None)
    return shipped


def map_rows(model: Any, methods: Sequence[str], rows: Any, *arguments: Any) -> Any:
    """`methods[0]` gets the rows, and the last of `methods` gets the other arguments."""
    for argument in arguments:
        if methods[-1] != "quantile" and not isinstance(argument, dd.Series) and np.ndim(argument):
            raise ValueError("beside a Dask data frame, y must be a Dask series")
    shipped = for_workers(model)
    answer = partial(_answer, tuple(methods))
    empty = [a._meta if isinstance(a, dd.DataFrame | dd.Series) else a for a in (rows, *arguments)]
    meta = answer(empty[0], shipped, *empty[1:])
    return rows.map_partitions(answer, dask.delayed(shipped, traverse=False), *arguments, meta=meta)


class LazyDistribution:
    """Has the methods of a `Distribution`, and each returns a Dask collection."""

    def __init__(self, model: Any, rows: Any) -> None:
        self._model, self._rows = for_workers(model), rows
        self._eager = type(self._model.predict_distribution(rows._meta))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not hasattr(self._eager, name):
            raise AttributeError(f"a distribution has no {name!r}")
        signature = inspect.signature(getattr(self._eager, name))

        def mapped(*arguments: Any, **named: Any) -> Any:
            bound = signature.bind(self, *arguments, **named)
            bound.apply_defaults()
            return map_rows(
                self._model, ["predict_distribution", name], self._rows, *bound.args[1:]
            )

        return mapped


def _answer(methods: Sequence[str], rows: Any, model: Any, *arguments: Any) -> Any:
    if len(methods) == 1:
        result = getattr(model, methods[0])(rows, *arguments)
    else:
        result = getattr(getattr(model, methods[0])(rows), methods[1])(*arguments)
    if hasattr(result, "contribution"):
        return pd.DataFrame(result.contribution, rows.index, [c.name for c in result.columns])
    if hasattr(result, "parts"):
        return pd.DataFrame(result.parts, rows.index, result.columns)
    if isinstance(result, tuple):
        return pd.DataFrame(result._asdict(), rows.index)  # type: ignore[attr-defined]
    if isinstance(result, list):
        return pd.Series(result, rows.index, object, methods[-1])
    if result.ndim == 2:
        return pd.DataFrame(result, rows.index)
    return pd.Series(result, rows.index, name=methods[-1])
