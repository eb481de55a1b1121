"""Turns what a model makes of each row's target into scores, p-values and reasons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from .._inputs import Input
from .._inputs.notes import NOUNS
from .._labels import Labels, names_of
from .._sampling import Rows
from .._tables import Array
from ..classifier import Classifier
from ..files.display import cell_text, printable, rounded
from ..files.errors import quoted
from ..report.scored_rows import CellFinding, Reason, ScoredRows
from .defaults import COVERAGE
from .models import target_for
from .scoring import identifier_of

# Minus the logarithm of the smallest density that a double holds.
_UNREADABLE_TARGET_SCORE = 745.0
_LONGEST_LABEL = 40


def scored_targets(
    table: Input,
    name: str,
    surprise: tuple[Array, Array | None],
    alpha: float,
    models: Sequence[Any],
    folds: Rows | None = None,
) -> ScoredRows:
    """Row `i` was scored by `models[folds[i]]`, and is explained by it."""
    # Models of different folds may leave out different columns.
    features = table.features(name) if len(models) > 1 else table.features_for(models[0], name)
    target = target_for(models[0], table, name)
    written = table.unreadable_text(name)
    unreadable = written.is_not_null().to_numpy()
    scores = np.where(unreadable, _UNREADABLE_TARGET_SCORE, surprise[0])
    p_values = None if surprise[1] is None else np.where(unreadable, 0.0, surprise[1])

    def reason(row: int, expected: str, remark: str) -> Reason:
        kind, value = "unusual", cell_text(target[row])
        shown = printable(value, _LONGEST_LABEL)
        if unreadable[row]:
            kind, value = "unreadable", written[row]
            shown = f"{quoted(value)} is not {NOUNS[table.source.formats[name].kind]}"
        text = f"{name} {shown} ({remark})"
        return Reason(text, (CellFinding(name, value, expected, kind, 1.0, text),))

    def explain(rows: Rows) -> list[Reason]:
        reasons: dict[int, Reason] = {}
        for fold, model in enumerate(models):
            if len(held := rows if folds is None else rows[folds[rows] == fold]):
                if isinstance(model, Classifier):
                    words = _other_classes(model, features[held], target[held], scores[held])
                else:
                    words = _expected_values(model, features[held])
                reasons |= {
                    r: reason(r, *each) for r, each in zip(held.tolist(), words, strict=True)
                }
        return [reasons[row] for row in rows.tolist()]

    identifier = identifier_of(models[0], table)
    return ScoredRows(table.source, scores, p_values, alpha, explain, identifier)


def _expected_values(model: Any, rows: Input) -> list[tuple[str, str]]:
    predicted, words = model.predict_distribution(rows), []
    for median, low, high in np.c_[predicted.median(), predicted.interval(COVERAGE)].tolist():
        middle, *ends = (rounded(value, high - low) for value in (median, low, high))
        within = f"within {' to '.join(ends)}" if low < high else f"exactly {ends[0]}"
        words.append((middle, f"expected {middle}, {COVERAGE:.0%} {within}"))
    return words


def _other_classes(
    model: Classifier, rows: Input, labels: pl.Series, scores: Array
) -> list[tuple[str, str]]:
    """The likeliest class beside the row's own, whose chance comes from its held-out score."""
    chances, own = model.predict_proba(rows), Labels(labels).positions_in(model.classes_)
    others = np.where(np.arange(len(model.classes_)) == own[:, None], -1, chances).argmax(axis=1)
    names, words = names_of(model.classes_), []
    for other, position, score in zip(others.tolist(), own.tolist(), scores.tolist(), strict=True):
        chance = f"a chance of {100 * np.exp(-score):.2g}%" if score > 0.01 else "nearly certain"
        known = position < len(names)
        remark = (
            f"{chance if known else 'not a known class'}; {printable(names[other], _LONGEST_LABEL)}"
        )
        words.append((names[other], f"{remark} is the likeliest other class"))
    return words
