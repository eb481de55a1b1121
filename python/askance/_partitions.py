"""Recognises a Dask collection without importing Dask, which is an optional extra."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def is_partitioned(rows: object) -> bool:
    return type(rows).__module__.startswith("dask.dataframe")


def dask_layer() -> Any:
    from . import _dask

    return _dask


def by_partition(method: Method) -> Method:
    """Given Dask collections, the method is mapped over their partitions and returns one too."""
    signature = inspect.signature(method)

    @functools.wraps(method)
    def mapped(*arguments: Any, **named: Any) -> Any:
        if named:
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            arguments, named = bound.args, bound.kwargs
        model, rows, *others = arguments
        if is_partitioned(rows):
            return dask_layer().map_rows(model, [method.__name__], rows, *others)
        return method(*arguments, **named)

    return cast(Method, mapped)


def in_memory(model: Any, X: Any, y: Any = None, **per_row: Any) -> tuple[Any, ...]:
    """`X`, `y` and each of `per_row`: as they are, or of a sample if `X` is a Dask frame."""
    if not is_partitioned(X):
        return X, y, *per_row.values()
    drawn = dask_layer().draw(model, X, y, **per_row)
    return drawn.sample, drawn.target, *drawn.per_row.values()
