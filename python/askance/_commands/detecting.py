"""`askance.detect`: a table's strange rows, or its odd targets."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import polars as pl

from .. import _core
from .._estimator import Names, warn_of_left_out
from .._findings import Findings
from .._inputs import Input
from .._running import Seed
from .._sampling import Rows
from .._tables import TableLike, to_table, to_target
from .._warnings import warn, warn_of_missing_targets
from ..detector import Detector
from ..files.display import counted
from ..files.errors import quoted
from ..regressor import Regressor
from ..report.scored_rows import ScoredRows
from .cluster import connected
from .defaults import ALPHA, TOP_ROWS
from .scoring import score_rows, scored_targets, warn_if_none_can_be_flagged
from .streaming import Destination, Page, Scorer, detector_page, open_for, stream_findings
from .training import FitSettings, Training, read_training


def detect(
    table: TableLike,
    normal: TableLike = None,
    target: str | None = None,
    *,
    alpha: float = ALPHA,
    effort: Literal["fast", "default", "thorough"] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    top: int = TOP_ROWS,
    **flags: Any,
) -> Findings:
    """Finds a table's strange rows and says why, as `askance detect` does.

    Parameters
    ----------
    table : any table, or the path of a file, which may be larger than memory.
    normal : a table or a path to learn what is normal from. By default each row of `table` is
        compared with its other rows.
    target : a numeric column. Rows are then scored by how unlikely it is, given their other cells.
    alpha : the share of normal rows that may be flagged.
    effort : with `target`, as for `Regressor`. It is "fast" without `normal`, else "default".
    ignore, categorical, random_state, n_jobs : as for `Detector`.
    output : a file to write the table to, with the columns of `Findings.rows` added.
    scheduler : the address of a Dask cluster to work on.
    top : how many of the strangest rows to keep for printing.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    `Findings`, with `rows`, `cells`, `causes` and `report(path)`.

    Examples
    --------
    >>> found = askance.detect("this_month.csv", normal="last_month.csv")
    >>> found.rows.filter("is_anomaly")["reason"]
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha!r}")
    if effort is not None and target is None:
        raise ValueError("effort needs a target: a detector has nothing to tune")
    destination = Destination.checked(output, table, normal)
    settings, alone = FitSettings(ignore, categorical, random_state, n_jobs), normal is None
    with connected(scheduler) as workers:
        reader = settings.open(table if alone else normal, flags)
        training = read_training(reader, settings, target, workers)
        if target is None:
            model, scorer, page = _strange_rows(training, alpha, alone)
        else:
            regressor = Regressor(effort or ("fast" if alone else "default"), **training.settings)
            model, scorer, page = _odd_targets(regressor, training, alpha, alone)
        if not alone:
            reader = open_for(model, table, target, flags)[0]
        found = stream_findings(reader, scorer, page, destination, workers, top)
    totals = found._strangest.totals
    if target is not None and (unscored := totals.rows - totals.scored):
        warn(f"No score for the {counted(unscored, 'row')} without {quoted(target)}.")
    return found


def _strange_rows(training: Training, alpha: float, alone: bool) -> tuple[Any, Scorer, Page]:
    detector = Detector(alpha, contaminated=alone, **training.settings).fit(training.sample)
    warn_if_none_can_be_flagged(alpha, detector.smallest_p_value_)
    scorer = partial(score_rows, detector, sampled=training.positions if alone else None)
    compared_with = "the table's other rows" if alone else training.reader.name
    return detector, scorer, detector_page(detector, compared_with)


def _odd_targets(
    model: Regressor, training: Training, alpha: float, alone: bool
) -> tuple[Any, Scorer, Page]:
    name = training.target.name
    if not alone:
        warn_of_missing_targets(training.rows_without_target)
        scorer = _TargetScorer(name, alpha, [model.fit(training.sample, training.target)])
        warn_if_none_can_be_flagged(alpha, model.smallest_p_value_)
        return model, scorer, scorer.page
    arguments = to_target(training.target), training.positions, training.sample.train_members
    cross = model._call_fit(
        to_table(training.sample), *arguments, fit=_core.CrossFitRegressor.fit, target=name
    )
    models = [Regressor(model.effort, **training.settings)._adopt(m) for m in cross.models]
    warn_of_left_out(models[0].columns_)
    scorer = _TargetScorer(name, alpha, models, cross)
    return models[0], scorer, scorer.page


@dataclass(frozen=True)
class _TargetScorer:
    name: str
    alpha: float
    models: list[Regressor]
    cross: _core.CrossFitRegressor | None = None

    def __call__(self, rows: Input) -> ScoredRows:
        model = self.models[0]
        if self.cross is None:
            surprise: Any = model.surprise(
                rows.features_for(model, self.name), rows.target(self.name)
            )
        else:
            surprise = self.cross.surprise(model._run(), *self._arguments(rows))
        return scored_targets(rows, self.name, surprise, self.alpha, self.models, self._folds(rows))

    def page(self, rows: Input, scored: ScoredRows, causes: pl.DataFrame) -> str:
        from ..report.regression import regression_page  # Matplotlib is slow to import

        model, title = self.models[0], f"Odd values of {self.name} in {rows.name}"
        features, target = rows.features_for(model, self.name), rows.target(self.name)
        unseen = np.flatnonzero(self._folds(rows) == 0)
        return regression_page(title, scored.summary(), {}, scored, model, features, target, unseen)

    def _arguments(self, rows: Input) -> tuple[_core.Table, Any, Rows]:
        features = to_table(rows.features(self.name))
        return features, to_target(rows.target(self.name)), rows.source.positions

    def _folds(self, rows: Input) -> Rows:
        if self.cross is None:
            return np.zeros(len(rows), np.intp)
        return np.array(self.cross.folds(*self._arguments(rows)))
