"""`askance evaluate`: a saved model, measured on rows whose answer is known."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

import numpy as np

from .._sampling import Rows
from .._tables import Array
from ..detector import Detector
from ..distribution import Predictor
from ..files.display import counted
from ..files.errors import quoted
from ..regressor import Regressor
from .arguments import DEFAULT_ALPHA, DEFAULT_COVERAGE
from .inputs import Input, empty_target, kinds_of, read_input
from .messages import note
from .metrics import Metrics, detection_metrics, in_words, regression_metrics
from .models import load_model
from .outputs import check_outputs, write_report
from .scoring import detector_findings, note_if_none_can_be_flagged, target_findings
from .terminal import print_facts, print_json

_Result = tuple[Metrics, Callable[[], str]]
_LABELS = {"1": 1, "1.0": 1, "true": 1, "yes": 1, "0": 0, "0.0": 0, "false": 0, "no": 0}


def run(options: Namespace) -> None:
    check_outputs(options)
    model = load_model(options)
    evaluate = _evaluate_predictor if isinstance(model, Predictor) else _evaluate_detector
    metrics, make_page = evaluate(options, model)
    if options.report:
        write_report(options, make_page())
    if options.json:
        print_json(metrics)
    else:
        print_facts(in_words(metrics))


def _evaluate_predictor(options: Namespace, model: Predictor) -> _Result:
    if not (name := options.target or model.target_):
        raise ValueError("The model does not know its target's name. Give it with --target.")
    table = read_input(options.table, options, kinds_of(model))
    target = table.target(name)
    if not target.count():
        raise empty_target(table.path, name)
    features, y = table.features_for(model, name), target.to_numpy()
    known = _rows_with(y, name)
    coverage = options.interval or DEFAULT_COVERAGE
    metrics = regression_metrics(model, features[known], y[known], coverage)

    def make_page() -> str:
        from ..report.regression import regression_page

        scored: tuple[Array, Array | None]
        if isinstance(model, Regressor):
            scored = model.surprise(features, y)
        else:
            scored = np.full(len(y), np.nan), None
            scored[0][known] = -model.predict_distribution(features[known]).logpdf(y[known])
        findings = target_findings(table.source, features, target, scored, DEFAULT_ALPHA, [model])
        title = f"Predictions of {name} in {table.name}"
        lead = f"A saved {type(model).__name__}, measured on {counted(len(known), 'row')}."
        facts = in_words(metrics)
        return regression_page(title, lead, facts, findings, model, features, target, known)

    return metrics, make_page


def _evaluate_detector(options: Namespace, model: Any) -> _Result:
    if (name := options.label) is None:
        raise ValueError("A detector is measured against labels. Name their column with --label.")
    if any(column.name == name and not column.left_out for column in model.columns_):
        raise ValueError(
            f"The model was fitted on the label {quoted(name)} itself. Fit it again, and leave "
            "that column out with --ignore."
        )
    table = read_input(options.table, options, kinds_of(model) | {name: "category"})
    labels = _labels(table, name, options.positive)
    if isinstance(model, Detector):
        note_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
    findings = detector_findings(model, table, label=name)
    known = _rows_with(labels, name)
    is_anomaly = labels[known] == 1
    flagged = None if findings.p_values is None else findings.flagged[known]
    metrics = detection_metrics(is_anomaly, findings.scores[known], flagged, findings.alpha)

    def make_page() -> str:
        from ..report.anomalies import anomaly_page

        features = table.features_for(model, name)
        compared_with = f"the training rows of a saved {type(model).__name__}"
        facts = in_words(metrics)
        return anomaly_page(table.name, compared_with, findings, model, features, facts, labels)

    return metrics, make_page


def _labels(table: Input, name: str, positive: str | None) -> Array:
    """1 for an anomaly, 0 for a normal row, and NaN for a gap."""
    table.require([name], "named by --label")
    cells = table.source.typed.get_column(name).alias("")
    if positive is not None:
        labels = cells == positive
        if not labels.any():
            raise ValueError(f"{table.path}: No row has {quoted(positive)} as its {quoted(name)}.")
    else:
        labels = cells.str.to_lowercase().replace_strict(_LABELS, default=None)
    if len(strays := cells.filter(labels.is_null()).drop_nulls()):
        raise ValueError(
            f"{table.path}: The label {quoted(name)} holds {quoted(strays[0])}, which is not 0, 1, "
            "true or false. Say which value marks an anomaly with --positive."
        )
    if not labels.count():
        raise ValueError(f"{table.path}: The label {quoted(name)} is empty in every row.")
    return labels.cast(float).to_numpy()


def _rows_with(answers: Array, name: str) -> Rows:
    known = np.flatnonzero(~np.isnan(answers))
    if gaps := len(answers) - len(known):
        note(f"Left out {counted(gaps, 'row')} without {quoted(name)}.")
    return known
