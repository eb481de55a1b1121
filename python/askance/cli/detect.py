"""`askance detect`: a table's strange rows."""

from argparse import Namespace
from functools import partial

import numpy as np

from ..files.display import counted
from ..files.errors import quoted
from ..regressor import Regressor
from ..report.findings import Findings
from .arguments import DEFAULT_ALPHA, refuse
from .cross_fitting import CrossFit
from .inputs import Input, Stream, kinds_of
from .messages import note
from .models import new_detector
from .outputs import check_outputs, write_report
from .scoring import detector_findings, note_if_none_can_be_flagged, target_findings
from .sweeping import sweep
from .training import Training, read_training


def run(options: Namespace) -> None:
    check_outputs(options)
    if options.target is None:
        refuse(options, "--effort", "needs --target: a detector has nothing to tune")
    training = read_training(options.normal or options.table, options)
    (_strange_rows if options.target is None else _odd_targets)(options, training)


def _table_for(options: Namespace, training: Training, model: object) -> Stream:
    if not options.normal:
        return training.stream
    stream = Stream(options.table, options, kinds_of(model))
    stream.outline(options.target)
    return stream


def _strange_rows(options: Namespace, training: Training) -> None:
    own = not options.normal
    detector = new_detector(options, training.settings, contaminated=own).fit(training.sample)
    note_if_none_can_be_flagged(detector.alpha, detector.smallest_p_value_)
    judge = partial(detector_findings, detector, sampled=training.positions if own else None)
    table, findings = sweep(options, _table_for(options, training, detector), judge)
    if options.report:
        from ..report.anomalies import anomaly_page  # Matplotlib is slow to import

        compared_with = "the table's other rows" if own else training.stream.name
        features = table.features_for(detector)
        write_report(options, anomaly_page(table.name, compared_with, findings, detector, features))


def _odd_targets(options: Namespace, training: Training) -> None:
    model = Regressor(
        options.effort or ("default" if options.normal else "fast"), **training.settings
    )
    alpha, name = options.alpha or DEFAULT_ALPHA, options.target
    if options.normal:
        models = [model.fit(training.sample, training.target)]
        note_if_none_can_be_flagged(alpha, model.smallest_p_value_)
        judge = partial(_judge_targets, models, None, name, alpha)
    else:
        cross = CrossFit(model, training.sample, training.target, training.positions)
        models, model = cross.models, cross.models[0]
        judge = partial(_judge_targets, models, cross, name, alpha)
    table, findings = sweep(options, _table_for(options, training, model), judge)
    if gaps := findings.totals.rows - findings.totals.scored:
        note(f"No score for the {counted(gaps, 'row')} without {quoted(name)}.")
    if options.report:
        from ..report.regression import regression_page

        unseen = np.flatnonzero(table.source.positions % len(models) == 0)
        title = f"Odd values of {name} in {table.name}"
        features, target = table.features_for(model), table.target(name)
        page = regression_page(
            title, findings.summary(), {}, findings, model, features, target, unseen
        )
        write_report(options, page)


def _judge_targets(
    models: list[Regressor], cross: CrossFit | None, name: str, alpha: float, table: Input
) -> Findings:
    target, features = table.target(name), table.features_for(models[0])
    if cross:
        scored = cross.surprise(features, target, table.source.positions)
    else:
        scored = models[0].surprise(features, target)
    return target_findings(table.source, features, target, scored, alpha, models)
