"""`askance.evaluate`: a model, measured on rows whose answer is known."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._findings import Findings, write_page
from .._inputs import open_table
from .._inputs.reader import is_path
from .._inputs.rows import empty_target
from .._sampling import Rows
from .._tables import Array, TableLike
from .._warnings import warn
from ..classifier import Classifier
from ..detector import Detector
from ..files import check_output
from ..files.display import counted
from ..files.errors import quoted
from ..regressor import Regressor
from .defaults import ALPHA, COVERAGE
from .metrics import Metrics, class_metrics, detection_metrics, in_words, regression_metrics
from .models import TargetModel, given_model, target_for, target_name
from .roles import Roles
from .scoring import score_rows, warn_if_none_can_be_flagged
from .streaming import findings_of, formats_for
from .targets import scored_targets

_Result = tuple[Metrics, Callable[[], str]]


def evaluate(
    model: Any,
    table: TableLike,
    target: str | None = None,
    *,
    label: str | None = None,
    positive: object = None,
    interval: float = COVERAGE,
    sample_weight: Any = None,
    report: str | os.PathLike[str] | None = None,
    **flags: Any,
) -> dict[str, float]:
    """Measures a model on rows whose answer is known, as `askance evaluate` does.

    Rows without an answer are left out, with a warning.

    Parameters
    ----------
    model : a fitted model, or the path of a saved one.
    table : any table, or the path of a file. It holds the answers as a column.
    target : that column. A model of a target knows its name if `y` had one.
    label : that column for a detector, which may also be given as `target`. 1, true or yes marks
        an anomaly.
    positive : the label of an anomaly, if it is another.
    interval : the coverage of the intervals, or of the sets of classes, that are checked.
    sample_weight : for a model of a target, the name of a column or a weight for each row.
    report : a file to write an HTML page to.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    The figures by name, with NaN for one that the rows cannot give. Beside `rows`, a model of a
    number has `crps`, `rmse`, `mae`, `log_likelihood`, `interval`, `coverage` and
    `interval_width`. A `Classifier` has `accuracy`, `log_loss`, `brier`, `auroc`, `interval`,
    `coverage` and `set_size`. A detector has `anomalies`, `auroc` and `average_precision` and, if
    it gives p-values, `alpha`, `flagged`, `recall`, `false_alarms` and `false_alarm_rate`.

    Examples
    --------
    >>> askance.evaluate(regressor, held_out, target="price")["crps"]
    """
    inputs = [os.fspath(given) for given in (model, table) if is_path(given)]
    if report is not None:
        check_output(os.fspath(report), inputs)
    model = given_model(model)
    if isinstance(model, TargetModel):
        roles = Roles(target_name(model, target), sample_weight).checked()
        metrics, make_page = _evaluate_predictor(model, table, roles, interval, flags)
    else:
        roles = Roles(None, sample_weight, labels=label or target, positive=positive).checked()
        metrics, make_page = _evaluate_detector(model, table, roles, flags)
    if report is not None:
        write_page(report, make_page(), inputs)
    return metrics


def _evaluate_predictor(
    model: TargetModel, given: TableLike, roles: Roles, coverage: float, flags: Any
) -> _Result:
    name, table = roles.target or "", open_table(given, formats_for(model, roles), **flags).whole()
    roles.require_rows(len(table), all_read=True)
    target = target_for(model, table, name)
    if not target.count():
        raise empty_target(table.label, name)
    features = table.features_for(model, name)
    known = _rows_with(target.is_not_null().to_numpy(), name)
    weights = roles.weights_of(table[known])
    if weights is not None and not weights.any():
        raise ValueError(f"{table.label}: Every weight is zero.")
    measure: Any = class_metrics if isinstance(model, Classifier) else regression_metrics
    metrics = measure(model, features[known], target[known], weights, coverage)

    def page(found: Findings) -> str:
        from ..report.targets import model_figures, target_page

        title = f"Predictions of {name} in {table.name}"
        lead = f"A {type(model).__name__}, measured on {counted(len(known), 'row')}."
        figures = model_figures(model, features, target, known)
        return target_page(title, lead, in_words(metrics), found, figures)

    def make_page() -> str:
        surprise: tuple[Array, Array | None]
        if isinstance(model, Regressor | Classifier):
            surprise = model.surprise(features, target)
        else:
            surprise = np.full(len(target), np.nan), None
            surprise[0][known] = -model.predict_distribution(features[known]).logpdf(target[known])
        scored = scored_targets(table, name, surprise, ALPHA, [model])
        return page(findings_of(table, scored, page))

    return metrics, make_page


def _evaluate_detector(model: Any, given: TableLike, roles: Roles, flags: Any) -> _Result:
    if (name := roles.labels) is None:
        raise ValueError("A detector is measured against labels. Name their column with --label.")
    if any(column.name == name and not column.left_out for column in model.columns_):
        raise ValueError(
            f"The model was fitted on the label {quoted(name)} itself. Fit it again, and leave "
            "that column out with --ignore."
        )
    table = open_table(given, formats_for(model, roles), **flags).whole()
    labels = np.asarray(roles.labels_of(table))
    roles.require_labels(table.label, labels)
    table.features_for(model, name)  # without a column, the figures would be of another model
    if isinstance(model, Detector):
        warn_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
    scored = score_rows(model, table, label=name)
    known = _rows_with(~np.isnan(labels), name)
    is_anomaly = labels[known] == 1
    flagged = None if scored.p_values is None else scored.flagged[known]
    metrics = detection_metrics(is_anomaly, scored.scores[known], flagged, scored.alpha)

    def page(found: Findings) -> str:
        from ..report.anomalies import anomaly_page

        others = f"the training rows of a {type(model).__name__}"
        return anomaly_page(table.name, others, found, scored, model, in_words(metrics), labels)

    return metrics, lambda: page(findings_of(table, scored, page))


def _rows_with(answered: NDArray[np.bool_], name: str) -> Rows:
    known = np.flatnonzero(answered)
    if missing := len(answered) - len(known):
        warn(f"Left out {counted(missing, 'row')} without {quoted(name)}.")
    return known
