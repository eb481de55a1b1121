"""What every estimator shares: parameters, columns, saving and pickling."""

import inspect
import os
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias, cast

import numpy as np

from . import _core
from ._column_format import ColumnFormat, from_engine
from ._running import fitting, options_json, threads_of
from ._tables import TableLike, to_table
from ._warnings import warn as warn
from ._warnings import warn_of_missing_targets as warn_of_missing_targets
from ._warnings import warn_of_unreadable_cells

Names: TypeAlias = Sequence[str | int] | str | int | None
"""Column names, or positions."""


class Column(NamedTuple):
    """What a model made of one column of its training table."""

    name: str
    kind: str
    """"number", "boolean", "category" or "time"; "text" only if it was left out."""
    left_out: str
    """Why the model does not use the column, or "" if it does."""
    gaps: int
    """How many training rows have no value."""
    levels: list[str]
    """A category's levels, the most frequent first."""
    counts: list[int]
    """How many training rows have each level."""
    unreadable: int
    """How many of `gaps` are cells that could not be read, such as TBC among numbers."""
    ignored: bool
    """Whether it was left out on request."""


def columns_of(summaries: Sequence[_core.ColumnSummary]) -> list[Column]:
    return [
        Column(c.name, c.kind.name, c.left_out, c.gaps, c.levels, c.counts, c.unreadable, c.ignored)
        for c in summaries
    ]


def warn_of_left_out(columns: Sequence[Column]) -> None:
    guessed = [f"{c.name!r} ({c.left_out})" for c in columns if c.left_out and not c.ignored]
    if guessed:
        warn(f"left out of the model: {', '.join(guessed)}")


class Estimator:
    """A fitted estimator has `columns_`, `n_features_in_`, `n_training_rows_` and, after a table
    with column names, `feature_names_in_`."""

    _engine: ClassVar[Any]
    n_jobs: int | None
    verbose: bool | None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model atomically, for `askance.load` or the C++ library to read.

        Parameters
        ----------
        path : the file. If the write fails, it keeps its earlier content.

        Examples
        --------
        >>> detector.save("payments.askance")
        >>> askance.load("payments.askance").p_value(new_rows)
        """
        self._saved().save(os.fspath(path))

    @property
    def column_formats_(self) -> dict[str, ColumnFormat]:
        """How each column's text is read: its decimal mark, date order, unit and missing words."""
        return {column.name: from_engine(column.format) for column in self._fitted.columns}

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(cast(dict[str, Any], super().__getstate__()))
        if "_model" in state:
            state["_model"] = self._model.to_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:
            state = state | {"_model": self._engine(_core.from_bytes(state["_model"]))}
        getattr(super(), "__setstate__", vars(self).update)(state)

    @property
    def _fitted(self) -> Any:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return self._model

    def _parameters(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in sorted(inspect.signature(type(self)).parameters)
        }

    def _ignoring(self, *given: Any) -> Any:
        """`ignore`, and those of `given` that name columns, such as the weights."""
        ignore: Any = self._parameters()["ignore"]
        if not (named := [name for name in given if isinstance(name, str)]):
            return ignore
        own = [] if ignore is None else [ignore] if isinstance(ignore, str | int) else ignore
        return list(dict.fromkeys([*own, *named]))

    def _saved(self) -> Any:
        return self._fitted

    def _call_fit(
        self, table: _core.Table, *arguments: Any, fit: Any = None, **options: Any
    ) -> Any:
        settings = options_json(self._parameters() | options, table)
        with fitting(f"Fitting {type(self).__name__}", self.n_jobs, self.verbose) as run:
            model = (fit or self._engine.fit)(run, table, *arguments, settings)
        warn_of_unreadable_cells(table)
        return model

    def _adopt(self, model: Any) -> Self:
        """Takes on a model from a fit or a file."""
        self._model = model
        self.columns_ = columns_of(model.columns)
        self.n_features_in_ = len(self.columns_)
        self.n_training_rows_: int = model.training_rows
        self.__dict__.pop("feature_names_in_", None)
        if model.named:
            self.feature_names_in_ = np.array([c.name for c in self.columns_], dtype=object)
        if hasattr(model, "training"):
            self.n_steps_: int = model.training.steps
            self.n_rollbacks_: int = model.training.rollbacks
            self.objective_ = np.array(model.training.objective)
        return self

    def _finish_fit(self, model: Any) -> Self:
        self._adopt(model)
        warn_of_left_out(self.columns_)
        if getattr(self, "n_rollbacks_", 0):
            warn(
                f"training diverged {self.n_rollbacks_} times; each time it was rolled back and "
                "its rates were halved"
            )
        return self

    def _run(self) -> _core.Run:
        return _core.Run(threads_of(self.n_jobs), None)

    def _table(self, X: TableLike) -> _core.Table:
        named = self._fitted.named
        table = to_table(X, self.feature_names_in_ if named else ())
        if table.width != self.n_features_in_ and not (named and table.named):
            raise ValueError(
                f"X has {table.width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return table

    def _ask(self, method: str, X: TableLike, *arguments: Any) -> Any:
        table = self._table(X)
        answer = getattr(self._fitted, method)(self._run(), table, *arguments)
        warn_of_unreadable_cells(table)
        return answer
