"""Models as the library's calls are given them, and what they say of themselves."""

from typing import Any, TypeAlias

import polars as pl

from .._inputs import Input
from .._inputs.reader import is_path
from .._labels import names_of
from .._loading import load_as
from ..classifier import Classifier
from ..detector import Detector
from ..distribution import Predictor
from ..regressor import Regressor

TargetModel: TypeAlias = Predictor | Classifier

_NOT_SAVED = ("n_jobs", "verbose", "checkpoint", "checkpoint_interval")
_FITTED = {
    "target": "target_",
    "training_rows": "n_training_rows_",
    "steps": "n_steps_",
    "rollbacks": "n_rollbacks_",
    "smallest_p_value": "smallest_p_value_",
    "label_noise": "label_noise_",
}


def given_model(model: Any) -> Any:
    """A path is opened without scikit-learn, whose import would be most of a small job."""
    plain = {kind.__name__: kind for kind in (Classifier, Detector, Regressor)}
    return load_as(model, plain) if is_path(model) else model


def target_name(model: TargetModel, given: str | None) -> str:
    if not (name := given or model.target_):
        raise ValueError("The model does not know its target's name. Give it with --target.")
    return name


def target_for(model: TargetModel, rows: Input, name: str) -> pl.Series:
    if not isinstance(model, Classifier):
        return rows.target(name)
    rows.require([name], "which is the target")
    return rows.typed.get_column(name)


def describe(model: Any) -> dict[str, Any]:
    """What a model holds, as `askance info --json` prints it.

    Parameters
    ----------
    model : a fitted model, or the path of a saved one.

    Returns
    -------
    Its `kind`, `options` and `columns`, and what else it has. `stored_rows` is the most training
    rows that can be read back from its file.

    Examples
    --------
    >>> askance.describe("payments.askance")["stored_rows"]
    """
    model = given_model(model)
    description: dict[str, Any] = {"kind": type(model).__name__}
    description |= {k: getattr(model, name) for k, name in _FITTED.items() if hasattr(model, name)}
    description["stored_rows"] = model._fitted.stored_rows
    if isinstance(model, Regressor):
        description["support"] = model.support_._asdict()
    if isinstance(model, Classifier):
        description["classes"] = names_of(model.classes_)
    description["options"] = {k: v for k, v in model._parameters().items() if k not in _NOT_SAVED}
    description["columns"] = [column._asdict() for column in model.columns_]
    if hasattr(model, "members_"):
        description["members"] = [member._asdict() for member in model.members_]
        for column, share in zip(description["columns"], model.feature_importances_, strict=True):
            column["importance"] = float(share)
    return description
