"""`askance predict`: a saved model's answers for new rows."""

import sys
from argparse import Namespace

import polars as pl

from ..distribution import Predictor
from ..files.display import counted, rounded
from ..regressor import Regressor
from .arguments import DEFAULT_COVERAGE
from .detect import present
from .inputs import Input, kinds_of, read_input
from .models import load_model
from .outputs import check_outputs, write_table
from .scoring import detector_findings
from .terminal import Shown, as_many_as_fit, print_table, user_column


def run(options: Namespace) -> None:
    check_outputs(options)
    model = load_model(options)
    table = read_input(options.table, options, kinds_of(model))
    if not isinstance(model, Predictor):
        present(options, detector_findings(model, table.source, table.features_for(model)))
    elif options.output is None and sys.stdout.isatty():
        _preview(table, _predictions(options, model, table), options.top)
    else:
        write_table(options, table.source, _predictions(options, model, table))


def _predictions(options: Namespace, model: Predictor, table: Input) -> pl.DataFrame:
    name = options.target or model.target_
    features = table.features_for(model, name)
    distribution = model.predict_distribution(features)
    added = {"mean": distribution.mean(), "median": distribution.median()}
    if levels := options.quantiles:
        names = [f"quantile_{level}" for level in levels]
        added |= dict(zip(names, distribution.quantile(levels).T, strict=True))
    if options.interval or not levels:
        coverage = options.interval or DEFAULT_COVERAGE
        names = [f"{end}_{100 * coverage:g}" for end in ("lower", "upper")]
        added |= dict(zip(names, distribution.interval(coverage).T, strict=True))
    if isinstance(model, Regressor):
        added["unfamiliarity_p_value"] = model.unfamiliarity(features).p_value
        cells = table.source.typed.get_column(name, default=None)
        if options.target or (cells is not None and cells.count()):
            added["surprise_p_value"] = model.surprise(features, table.target(name)).p_value
    return pl.DataFrame(added, nan_to_null=True)


def _preview(table: Input, added: pl.DataFrame, count: int) -> None:
    answers = [
        Shown(
            cells.name.replace("_p_value", " p"),
            ["" if value is None else rounded(value) for value in cells],
            numeric=True,
        )
        for cells in added.head(count)
    ]
    pairs = zip(table.source.original.head(count), table.source.typed.dtypes, strict=True)
    own = (user_column(cells, dtype.is_numeric()) for cells, dtype in pairs)
    print_table([*as_many_as_fit(own, answers), *answers])
    if added.height > count:
        print(f"\nThe first {count} of {counted(added.height, 'row')}. Write all with -o FILE.")
