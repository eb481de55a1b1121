"""The page of a detector's findings."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from .. import plot
from .._inputs import Input
from .._tables import Array
from ..detector import Detector
from . import page
from .listing import causes_section, strangest_rows
from .scored_rows import ScoredRows

_NAMED_ON_MAP = 10


def anomaly_page(
    table_name: str,
    compared_with: str,
    scored: ScoredRows,
    model: Any,
    features: Input,
    facts: Mapping[str, str] | None = None,
    labels: Array | None = None,
    causes: pl.DataFrame | None = None,
) -> str:
    """`labels` is 1 for a known anomaly, 0 for a normal row and NaN for neither."""
    lead = f"{scored.summary()} Each row was compared with {compared_with}."
    blocks = [
        page.facts(facts or _counts(scored, model)),
        "" if causes is None else causes_section(causes),
        strangest_rows("The strangest rows", scored),
        page.gallery(_figures(scored, model, features, labels)),
    ]
    if left_out := [f"{c.name} ({c.left_out})" for c in model.columns_ if c.left_out]:
        blocks.append(page.section("Columns left out", f"{', '.join(left_out)}.", ""))
    return page.document(f"Strange rows in {table_name}", lead, blocks)


def cells_page(table_name: str, scored: ScoredRows, causes: pl.DataFrame) -> str:
    blocks = [causes_section(causes), strangest_rows("The rows with the likeliest errors", scored)]
    return page.document(f"Wrong cells in {table_name}", scored.summary(), blocks)


def score_figure(scored: ScoredRows) -> str:
    caption = (
        "How many rows have each score. Rows far to the right of the rest deserve a look first."
    )
    if len(scored.scores) < scored.totals.rows:
        caption += f" The plots show {len(scored.scores):,} rows: the strangest, and random ones."
    return page.figure(
        "Scores",
        caption,
        lambda ax: plot.scores(scored.scores, scored.threshold, ax=ax),
    )


def _counts(scored: ScoredRows, model: Any) -> dict[str, str]:
    return {
        "Rows": f"{scored.totals.rows:,}",
        "Columns used": f"{sum(not column.left_out for column in model.columns_):,}",
        "Flagged": f"{scored.totals.flagged:,}",
        "False-alarm rate": f"{100 * scored.alpha:g}%",
    }


def _figures(
    scored: ScoredRows, model: Any, features: Input, labels: Array | None
) -> Iterator[str]:
    yield score_figure(scored)
    if isinstance(model, Detector):
        flagged, numbers = scored.flagged, scored.source.row_numbers
        top = scored.strangest(_NAMED_ON_MAP).tolist()
        names = {row: f"row {numbers[row]}" for row in top if flagged[row]}
        yield page.figure(
            "Map",
            "Similar rows lie close together. A flagged row inside the crowd is strange in a "
            "direction that two axes cannot show.",
            lambda ax: plot.latent_map(model.embed(features), flagged, names, ax=ax),
        )
    if labels is not None and 0 < np.nanmean(labels) < 1:
        known = ~np.isnan(labels)
        yield page.figure(
            "Against the labels",
            "What is found as the threshold is lowered. Nearer the top left corner is better.",
            lambda ax: plot.roc_curve(labels[known], scored.scores[known], ax=ax),
        )
