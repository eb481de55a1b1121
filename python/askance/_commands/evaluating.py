"""`askance.evaluate`: a model, measured on rows whose answer is known."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from .._column_format import ColumnFormat
from .._findings import write_page
from .._inputs import Input, open_table
from .._inputs.reader import formats_of, is_path
from .._inputs.rows import empty_target
from .._inputs.text_columns import read_values
from .._loading import load
from .._sampling import Rows
from .._tables import Array, TableLike
from .._warnings import warn
from ..detector import Detector
from ..distribution import Predictor
from ..files import check_output
from ..files.display import cell_text, counted
from ..files.errors import quoted
from ..regressor import Regressor
from .defaults import ALPHA, COVERAGE
from .metrics import Metrics, detection_metrics, in_words, regression_metrics
from .scoring import score_rows, scored_targets, warn_if_none_can_be_flagged

_Result = tuple[Metrics, Callable[[], str]]


def evaluate(
    model: Any,
    table: TableLike,
    target: str | None = None,
    *,
    label: str | None = None,
    positive: object = None,
    interval: float = COVERAGE,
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
    interval : the coverage of the intervals that are checked.
    report : a file to write an HTML page to.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    The figures by name, with NaN for one that the rows cannot give. Beside `rows`, a model of a
    target has `crps`, `rmse`, `mae`, `log_likelihood`, `interval`, `coverage` and
    `interval_width`. A detector has `anomalies`, `auroc` and `average_precision` and, if it gives
    p-values, `alpha`, `flagged`, `recall`, `false_alarms` and `false_alarm_rate`.

    Examples
    --------
    >>> askance.evaluate(regressor, held_out, target="price")["crps"]
    """
    inputs = [os.fspath(given) for given in (model, table) if is_path(given)]
    if report is not None:
        check_output(os.fspath(report), inputs)
    model = load(model) if is_path(model) else model
    if isinstance(model, Predictor):
        metrics, make_page = _evaluate_predictor(model, table, target, interval, flags)
    else:
        metrics, make_page = _evaluate_detector(model, table, label or target, positive, flags)
    if report is not None:
        write_page(report, make_page(), inputs)
    return metrics


def _evaluate_predictor(
    model: Predictor, given: TableLike, target_name: str | None, coverage: float, flags: Any
) -> _Result:
    if not (name := target_name or model.target_):
        raise ValueError("The model does not know its target's name. Give it with --target.")
    table = open_table(given, formats_of(model), **flags).whole()
    target = table.target(name)
    if not target.count():
        raise empty_target(table.label, name)
    features, y = table.features_for(model, name), target.to_numpy()
    known = _rows_with(y, name)
    metrics = regression_metrics(model, features[known], y[known], coverage)

    def make_page() -> str:
        from ..report.regression import regression_page

        surprise: tuple[Array, Array | None]
        if isinstance(model, Regressor):
            surprise = model.surprise(features, y)
        else:
            surprise = np.full(len(y), np.nan), None
            surprise[0][known] = -model.predict_distribution(features[known]).logpdf(y[known])
        scored = scored_targets(table, name, surprise, ALPHA, [model])
        title = f"Predictions of {name} in {table.name}"
        lead = f"A {type(model).__name__}, measured on {counted(len(known), 'row')}."
        facts = in_words(metrics)
        return regression_page(title, lead, facts, scored, model, features, target, known)

    return metrics, make_page


def _evaluate_detector(
    model: Any, given: TableLike, name: str | None, positive: object, flags: Any
) -> _Result:
    if name is None:
        raise ValueError("A detector is measured against labels. Name their column with --label.")
    if any(column.name == name and not column.left_out for column in model.columns_):
        raise ValueError(
            f"The model was fitted on the label {quoted(name)} itself. Fit it again, and leave "
            "that column out with --ignore."
        )
    table = open_table(given, formats_of(model), [name], **flags).whole()
    labels = _labels(table, name, positive)
    if isinstance(model, Detector):
        warn_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
    scored = score_rows(model, table, label=name)
    known = _rows_with(labels, name)
    is_anomaly = labels[known] == 1
    flagged = None if scored.p_values is None else scored.flagged[known]
    metrics = detection_metrics(is_anomaly, scored.scores[known], flagged, scored.alpha)

    def make_page() -> str:
        from ..report.anomalies import anomaly_page

        features = table.features_for(model, name)
        compared_with = f"the training rows of a {type(model).__name__}"
        facts = in_words(metrics)
        return anomaly_page(table.name, compared_with, scored, model, features, facts, labels)

    return metrics, make_page


def _labels(table: Input, name: str, positive: object) -> Array:
    """1 for an anomaly, 0 for a normal row, and NaN for a missing label."""
    table.require([name], "which is the label")
    cells = table.typed.get_column(name).alias("")
    if positive is not None:
        labels = cells == (positive := cell_text(positive))
        if not labels.any():
            raise ValueError(f"{table.label}: No row has {quoted(positive)} as its {quoted(name)}.")
    else:
        labels = read_values(cells, ColumnFormat("boolean"))[0]
    if len(others := cells.filter(labels.is_null()).drop_nulls()):
        raise ValueError(
            f"{table.label}: The label {quoted(name)} holds {quoted(others[0])}, which is not "
            "0, 1, true or false. Say which value marks an anomaly with --positive."
        )
    if not labels.count():
        raise ValueError(f"{table.label}: The label {quoted(name)} is empty in every row.")
    return labels.cast(float).to_numpy()


def _rows_with(answers: Array, name: str) -> Rows:
    known = np.flatnonzero(~np.isnan(answers))
    if missing := len(answers) - len(known):
        warn(f"Left out {counted(missing, 'row')} without {quoted(name)}.")
    return known
