"""Turns a model's view of some rows into their scores, p-values and reasons."""

from functools import partial
from typing import Any

import numpy as np

from .._inputs import Input
from .._sampling import Rows
from .._warnings import warn
from ..detector import Detector
from ..report.scored_rows import ScoredRows
from .matching import absent_columns, completed
from .reasons import detector_reasons


def score_rows(
    model: Any, table: Input, *, label: str | None = None, sampled: Rows | None = None
) -> ScoredRows:
    """For any model with an `anomaly_score`. Only a Detector has p-values and reasons.

    With `sampled`, the model was fitted on the rows at those positions of this very table.
    """
    source, features = table.source, completed(model, table).features_for(model, label)
    if sampled is None:
        scores = model.anomaly_score(features)
    else:
        scores = model._own_scores(features, source.positions, sampled, model.training_scores_)
    identifier = identifier_of(model, table)
    if not isinstance(model, Detector):
        return ScoredRows(source, scores, identifier=identifier)
    own, absent = sampled is not None, absent_columns(model, table)
    explain = partial(detector_reasons, model, features, trained_on_them=own, absent=absent)
    threshold = None
    if model.alpha >= model.smallest_p_value_:
        threshold = float(np.nextafter(model.threshold_, np.inf))
    p_values = model.p_value_of(scores)
    return ScoredRows(source, scores, p_values, model.alpha, explain, identifier, threshold)


def identifier_of(model: Any, table: Input) -> str | None:
    """A column that has values, and that the model left out of its own accord, names the rows."""
    names = (
        c.name
        for c in model.columns_
        if c.left_out and not c.ignored and c.gaps < model.n_training_rows_
    )
    return next((name for name in names if name in table.source.formats), None)


def warn_if_none_can_be_flagged(alpha: float, smallest_p_value: float) -> None:
    if alpha < smallest_p_value:
        warn(
            f"No row can be flagged at alpha {alpha:g}: the smallest p-value that so few "
            f"training rows allow is {smallest_p_value:.3g}. The ranking still holds."
        )
