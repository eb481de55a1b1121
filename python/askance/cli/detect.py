"""`askance detect`: a table's strange rows."""

from argparse import Namespace
from collections.abc import Callable

import numpy as np

from ..files.display import counted
from ..files.errors import quoted
from ..regressor import Regressor
from ..report.findings import Findings
from .arguments import DEFAULT_ALPHA, refuse
from .cross_fitting import cross_fit
from .inputs import kinds_of, read_input
from .messages import note
from .models import fit_detector, fit_settings
from .outputs import check_outputs, write_report, write_table
from .scoring import added_columns, can_flag, detector_findings, target_findings
from .terminal import print_strangest

_ABSURD_TARGET = 1e30  # gets the smallest p-value that a Regressor can give
# Pages are made on request, because Matplotlib is slow to import.
_Result = tuple[Findings, Callable[[], str]]


def run(options: Namespace) -> None:
    check_outputs(options)
    findings, make_page = (_strange_rows if options.target is None else _odd_targets)(options)
    page = make_page() if options.report else None
    present(options, findings)
    if page:
        write_report(options, page)


def present(options: Namespace, findings: Findings) -> None:
    if options.output is None:
        print_strangest(findings, options.top)
    else:
        write_table(options, findings.source, added_columns(findings))
        note(findings.summary())


def _strange_rows(options: Namespace) -> _Result:
    refuse(options, "--effort", "needs --target: a detector has nothing to tune")
    own = options.normal is None
    training = read_input(options.table if own else options.normal, options)
    detector = fit_detector(options, training, contaminated=own)
    table = training if own else read_input(options.table, options, kinds_of(detector))
    features = table.features_for(detector)
    findings = detector_findings(detector, table.source, features, trained_on_them=own)

    def make_page() -> str:
        from ..report.anomalies import anomaly_page

        compared_with = "the table's other rows" if own else training.name
        return anomaly_page(table.name, compared_with, findings, detector, features)

    return findings, make_page


def _odd_targets(options: Namespace) -> _Result:
    own = options.normal is None
    training = read_input(options.table if own else options.normal, options)
    settings = fit_settings(options, training)
    model = Regressor(options.effort or ("fast" if own else "default"), **settings)
    table, target = training, training.target(options.target)
    features = training.features(options.target)
    alpha = options.alpha or DEFAULT_ALPHA
    if own:
        scored, models = cross_fit(model, features, target)
    else:
        models = [model.fit(features, target)]
        table = read_input(options.table, options, kinds_of(model))
        features, target = table.features_for(model), table.target(options.target)
        scored = model.surprise(features, target)
        can_flag(alpha, model.surprise(features[:1], [_ABSURD_TARGET]).p_value[0])
    if gaps := target.null_count():
        note(f"No score for the {counted(gaps, 'row')} without {quoted(target.name)}.")
    findings = target_findings(table.source, features, target, scored, alpha, models)

    def make_page() -> str:
        from ..report.regression import regression_page

        unseen = np.arange(0, len(target), len(models))
        title = f"Odd values of {target.name} in {table.name}"
        return regression_page(
            title, findings.summary(), {}, findings, models[0], features, target, unseen
        )

    return findings, make_page
