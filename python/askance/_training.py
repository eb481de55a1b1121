"""What `DeepGP` and the autoencoders share: watching a fit, and going on from an earlier one."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._scikit import ScikitEstimator

Fields = TypeVar("Fields")


class TrainingStep(NamedTuple):
    """Where a fit stands after a stretch of steps, of which a stage has up to 100."""

    step: int
    n_steps: int
    """The steps that are planned. Both count those of all stages."""
    objective: float
    """The next entry of `objective_`."""
    validation: float | None
    """The next entry of `validation_`, or None if nothing is validated."""


Callback: TypeAlias = Callable[[TrainingStep], object]


def read_only(value: Fields) -> Fields:
    """A copy of a parameter would otherwise take a change in silence."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return value


class Trained(ScikitEstimator):
    callback: Callback | None
    warm_start: bool

    def _controls(self) -> _core.Controls:
        if not isinstance(self.warm_start, bool | np.bool_):
            raise ValueError(f"warm_start must be True or False, not {self.warm_start!r}")
        earlier = self._fitted if self.warm_start and self.__sklearn_is_fitted__() else None
        if (callback := self.callback) is None:
            return _core.Controls(None, earlier)
        if not callable(callback):
            raise ValueError(f"callback must be a function or None, not {callback!r}")

        def goes_on(*fields: Any) -> bool:
            # Only True stops, since a logger may return anything, such as a count of bytes.
            answer = callback(TrainingStep(*fields))
            return not (isinstance(answer, bool | np.bool_) and answer)

        return _core.Controls(goes_on, earlier)

    def _adopt(self, model: Any) -> Self:
        steps, validation, self.best_step_ = _core.curves_of(model.training)
        self.curve_steps_, self.validation_ = np.array(steps, dtype=int), np.array(validation)
        return super()._adopt(model)
