"""`askance predict`: a saved model's answers for new rows."""

import sys
from argparse import Namespace
from functools import partial

import numpy as np
import polars as pl

from .._tables import Array
from ..detector import Detector
from ..distribution import ROWS_AT_ONCE, Predictor
from ..files.display import counted, rounded
from ..regressor import Regressor
from .arguments import DEFAULT_COVERAGE
from .cluster import answered
from .inputs import Input, Stream, kinds_of
from .models import load_model
from .outputs import check_outputs, write_table
from .scoring import detector_findings, note_if_none_can_be_flagged
from .sweeping import sweep
from .terminal import Shown, as_many_as_fit, print_table, user_column


def run(options: Namespace) -> None:
    check_outputs(options)
    model = load_model(options)
    stream = Stream(options.table, options, kinds_of(model))
    outline = stream.outline(options.target)
    if not isinstance(model, Predictor):
        if isinstance(model, Detector):
            note_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
        sweep(options, stream, partial(detector_findings, model))
        return
    name = options.target or model.target_
    # Every part must get the same columns, so all are asked whether they have the target.
    surprises = bool(options.target) or name in outline.filled
    answer = partial(_predictions, options, model, surprises)
    if options.output is None and sys.stdout.isatty():
        first = next(stream.parts())
        top = Input(first.path, first.source.take(first.source.positions[: options.top]))
        _preview(top, answer(top), outline.rows)
    else:
        answers = answered(options, answer, stream.parts())
        write_table(options, ((part.source, added) for part, added in answers))


def _predictions(
    options: Namespace, model: Predictor, surprises: bool, table: Input
) -> pl.DataFrame:
    name = options.target or model.target_
    features = table.features_for(model, name)
    pieces = [_summaries(options, model, rows) for rows in features.iter_slices(ROWS_AT_ONCE)]
    added = {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
    if isinstance(model, Regressor):
        added["unfamiliarity_p_value"] = model.unfamiliarity(features).p_value
        if surprises:
            added["surprise_p_value"] = model.surprise(features, table.target(name)).p_value
    return pl.DataFrame(added, nan_to_null=True)


def _summaries(options: Namespace, model: Predictor, rows: pl.DataFrame) -> dict[str, Array]:
    distribution = model.predict_distribution(rows)
    added = {"mean": distribution.mean(), "median": distribution.median()}
    if levels := options.quantiles:
        names = [f"quantile_{level}" for level in levels]
        added |= dict(zip(names, distribution.quantile(levels).T, strict=True))
    if options.interval or not levels:
        coverage = options.interval or DEFAULT_COVERAGE
        names = [f"{end}_{100 * coverage:g}" for end in ("lower", "upper")]
        added |= dict(zip(names, distribution.interval(coverage).T, strict=True))
    return added


def _preview(table: Input, added: pl.DataFrame, rows: int) -> None:
    answers = [
        Shown(
            cells.name.replace("_p_value", " p"),
            ["" if value is None else rounded(value) for value in cells],
            numeric=True,
        )
        for cells in added
    ]
    pairs = zip(table.source.original, table.source.typed.dtypes, strict=True)
    own = (user_column(cells, dtype.is_numeric()) for cells, dtype in pairs)
    print_table([*as_many_as_fit(own, answers), *answers])
    if rows > added.height:
        print(f"\nThe first {added.height} of {counted(rows, 'row')}. Write all with -o FILE.")
