"""`askance.detect`: a table's strange rows, or its odd targets."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._estimator import Names, warn_of_left_out
from .._findings import Findings
from .._inputs import Input
from .._running import Seed
from .._sampling import Rows
from .._tables import TableLike, to_groups, to_table, to_target, to_weights
from .._warnings import keeps_notes, warn, warn_of_missing_targets
from ..files.display import counted
from ..files.errors import quoted
from ..report.scored_rows import ScoredRows
from .cluster import connected
from .defaults import ALPHA, TOP_ROWS
from .fitting import Effort, fit_detector, fit_predictor, predictor_for
from .matching import absent_columns, changed_columns
from .models import target_for
from .roles import Roles
from .scoring import score_rows, warn_if_none_can_be_flagged
from .streaming import Destination, Page, Scorer, detector_page, open_for, stream_findings
from .targets import scored_targets
from .training import FitSettings, Training, read_training


@keeps_notes
def detect(
    table: TableLike,
    normal: TableLike = None,
    target: str | None = None,
    *,
    alpha: float = ALPHA,
    effort: Effort | None = None,
    groups: Any = None,
    labels: Any = None,
    positive: object = None,
    sample_weight: Any = None,
    support: tuple[float | None, float | None] | None = None,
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
    target : a column. Rows are then scored by how unlikely its value or label is, given the rest.
    alpha : the share of normal rows that may be flagged.
    effort : as for the model. For a numeric `target` without `normal` it is "fast" by default.
    groups, labels : as for `Detector.fit`. Each names a column of the table that is learnt from,
        or has a value for each of its rows.
    positive : the label of an anomaly, if it is not 1, true or yes.
    sample_weight, support : with `target`, as for `Regressor`.
    ignore, categorical, random_state, n_jobs : as for `Detector`.
    output : a file to write the table to, with the columns of `Findings.rows` added.
    scheduler : the address of a Dask cluster to work on.
    top : how many of the strangest rows to keep for printing.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    `Findings`, with `rows`, `cells`, `causes` and `report(path)`. A column that only one of `table`
    and `normal` has is among the causes, and the rows are judged by the others.

    Examples
    --------
    >>> found = askance.detect("this_month.csv", normal="last_month.csv")
    >>> found.rows.filter("is_anomaly")["reason"]
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha!r}")
    roles = Roles(target, sample_weight, groups, labels, positive, support).checked()
    destination = Destination.checked(output, table, normal)
    settings, alone = FitSettings(ignore, categorical, random_state, n_jobs), normal is None
    judge = partial(_strange_rows if target is None else _odd_targets, alpha, effort, alone)
    with connected(scheduler) as workers:
        reader = settings.open(table if alone else normal, flags, roles)
        training, changes = read_training(reader, settings, roles, workers), []
        model, scorer, page = judge(training)
        if not alone:
            reader, outline = open_for(model, table, target, flags)
            changes = changed_columns(model, outline.first, [target])
            if absent := absent_columns(model, outline.first):
                # Unlike a saved model, this one can learn without them, so p-values stay exact.
                fewer = training.settings | {"ignore": training.settings["ignore"] + absent}
                model, scorer, page = judge(training._replace(settings=fewer))
        found = stream_findings(reader, scorer, page, destination, workers, top, changes)
    totals = found._shown.totals
    if target is not None and (unscored := totals.rows - totals.scored):
        warn(f"No score for the {counted(unscored, 'row')} without {quoted(target)}.")
    return found


def _strange_rows(
    alpha: float, effort: Effort | None, alone: bool, training: Training
) -> tuple[Any, Scorer, Page]:
    detector = fit_detector(training, alpha, effort or "default", contaminated=alone)
    warn_if_none_can_be_flagged(alpha, detector.smallest_p_value_)
    scorer = partial(score_rows, detector, sampled=training.positions if alone else None)
    compared_with = "the table's other rows" if alone else training.reader.name
    return detector, scorer, detector_page(detector, compared_with)


def _odd_targets(
    alpha: float, effort: Effort | None, alone: bool, training: Training
) -> tuple[Any, Scorer, Page]:
    name = training.target.name
    if alone and training.target.dtype.is_numeric():
        scorer = _cross_fitted(alpha, effort or "fast", training)
        return scorer.models[0], scorer, scorer.page
    if not alone:
        warn_of_missing_targets(training.rows_without_target)
    model = fit_predictor(training, effort or "default")
    warn_if_none_can_be_flagged(alpha, model.smallest_p_value_)
    scorer = _TargetScorer(name, alpha, [model], sampled=training.positions if alone else None)
    return model, scorer, scorer.page


def _cross_fitted(alpha: float, effort: Effort, training: Training) -> "_TargetScorer":
    name, sample = training.target.name, training.sample
    named = [training.groups] if isinstance(training.groups, str) else []
    cross = predictor_for(training, effort)._call_fit(
        to_table(sample),
        to_target(training.target),
        to_weights(training.weights),
        to_groups(training.groups, sample)[0],
        training.positions,
        sample.train_members,
        fit=_core.CrossFitRegressor.fit,
        target=name,
        ignore=training.settings["ignore"] + named,
    )
    models = [predictor_for(training, effort)._adopt(model) for model in cross.models]
    warn_of_left_out(models[0].columns_)
    return _TargetScorer(name, alpha, models, cross)


@dataclass(frozen=True)
class _TargetScorer:
    name: str
    alpha: float
    models: list[Any]
    cross: _core.CrossFitRegressor | None = None
    sampled: Rows | None = None
    """The rows of this table that a Classifier was fitted on, and has held-out scores for."""

    def __call__(self, rows: Input) -> ScoredRows:
        model = self.models[0]
        if self.cross is None:
            features = rows.features_for(model, self.name)
            surprise: Any = model.surprise(features, target_for(model, rows, self.name))
        else:
            surprise = self.cross.surprise(model._run(), *self._arguments(rows))
        if self.sampled is not None:
            places, known = self._places(rows)
            pairs = zip(model.training_surprise_, surprise, strict=True)
            surprise = [np.where(known, held_out[places], new) for held_out, new in pairs]
        return scored_targets(rows, self.name, surprise, self.alpha, self.models, self._folds(rows))

    def page(self, found: Findings, rows: Input, scored: ScoredRows) -> str:
        from ..report.anomalies import score_figure  # Matplotlib is slow to import
        from ..report.targets import model_figures, target_page

        model, title = self.models[0], f"Odd values of {self.name} in {rows.name}"
        features, target = rows.features_for(model, self.name), target_for(model, rows, self.name)
        unseen = self._folds(rows) == 0 if self.sampled is None else ~self._places(rows)[1]
        figures = model_figures(model, features, target, np.flatnonzero(unseen))
        return target_page(title, found.summary(), {}, found, [score_figure(scored), *figures])

    def _places(self, rows: Input) -> tuple[Rows, Any]:
        """Where each row stands in the sample, and whether it is there at all."""
        assert self.sampled is not None
        places = np.searchsorted(self.sampled, rows.source.positions).clip(
            max=len(self.sampled) - 1
        )
        return places, self.sampled[places] == rows.source.positions

    def _arguments(self, rows: Input) -> tuple[_core.Table, Any, Rows]:
        features = to_table(rows.features(self.name))
        return features, to_target(rows.target(self.name)), rows.source.positions

    def _folds(self, rows: Input) -> Rows:
        if self.cross is None:
            return np.zeros(len(rows), np.intp)
        return np.array(self.cross.folds(*self._arguments(rows)))
