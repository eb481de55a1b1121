"""The pages of strange rows and of wrong cells."""

from collections.abc import Iterator, Mapping
from typing import Any

from .. import plot
from .._findings import Findings
from .._sampling import Rows
from .._tables import Array
from . import page
from .listing import causes_and_findings, changes, notes
from .scored_rows import ScoredRows


def anomaly_page(
    table_name: str,
    compared_with: str,
    found: Findings,
    plotted: ScoredRows,
    model: Any,
    facts: Mapping[str, str] | None = None,
    ranked: tuple[Rows, Array] | None = None,
) -> str:
    """`ranked` has labels, 1 for an anomaly and 0 for a normal row, and their scores."""
    lead = f"{found.summary()} Each row was compared with {compared_with}."
    counts = _counts(found) | {"False-alarm rate": f"{100 * plotted.alpha:g}%"}
    blocks = [
        page.facts(facts or counts),
        causes_and_findings(found, "The strangest rows"),
        page.gallery(_figures(plotted, ranked)),
    ]
    if left_out := [f"{c.name} ({c.left_out})" for c in model.columns_ if c.left_out]:
        blocks.append(page.section("Columns left out", f"{', '.join(left_out)}.", ""))
    return page.document(f"Strange rows in {table_name}", lead, [*blocks, notes(found)])


def cells_page(table_name: str, found: Findings) -> str:
    blocks = [page.facts(_counts(found)), causes_and_findings(found), changes(found), notes(found)]
    return page.document(f"Wrong cells in {table_name}", found.summary(), blocks)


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


def _counts(found: Findings) -> dict[str, str]:
    rows = found._shown.totals.rows
    return {
        "Rows": f"{rows:,}",
        "Flagged": f"{found.flagged:,} ({found.flagged / rows:.1%})",
        "Causes": f"{found.causes.height:,}",
    }


def _figures(scored: ScoredRows, ranked: tuple[Rows, Array] | None) -> Iterator[str]:
    yield score_figure(scored)
    if ranked is not None:
        yield page.figure(
            "Against the labels",
            "What is found as the threshold is lowered. Nearer the top left corner is better.",
            lambda ax: plot.roc_curve(*ranked, ax=ax),
        )
