"""`askance.evaluate`: a model, measured on rows whose answer is known."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from .._findings import Findings
from .._inputs import Input, Reader, open_table
from .._inputs.reader import is_path
from .._inputs.rows import empty_target
from .._sampling import Rows
from .._tables import Array, TableLike
from .._warnings import keeps_notes, warn
from ..classifier import Classifier
from ..detector import Detector
from ..distribution import ROWS_AT_ONCE
from ..files import check_output
from ..files.display import counted
from ..files.errors import quoted
from ..regressor import Regressor
from ..report.scored_rows import ScoredRows
from .cluster import Workers
from .defaults import ALPHA, COVERAGE
from .metrics import ClassMetrics, DetectionMetrics, Metrics, RegressionMetrics, in_words
from .models import TargetModel, given_model, target_for, target_name
from .roles import Roles
from .scoring import score_rows, warn_if_none_can_be_flagged
from .streaming import Destination, Outline, Page, Scorer, formats_for, stream_findings
from .targets import scored_targets

_Result = tuple[Metrics, Callable[[], Findings]]


@keeps_notes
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
    table : any table, or the path of a file, which may be larger than memory. It holds the
        answers as a column.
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
        metrics, findings = _evaluate_predictor(model, table, roles, interval, flags)
    else:
        roles = Roles(None, sample_weight, labels=label or target, positive=positive).checked()
        metrics, findings = _evaluate_detector(model, table, roles, flags)
    if report is not None:
        findings().report(report)
    return metrics


def _evaluate_predictor(
    model: TargetModel, given: TableLike, roles: Roles, coverage: float, flags: Any
) -> _Result:
    name = roles.target or ""
    reader, outline = _surveyed(model, given, roles, flags)
    target_for(model, outline.first, name)
    if name not in outline.filled:
        raise empty_target(reader.label, name)
    measured = (
        ClassMetrics(model, coverage)
        if isinstance(model, Classifier)
        else RegressionMetrics(model, coverage)
    )
    for part in reader.parts():
        for rows in part.slices(ROWS_AT_ONCE):
            if len(rows := rows[_answered(target_for(model, rows, name))]):
                weights = roles.weights_of(rows)
                weights = np.ones(len(rows)) if weights is None else weights
                measured.add(rows.features_for(model, name), target_for(model, rows, name), weights)
    _warn_of_unanswered(outline.rows - measured.means.rows, name)
    if not measured.means.weight:
        raise ValueError(f"{reader.label}: Every weight is zero.")
    metrics = measured.result()

    def page(found: Findings, rows: Input, _: ScoredRows) -> str:
        from ..report.targets import model_figures, target_page

        title = f"Predictions of {name} in {rows.name}"
        lead = f"A {type(model).__name__}, measured on {counted(measured.means.rows, 'row')}."
        features, target = rows.features_for(model, name), target_for(model, rows, name)
        figures = model_figures(model, features, target, np.arange(len(rows)))
        return target_page(title, lead, in_words(metrics), found, figures)

    return metrics, partial(_findings, reader, partial(_surprising, model, name), page)


def _surprising(model: TargetModel, name: str, rows: Input) -> ScoredRows:
    features, target = rows.features_for(model, name), target_for(model, rows, name)
    surprise: tuple[Array, Array | None]
    if isinstance(model, Regressor | Classifier):
        surprise = model.surprise(features, target)
    else:
        surprise = -model.predict_distribution(features).logpdf(target), None
    return scored_targets(rows, name, surprise, ALPHA, [model])


def _evaluate_detector(model: Any, given: TableLike, roles: Roles, flags: Any) -> _Result:
    if (name := roles.labels) is None:
        raise ValueError("A detector is measured against labels. Name their column with --label.")
    if any(column.name == name and not column.left_out for column in model.columns_):
        raise ValueError(
            f"The model was fitted on the label {quoted(name)} itself. Fit it again, and leave "
            "that column out with --ignore."
        )
    reader, outline = _surveyed(model, given, roles, flags)
    roles.labels_of(outline.first)
    outline.first.features_for(model, name)  # without a column, this would be another model
    if isinstance(model, Detector):
        warn_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
    scorer, measured = partial(score_rows, model, label=name), DetectionMetrics()
    for part in reader.parts():
        labels = np.asarray(roles.labels_of(part))
        if len(known := np.flatnonzero(~np.isnan(labels))):
            measured.add(scorer(part.without_original()[known]), labels[known])
    roles.require_labels(reader.label, np.array(list(measured.ranking.rows), float))
    _warn_of_unanswered(outline.rows - measured.ranking.rows.total(), name)
    metrics = measured.result()

    def page(found: Findings, rows: Input, scored: ScoredRows) -> str:
        from ..report.anomalies import anomaly_page

        others = f"the training rows of a {type(model).__name__}"
        true, scores, _ = measured.ranking.kept()
        ranked = (true, scores[:, 0]) if len(measured.ranking.rows) > 1 else None
        return anomaly_page(rows.name, others, found, scored, model, in_words(metrics), ranked)

    return metrics, partial(_findings, reader, scorer, page)


def _surveyed(model: Any, table: TableLike, roles: Roles, flags: Any) -> tuple[Reader, Outline]:
    reader = open_table(table, formats_for(model, roles), **flags)
    outline = reader.survey(Outline)
    roles.require_rows(outline.rows, all_read=True)
    return reader, outline


def _findings(reader: Reader, scorer: Scorer, page: Page) -> Findings:
    return stream_findings(
        reader, scorer, page, Destination(None, [reader.label]), Workers(), top=0
    )


def _answered(answers: pl.Series) -> Rows:
    return np.flatnonzero(answers.is_not_null().to_numpy())


def _warn_of_unanswered(rows: int, name: str) -> None:
    if rows:
        warn(f"Left out {counted(rows, 'row')} without {quoted(name)}.")
