"""The page of a model of a target."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from .. import plot
from .._inputs import Input
from .._sampling import Rows
from ..distribution import Predictor
from ..files.display import counted
from ..plot.canvas import thinned
from ..regressor import Regressor
from . import page
from .anomalies import score_figure
from .listing import strangest_rows
from .scored_rows import ScoredRows

_MAX_PLOTTED_ROWS = 5000
_EXAMPLES = 6


def regression_page(
    title: str,
    lead: str,
    facts: Mapping[str, str],
    scored: ScoredRows,
    model: Predictor,
    features: Input,
    target: pl.Series,
    unseen: Rows,
) -> str:
    """The plots show the rows `unseen`, which `model` was not fitted on.

    A page with `facts` is about the model, so its plots come first; one without is about the rows.
    """
    rows = unseen[~np.isnan(target.to_numpy()[unseen])]
    figures = list(_figures(scored, model, features, target, rows)) if len(rows) else []
    if isinstance(model, Regressor):
        figures.append(
            page.figure(
                "What matters",
                "How far the predictions move when a column is shuffled.",
                lambda ax: plot.importances(model, ax=ax),
            )
        )
    listing = strangest_rows("The most surprising rows", scored)
    if facts:
        return page.document(title, lead, [page.facts(facts), page.gallery(figures), listing])
    return page.document(title, lead, [listing, page.gallery([score_figure(scored), *figures])])


def _figures(
    scored: ScoredRows, model: Predictor, features: Input, target: pl.Series, rows: Rows
) -> Iterator[str]:
    rows = thinned(rows, _MAX_PLOTTED_ROWS)
    distribution, y = model.predict_distribution(features[rows]), target.to_numpy()
    by_median = rows[np.argsort(distribution.median())]
    examples = np.array(
        [part[len(part) // 2] for part in np.array_split(by_median, min(_EXAMPLES, len(rows)))]
    )
    names = [f"row {number}" for number in scored.source.row_numbers[examples]]
    yield page.figure(
        "Example predictions",
        "The whole predicted distribution of some rows, from low predictions to high ones.",
        lambda ax: plot.densities(
            model.predict_distribution(features[examples]),
            y[examples],
            names,
            target=target.name,
            ax=ax,
        ),
    )
    yield page.figure(
        "Predictions and true values",
        "Nine true values in ten should fall in the light band, and half in the dark one.",
        lambda ax: plot.fan_chart(distribution, y[rows], target=target.name, ax=ax),
    )
    yield page.figure(
        "Calibration",
        f"How often intervals hold the true value, over {counted(len(rows), 'row')}. Below the "
        "grey band the model is too sure; above it, too cautious.",
        lambda ax: plot.calibration(distribution, y[rows], ax=ax),
    )
