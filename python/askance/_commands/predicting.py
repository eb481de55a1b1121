"""`askance.predict`: a model's answers, for a file that may be larger than memory."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from .._findings import Findings
from .._inputs import Input, Reader
from .._tables import TableLike
from .._warnings import keeps_notes
from ..classifier import Classifier
from ..detector import Detector
from ..regressor import Regressor
from ..report.scored_rows import ScoredRows
from .answers import Answerer
from .cluster import connected
from .defaults import TOP_ROWS
from .matching import changed_columns
from .models import TargetModel, given_model
from .scoring import score_rows, warn_if_none_can_be_flagged
from .streaming import Destination, Outline, Page, Scorer, detector_page, open_for, stream_findings


@keeps_notes
def predict(
    model: Any,
    table: TableLike,
    target: str | None = None,
    *,
    quantiles: Sequence[float] | None = None,
    interval: float | None = None,
    explain: bool = False,
    output: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    top: int = TOP_ROWS,
    **flags: Any,
) -> Findings:
    """Applies a model to new rows, as `askance predict` does.

    Parameters
    ----------
    model : a fitted model, or the path of a saved one.
    table : any table, or the path of a file, which may be larger than memory.
    target : the column of the true targets, if the model knows it by another name or by none.
    quantiles : the levels of quantiles to give for a numeric target.
    interval : the coverage of the intervals, or of the sets of classes. It is 0.9 by default.
    explain : whether to add each column's part in each prediction.
    output : a file to write the table to, with the added columns.
    scheduler : the address of a Dask cluster to work on.
    top : how many rows to keep for printing.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    `Findings`. For a model of a target, its `predictions` has the added columns, and the flagged
    rows are those that are unlike the training rows or whose target is surprising.

    Examples
    --------
    >>> askance.predict("flats.askance", "new.csv").predictions["median"]
    """
    destination = Destination.checked(output, table, model)
    model = given_model(model)
    scorer: Scorer
    if isinstance(model, TargetModel):
        reader, outline, answerer = _open(model, table, target, quantiles, interval, explain, flags)
        scorer, page = answerer, _predictions_page(answerer)
    else:
        if target or quantiles or interval or explain:
            raise ValueError("target, quantiles, interval and explain are for a model of a target")
        reader, outline = open_for(model, table, None, flags)
        if isinstance(model, Detector):
            warn_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
        scorer = partial(score_rows, model)
        page = detector_page(model, f"the training rows of a {type(model).__name__}")
    changes = changed_columns(model, outline.first, [target, getattr(model, "target_", None)])
    with connected(scheduler) as workers:
        return stream_findings(reader, scorer, page, destination, workers, top, changes)


class Preview(NamedTuple):
    """The first rows of a table, with their predictions."""

    rows: Input
    added: pl.DataFrame
    whole_rows: int


def preview(model: TargetModel, table: TableLike, top: int, flags: Any, **asked: Any) -> Preview:
    """Predicts only what a terminal shows. `asked` are keywords of `predict`."""
    reader, outline, answerer = _open(model, table, flags=flags, **asked)
    first = next(next(reader.parts()).slices(top))
    return Preview(first, answerer.answers(first), outline.rows)


def _open(
    model: TargetModel,
    table: TableLike,
    target: str | None,
    quantiles: Sequence[float] | None,
    interval: float | None,
    explain: bool,
    flags: Any,
) -> tuple[Reader, Outline, Answerer]:
    kind = type(model).__name__
    if explain and not isinstance(model, Regressor | Classifier):
        raise ValueError(f"A {kind} cannot explain its predictions.")
    if quantiles and isinstance(model, Classifier):
        raise ValueError("A Classifier has no quantiles.")
    reader, outline = open_for(model, table, target, flags)
    name = target or model.target_
    # Without one of its columns, the model's intervals and chances would not hold.
    outline.first.features_for(model, name)
    has_target = target is not None or name in outline.filled
    return reader, outline, Answerer(model, name, has_target, quantiles, interval, explain)


def _predictions_page(answerer: Answerer) -> Page:
    def page(found: Findings, rows: Input, _: ScoredRows) -> str:
        from ..report.predictions import predictions_page  # Matplotlib is slow to import

        return predictions_page(found, answerer.model, rows, answerer.target, answerer.has_target)

    return page
