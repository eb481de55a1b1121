"""Plots of predictive distributions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from .._tables import to_target
from ..attribution import Attribution
from ..distribution import Distribution
from .canvas import BLUE, GREY, INK, RED, add_legend, literal, prepared, thinned

_MOST_DENSITIES, _DENSITY_POINTS = 20, 200
_MOST_FAN_ROWS = 300
_MAX_PARTS = 10
_FAN_BANDS = {0.9: 0.2, 0.5: 0.4}  # coverage: opacity


def densities(
    distribution: Distribution,
    y: ArrayLike | None = None,
    labels: Sequence[object] | None = None,
    *,
    target: str = "target",
    ax: Axes | None = None,
) -> Axes:
    """The density of each of a few rows, one above another, with its true value `y`.

    A point mass is a stem as high as its chance.
    """
    rows = len(distribution)
    if rows > _MOST_DENSITIES:
        raise ValueError(f"densities draws at most {_MOST_DENSITIES} rows, not {rows}")
    ax = prepared(ax, literal(target))
    low, high = distribution.quantile([0.01, 0.99]).T
    grids = np.linspace(low, high, _DENSITY_POINTS)
    step, point_masses = distribution._rows.step_and_point_masses
    # The ends may be point masses, whose chances are not in the units of a density.
    grids = step * np.round(grids / step) if step else grids[1:-1]
    heights = np.array([distribution.pdf(values) for values in grids])
    stems = [] if step else [(value, distribution.pdf(value)) for value in point_masses]
    for row, (grid, height) in enumerate(zip(grids.T, heights.T, strict=True)):
        ridge = row + 0.85 * height / (height.max() or 1)
        label = None if row else "predicted density"
        ax.fill_between(grid, row, ridge, color=BLUE, alpha=0.35, linewidth=0, label=label)
        ax.plot(grid, ridge, color=BLUE, linewidth=1)
        for value, chances in stems:
            ax.vlines(value, row, row + 0.85 * chances[row], color=INK, linewidth=2)
    if y is not None:
        ax.scatter(to_target(y, rows), range(rows), s=24, color=RED, zorder=3, label="true value")
    names = range(rows) if labels is None else labels
    ax.set_yticks(range(rows), [literal(name) for name in names])
    add_legend(ax)
    return ax


def fan_chart(
    distribution: Distribution,
    y: ArrayLike | None = None,
    x: ArrayLike | None = None,
    *,
    target: str = "target",
    ax: Axes | None = None,
) -> Axes:
    """Medians and intervals along `x`, or with the rows in the order of their medians."""
    ax = prepared(ax, "rows, by predicted median" if x is None else "", literal(target))
    medians = distribution.median()
    order = np.argsort(medians if x is None else np.asarray(x), kind="stable")
    rows = thinned(order, _MOST_FAN_ROWS)
    along = np.arange(len(rows)) if x is None else np.asarray(x)[rows]
    for coverage, opacity in _FAN_BANDS.items():
        low, high = distribution.interval(coverage)[rows].T
        ax.fill_between(
            along, low, high, color=BLUE, alpha=opacity, linewidth=0, label=f"{coverage:.0%}"
        )
    ax.plot(along, medians[rows], color=BLUE, linewidth=1.2, label="median")
    if y is not None:
        values = to_target(y, len(medians))[rows]
        ax.scatter(along, values, s=7, color=INK, linewidths=0, label="true value")
    if x is None:
        ax.set_xticks([])
    add_legend(ax)
    return ax


def calibration(distribution: Distribution, y: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """How often intervals hold the true value, against how often they claim to."""
    ax = prepared(ax, "stated coverage", "observed coverage")
    values = to_target(y, len(distribution))
    known = ~np.isnan(values)
    if not known.any():
        raise ValueError("calibration needs at least one true value")
    stated = np.array([*np.arange(1, 10) / 10, 0.95])
    intervals = (distribution.interval(coverage).T for coverage in stated)
    observed = [np.mean(((low <= values) & (values <= high))[known]) for low, high in intervals]
    ideal = np.linspace(0, 1, 101)
    error = 2 * np.sqrt(ideal * (1 - ideal) / known.sum())
    ax.fill_between(
        ideal, ideal - error, ideal + error, color=GREY, alpha=0.4, linewidth=0, label="ideal"
    )
    ax.plot(stated, observed, "o-", color=BLUE, markersize=4, label="model")
    ax.set(xlim=(0, 1), ylim=(0, 1))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    add_legend(ax)
    return ax


def attribution(
    explained: Attribution, row: int = 0, *, target: str = "prediction", ax: Axes | None = None
) -> Axes:
    """A waterfall from the baseline to one row's prediction, with the largest parts at the top."""
    ax = prepared(ax, literal(target))
    baseline = np.broadcast_to(explained.baseline, len(explained.parts))[row]
    steps = explained.largest(row, _MAX_PARTS)
    others = np.count_nonzero(explained.parts[row]) - len(steps)
    if others:
        rest = explained.parts[row].sum() - sum(part for _, part in steps)
        steps.append((f"{others} other column{'s' * int(others > 1)}", rest))
    parts = np.array([part for _, part in steps])
    starts = baseline + np.cumsum(parts) - parts
    colours = [BLUE if part > 0 else RED for part in parts]
    ax.use_sticky_edges = False
    ax.barh(range(len(steps)), parts, left=starts, color=colours, height=0.6)
    ax.axvline(baseline, color=GREY, linewidth=1, label="baseline")
    ax.axvline(baseline + parts.sum(), color=INK, linewidth=1, label="prediction")
    ax.set_yticks(range(len(steps)), [literal(name) for name, _ in steps])
    ax.invert_yaxis()
    add_legend(ax)
    return ax
