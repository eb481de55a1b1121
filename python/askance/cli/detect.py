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
from .inputs import Input, Outline, Stream, empty_target, kinds_of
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
    outline = stream.survey(Outline)
    if options.target in outline.columns - outline.filled:
        raise empty_target(stream.label, options.target)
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
    scorer: Regressor | CrossFit
    if options.normal:
        scorer = model.fit(training.sample, training.target)
        note_if_none_can_be_flagged(alpha, model.smallest_p_value_)
    else:
        scorer = CrossFit(model, training.sample, training.target, training.positions)
        model = scorer.models[0]
    judge = partial(_judge_targets, scorer, name, alpha)
    table, findings = sweep(options, _table_for(options, training, model), judge)
    if gaps := findings.totals.rows - findings.totals.scored:
        note(f"No score for the {counted(gaps, 'row')} without {quoted(name)}.")
    if options.report:
        from ..report.regression import regression_page

        folds = len(scorer.models) if isinstance(scorer, CrossFit) else 1
        unseen = np.flatnonzero(table.source.positions % folds == 0)
        title = f"Odd values of {name} in {table.name}"
        features, target = table.features_for(model), table.target(name)
        page = regression_page(
            title, findings.summary(), {}, findings, model, features, target, unseen
        )
        write_report(options, page)


def _judge_targets(scorer: Regressor | CrossFit, name: str, alpha: float, table: Input) -> Findings:
    target = table.target(name)
    if not isinstance(scorer, CrossFit):
        models, features = [scorer], table.features_for(scorer)
        scored = scorer.surprise(features, target)
    else:
        models, features = scorer.models, table.features_for(scorer.models[0])
        scored = scorer.surprise(features, target, table.source.positions)
    return target_findings(table.source, features, target, scored, alpha, models)
