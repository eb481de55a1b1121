"""Plots about a table's columns: which matter, which shifted, and how."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._drift import Drift
from ..classifier import Classifier
from ..files.cells import as_text
from ..regressor import Regressor
from .canvas import BLUE, GREY, RED, add_legend, literal, prepared

_MAX_BARS, _MAX_LEVELS, _BINS = 12, 8, 30
_SIDES = (("reference", GREY), ("new", RED))
_SECONDS_A_DAY = 86400


def importances(regressor: Regressor | Classifier, *, ax: Axes | None = None) -> Axes:
    """The columns that move a Regressor's or a Classifier's predictions most."""
    ax = prepared(ax, "share of importance")
    pairs = zip(regressor.columns_, regressor.feature_importances_, strict=True)
    _ranked_bars(ax, [(share, c.name, BLUE) for c, share in pairs if not c.left_out])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax


def drift_columns(drift: Drift, alpha: float = 0.01, *, ax: Axes | None = None) -> Axes:
    """The columns with the largest effects: red if shifted, else blue if significant at `alpha`."""
    ax = prepared(ax, "share of the rows that would have to change")
    bars = [
        (c.effect, c.name, RED if c.shifted else BLUE if c.p_value <= alpha else GREY)
        for c in drift.columns
    ]
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    _ranked_bars(ax, bars)
    return ax


def column_shift(reference: Any, batch: Any, *, name: str = "", ax: Axes | None = None) -> Axes:
    """One column's values in two tables. Each is a series, an array or a list."""
    sides = [pl.Series("", cells) for cells in (reference, batch)]
    sides = [cells.fill_nan(None) if cells.dtype.is_float() else cells for cells in sides]
    if sides[0].dtype.is_numeric() or sides[0].dtype.is_temporal():
        ax = prepared(ax, literal(name), "share of rows")
        _histograms(ax, sides)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        ax = prepared(ax, "share of rows", literal(name))
        _level_bars(ax, sides)
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax


def _ranked_bars(ax: Axes, bars: Sequence[tuple[float, str, str]]) -> None:
    lengths, names, colours = zip(*sorted(bars)[-_MAX_BARS:], strict=True)
    ax.barh(range(len(names)), lengths, height=0.65, color=colours)
    ax.set_yticks(range(len(names)), [literal(name) for name in names])


def _histograms(ax: Axes, sides: Sequence[pl.Series]) -> None:
    values = [_on_axis(cells.drop_nulls()) for cells in sides]
    # A few extreme values would squeeze the rest into one bin, so the end bins take them.
    ends = [np.quantile(side, [0.01, 0.99]) for side in values if len(side)]
    edges = np.histogram_bin_edges(ends, _BINS)
    for side, cells, (label, colour) in zip(values, sides, _SIDES, strict=True):
        shares = np.histogram(side.clip(edges[0], edges[-1]), edges)[0] / len(cells)
        ax.stairs(shares, edges, fill=colour == GREY, color=colour, linewidth=1.6, label=label)
    if sides[0].dtype in (pl.Date, pl.Datetime):
        ax.xaxis_date()
        ax.tick_params("x", labelrotation=30)
    elif sides[0].dtype.is_temporal():
        ax.set_xlabel(f"{ax.get_xlabel()} (hours)")


def _on_axis(cells: pl.Series) -> Any:
    """Dates as Matplotlib's days since 1970, and clock times and durations as hours."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.dt.epoch("s").to_numpy() / _SECONDS_A_DAY
    if cells.dtype.is_temporal():
        return cells.cast(pl.Duration("us")).dt.total_seconds().to_numpy() / 3600
    return cells.cast(pl.Float64).to_numpy()


def _level_bars(ax: Axes, sides: Sequence[pl.Series]) -> None:
    texts = (as_text(cells).fill_null("(missing)") for cells in sides)
    was, now = (dict(cells.value_counts(normalize=True).iter_rows()) for cells in texts)
    levels = sorted(was | now, key=lambda k: (max(was.get(k, 0), now.get(k, 0)), k))[-_MAX_LEVELS:]
    places = np.arange(len(levels))
    for shares, offset, (label, colour) in zip((was, now), (0.19, -0.19), _SIDES, strict=True):
        lengths = [shares.get(level, 0) for level in levels]
        ax.barh(places + offset, lengths, height=0.38, color=colour, label=label)
    ax.set_yticks(places, [literal(level) for level in levels])
