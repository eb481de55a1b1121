"""`askance.fit` and `askance.calibrate`: models from files that may be larger than memory."""

import copy
import os
from typing import Any, Literal, TypeAlias

from .._estimator import Names
from .._inputs import open_table
from .._running import Seed
from .._tables import TableLike
from .._warnings import warn, warn_of_missing_targets
from ..classifier import Classifier
from ..detector import Detector
from ..files.errors import quoted
from ..regressor import Regressor
from .cluster import Workers, connected
from .defaults import ALPHA
from .models import given_model, target_name
from .roles import Roles
from .streaming import formats_for
from .training import FitSettings, Training, read_training

Effort: TypeAlias = Literal["fast", "default", "thorough"]


def fit(
    table: TableLike,
    target: str | None = None,
    *,
    effort: Effort = "default",
    groups: Any = None,
    sample_weight: Any = None,
    support: tuple[float | None, float | None] | None = None,
    alpha: float = ALPHA,
    contaminated: bool = False,
    labels: Any = None,
    positive: object = None,
    layers: str | None = None,
    n_steps: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    **flags: Any,
) -> Any:
    """Fits the model that a table and its target call for, as `askance fit` does.

    Parameters
    ----------
    table : any table, or the path of a file, which may be larger than memory.
    target : a column. Without one the model is a `Detector`, for a category a `Classifier`, and
        otherwise a `Regressor`. Name the target in `categorical` to take its values as classes.
    effort, groups, sample_weight, support, alpha, contaminated, labels : as for those models.
        `groups`, `sample_weight` and `labels` each name a column, or have a value for each row.
    positive : the label of an anomaly, if it is not 1, true or yes.
    layers, n_steps, checkpoint : with `layers`, the model is that `DeepGP`.
    ignore, categorical, random_state, n_jobs : as for `Detector`.
    scheduler : the address of a Dask cluster to work on.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    The fitted model.

    Examples
    --------
    >>> askance.fit("policies.csv", "claims", sample_weight="exposure").save("claims.askance")
    """
    roles = Roles(target, sample_weight, groups, labels, positive, support).checked()
    settings = FitSettings(ignore, categorical, random_state, n_jobs)
    if layers is not None and (target is None or groups is not None or support is not None):
        raise ValueError("layers needs a target, and takes neither groups nor a support")
    with connected(scheduler) as workers:
        training = read_training(settings.open(table, flags, roles), settings, roles, workers)
        warn_of_missing_targets(training.rows_without_target)
        if target is None:
            return fit_detector(training, alpha, effort, contaminated)
        if layers is None:
            if training.is_boolean:
                warn(f"For chances and classes, name {quoted(target)} in --categorical too.")
            return fit_predictor(training, effort)
        from ..deep_gp import DeepGP  # which imports scikit-learn

        model = DeepGP(layers, n_steps=n_steps, checkpoint=checkpoint, **training.settings)
        return model.fit(training.sample, training.target, training.weights)


def calibrate(
    model: Any,
    table: TableLike,
    target: str | None = None,
    *,
    sample_weight: Any = None,
    **flags: Any,
) -> Regressor:
    """Calibrates a `Regressor` on recent or trusted rows, as `askance calibrate` does.

    Parameters
    ----------
    model : a fitted `Regressor`, which is not changed, or the path of a saved one.
    table : rows that it was not fitted on: any table, or a file, which may be larger than memory.
    target : the column of their targets, if the model knows it by another name or by none.
    sample_weight : the name of a column, or a weight for each row.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    A copy of the model, whose intervals and p-values hold for rows like these.

    Examples
    --------
    >>> askance.calibrate("sales.askance", "last_month.csv").save("recent.askance")
    """
    model = given_model(model)
    if not isinstance(model, Regressor):
        raise ValueError(
            f"Only a Regressor can be calibrated, and this is a {type(model).__name__}."
        )
    roles = Roles(target_name(model, target), sample_weight).checked()
    reader = open_table(table, formats_for(model, roles), **flags)
    training = read_training(reader, FitSettings(n_jobs=model.n_jobs), roles, Workers())
    warn_of_missing_targets(training.rows_without_target)
    features = training.sample.rows.features_for(model)
    return copy.copy(model).calibrate(features, training.target, training.weights)


def fit_detector(training: Training, alpha: float, effort: Any, contaminated: bool) -> Detector:
    detector = Detector(alpha, contaminated=contaminated, effort=effort, **training.settings)
    return detector.fit(training.sample, groups=training.groups, labels=training.labels)


def fit_predictor(training: Training, effort: Effort) -> Regressor | Classifier:
    return predictor_for(training, effort).fit(
        training.sample, training.target, training.weights, training.groups
    )


def predictor_for(training: Training, effort: Effort) -> Regressor | Classifier:
    if training.target.dtype.is_numeric():
        return Regressor(effort, support=training.roles.support, **training.settings)
    if training.roles.support is not None:
        raise ValueError(
            f"A support is for numbers, and {quoted(training.target.name)} is a category."
        )
    return Classifier(effort, **training.settings)
