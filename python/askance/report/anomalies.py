"""The page of a detector's findings."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from .. import plot
from .._tables import Array
from ..detector import Detector
from . import page
from .findings import Findings
from .listing import strangest_rows

_NAMED_ON_MAP = 10


def anomaly_page(
    table_name: str,
    compared_with: str,
    findings: Findings,
    model: Any,
    features: pl.DataFrame,
    facts: Mapping[str, str] | None = None,
    labels: Array | None = None,
) -> str:
    """`labels` is 1 for a known anomaly, 0 for a normal row and NaN for neither."""
    lead = f"{findings.summary()} Each row was compared with {compared_with}."
    blocks = [
        page.facts(facts or _counts(findings, model)),
        strangest_rows("The strangest rows", findings),
        page.gallery(_figures(findings, model, features, labels)),
    ]
    if left_out := [f"{c.name} ({c.left_out})" for c in model.columns_ if c.left_out]:
        blocks.append(page.section("Columns left out", f"{', '.join(left_out)}.", ""))
    return page.document(f"Strange rows in {table_name}", lead, blocks)


def score_figure(findings: Findings) -> str:
    caption = (
        "How many rows have each score. Rows far to the right of the rest deserve a look first."
    )
    if len(findings.scores) < findings.totals.rows:
        caption += f" The plots show {len(findings.scores):,} rows: the strangest, and random ones."
    return page.figure(
        "Scores",
        caption,
        lambda ax: plot.scores(findings.scores, findings.threshold, ax=ax),
    )


def _counts(findings: Findings, model: Any) -> dict[str, str]:
    return {
        "Rows": f"{findings.totals.rows:,}",
        "Columns used": f"{sum(not column.left_out for column in model.columns_):,}",
        "Flagged": f"{findings.totals.flagged:,}",
        "False-alarm rate": f"{100 * findings.alpha:g}%",
    }


def _figures(
    findings: Findings, model: Any, features: pl.DataFrame, labels: Array | None
) -> Iterator[str]:
    yield score_figure(findings)
    if isinstance(model, Detector):
        flagged, numbers = findings.flagged, findings.source.row_numbers
        top = findings.strangest(_NAMED_ON_MAP).tolist()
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
            lambda ax: plot.roc_curve(labels[known], findings.scores[known], ax=ax),
        )
