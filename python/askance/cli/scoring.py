"""Turns a model's view of a table into findings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from .._sampling import Rows
from .._tables import Array
from ..detector import Detector
from ..distribution import Predictor
from ..files import Source
from ..files.display import cell_text, rounded
from ..report.findings import Findings, Reason
from .arguments import DEFAULT_COVERAGE
from .inputs import Input
from .messages import note
from .reasons import detector_reasons


def detector_findings(
    model: Any, table: Input, *, label: str | None = None, sampled: Rows | None = None
) -> Findings:
    """For any model with an `anomaly_score`. Only a Detector has p-values and reasons.

    With `sampled`, the model was fitted on the rows at those positions of this very table.
    """
    source, features = table.source, table.features_for(model, label)
    if sampled is None:
        scores = model.anomaly_score(features)
    else:
        scores = model._own_scores(features, source.positions, sampled, model.training_scores_)
    identifier = identifier_of(model, source)
    if not isinstance(model, Detector):
        return Findings(source, scores, identifier=identifier)
    explain = partial(detector_reasons, model, features, trained_on_them=sampled is not None)
    threshold = None
    if model.alpha >= model.smallest_p_value_:
        threshold = float(np.nextafter(model.threshold_, np.inf))
    p_values = model.p_value_of(scores)
    return Findings(source, scores, p_values, model.alpha, explain, identifier, threshold)


def target_findings(
    source: Source,
    features: pl.DataFrame,
    target: pl.Series,
    scored: tuple[Array, Array | None],
    alpha: float,
    models: Sequence[Predictor],
) -> Findings:
    """The row at position `i` was scored by `models[i % len(models)]`, and is explained by it."""

    def explain(rows: Rows) -> list[Reason]:
        medians, intervals = np.empty(len(rows)), np.empty((len(rows), 2))
        for fold, model in enumerate(models):
            if (own := source.positions[rows] % len(models) == fold).any():
                distribution = model.predict_distribution(features[rows[own]])
                medians[own] = distribution.median()
                intervals[own] = distribution.interval(DEFAULT_COVERAGE)
        return [
            Reason(
                f"{target.name} {cell_text(value)} (expected {rounded(median, high - low)}, "
                f"{DEFAULT_COVERAGE:.0%} within {rounded(low, high - low)} to "
                f"{rounded(high, high - low)})",
                (target.name,),
            )
            for value, median, (low, high) in zip(target[rows], medians, intervals, strict=True)
        ]

    return Findings(source, *scored, alpha, explain, identifier_of(models[0], source))


def identifier_of(model: Any, source: Source) -> str | None:
    names = (c.name for c in model.columns_ if "identifier" in c.left_out)
    return next((name for name in names if name in source.typed.columns), None)


def note_if_none_can_be_flagged(alpha: float, smallest_p_value: float) -> None:
    if alpha < smallest_p_value:
        note(
            f"No row can be flagged at --alpha {alpha:g}: the smallest p-value that so few "
            f"training rows allow is {smallest_p_value:.3g}. The ranking still holds."
        )


def added_columns(findings: Findings) -> pl.DataFrame:
    added = {"anomaly_score": pl.Series(findings.scores, nan_to_null=True)}
    if findings.p_values is not None:
        rows = np.flatnonzero(findings.flagged)
        texts = pl.Series([reason.text for reason in findings.reasons(rows)], dtype=pl.String)
        added["p_value"] = pl.Series(findings.p_values, nan_to_null=True)
        added["is_anomaly"] = pl.Series(findings.flagged)
        added["reason"] = texts.clear(len(findings.scores)).scatter(rows, texts)
    return pl.DataFrame(added)
