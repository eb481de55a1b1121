"""Turns a model's view of some rows into their scores, p-values and reasons."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._inputs import Input
from .._sampling import Rows
from .._tables import Array
from .._warnings import warn
from ..detector import Detector
from ..distribution import Predictor
from ..files.display import cell_text, rounded
from ..files.errors import quoted
from ..report.scored_rows import CellFinding, Reason, ScoredRows
from .defaults import COVERAGE
from .reasons import detector_reasons

# Minus the logarithm of the smallest density that a double holds.
_UNREADABLE_TARGET_SCORE = 745.0


def score_rows(
    model: Any, table: Input, *, label: str | None = None, sampled: Rows | None = None
) -> ScoredRows:
    """For any model with an `anomaly_score`. Only a Detector has p-values and reasons.

    With `sampled`, the model was fitted on the rows at those positions of this very table.
    """
    source, features = table.source, table.features_for(model, label)
    if sampled is None:
        scores = model.anomaly_score(features)
    else:
        scores = model._own_scores(features, source.positions, sampled, model.training_scores_)
    identifier = _identifier_of(model, table)
    if not isinstance(model, Detector):
        return ScoredRows(source, scores, identifier=identifier)
    explain = partial(detector_reasons, model, features, trained_on_them=sampled is not None)
    threshold = None
    if model.alpha >= model.smallest_p_value_:
        threshold = float(np.nextafter(model.threshold_, np.inf))
    p_values = model.p_value_of(scores)
    return ScoredRows(source, scores, p_values, model.alpha, explain, identifier, threshold)


def scored_targets(
    table: Input,
    name: str,
    surprise: tuple[Array, Array | None],
    alpha: float,
    models: Sequence[Predictor],
    folds: Rows | None = None,
) -> ScoredRows:
    """Row `i` was scored by `models[folds[i]]`, and is explained by it."""
    # Models of different folds may leave out different columns.
    features = table.features(name) if len(models) > 1 else table.features_for(models[0], name)
    target = table.target(name)
    written = table.unreadable_text(name)
    unreadable = written.is_not_null().to_numpy()
    scores = np.where(unreadable, _UNREADABLE_TARGET_SCORE, surprise[0])
    p_values = None if surprise[1] is None else np.where(unreadable, 0.0, surprise[1])

    def reason(row: int, median: float, low: float, high: float) -> Reason:
        middle, *ends = (rounded(value, high - low) for value in (median, low, high))
        kind, value = "unusual", cell_text(target[row])
        shown = value
        if unreadable[row]:
            kind, value = "unreadable", written[row]
            shown = f"{quoted(value)} is not a number"
        text = f"{name} {shown} (expected {middle}, {COVERAGE:.0%} within {' to '.join(ends)})"
        return Reason(text, (CellFinding(name, value, middle, kind, 1.0, text),))

    def explain(rows: Rows) -> list[Reason]:
        summaries = np.empty((len(rows), 3))
        for fold, model in enumerate(models):
            if (held := np.full(len(rows), True) if folds is None else folds[rows] == fold).any():
                predicted = model.predict_distribution(features[rows[held]])
                summaries[held] = np.c_[predicted.median(), predicted.interval(COVERAGE)]
        return [reason(row, *each) for row, each in zip(rows.tolist(), summaries, strict=True)]

    return ScoredRows(
        table.source, scores, p_values, alpha, explain, _identifier_of(models[0], table)
    )


def _identifier_of(model: Any, table: Input) -> str | None:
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
