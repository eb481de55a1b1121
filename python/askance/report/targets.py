"""The page of a model of a target."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from .. import plot
from .._findings import Findings
from .._inputs import Input
from .._labels import Labels, names_of
from .._sampling import Rows
from ..classifier import Classifier
from ..distribution import Predictor
from ..files.display import counted
from ..plot.canvas import thinned
from . import page
from .listing import causes_and_findings, notes

_MAX_PLOTTED_ROWS = 5000
_EXAMPLES = 6


def target_page(
    title: str, lead: str, facts: Mapping[str, str], found: Findings, figures: list[str]
) -> str:
    """With `facts` the page is about the model and not the rows, so its plots come first."""
    listing = causes_and_findings(found, "The most surprising rows")
    gallery = page.gallery(figures)
    blocks = [page.facts(facts), gallery, listing] if facts else [listing, gallery]
    return page.document(title, lead, [*blocks, notes(found)])


def model_figures(model: Any, features: Input, target: pl.Series | None, unseen: Rows) -> list[str]:
    """The plots show the rows `unseen`, which `model` was not fitted on."""
    if target is not None:
        unseen = unseen[target.is_not_null().to_numpy()[unseen]]
    rows, figures = thinned(unseen, _MAX_PLOTTED_ROWS), list[str]()
    if len(rows):
        draw = _class_figures if isinstance(model, Classifier) else _value_figures
        figures += draw(model, features[rows], None if target is None else target[rows])
    if hasattr(model, "feature_importances_"):
        figures.append(
            page.figure(
                "What matters",
                "How far the predictions move when a column is shuffled.",
                lambda ax: plot.importances(model, ax=ax),
            )
        )
    return figures


def _value_figures(model: Predictor, rows: Input, target: pl.Series | None) -> Iterator[str]:
    distribution = model.predict_distribution(rows)
    y, name = (None, model.target_) if target is None else (target.to_numpy(), target.name)
    by_median = np.array_split(np.argsort(distribution.median()), min(_EXAMPLES, len(rows)))
    examples = np.array([part[len(part) // 2] for part in by_median])
    names = [f"row {number}" for number in rows.source.row_numbers[examples]]
    truths = None if y is None else y[examples]
    yield page.figure(
        "Example predictions",
        "The whole predicted distribution of some rows, from low predictions to high ones.",
        lambda ax: plot.densities(
            model.predict_distribution(rows[examples]), truths, names, target=name, ax=ax
        ),
    )
    yield page.figure(
        "Predictions and their intervals" if y is None else "Predictions and true values",
        "Nine true values in ten should fall in the light band, and half in the dark one.",
        lambda ax: plot.fan_chart(distribution, y, target=name, ax=ax),
    )
    if y is not None:
        yield page.figure(
            "Calibration",
            f"How often intervals hold the true value, over {counted(len(rows), 'row')}. Below the "
            "grey band the model is too sure; above it, too cautious.",
            lambda ax: plot.calibration(distribution, y, ax=ax),
        )


def _class_figures(model: Classifier, rows: Input, target: pl.Series | None) -> Iterator[str]:
    chances = model.predict_proba(rows)
    truth = None if target is None else Labels(target).positions_in(model.classes_)
    yield page.figure(
        "Classes",
        f"The share of {counted(len(rows), 'row')} that each class is expected to have.",
        lambda ax: plot.class_shares(chances, names_of(model.classes_), truth, ax=ax),
    )
    if truth is not None:
        yield page.figure(
            "Calibration",
            "How often a class with each chance was the true one. The dashed line is right.",
            lambda ax: plot.reliability(chances, truth, ax=ax),
        )
