"""Plots of anomaly scores."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from .._tables import Array
from .canvas import BLUE, GREY, INK, RED, add_legend, literal, prepared, thinned

_BINS = 50
_LABEL_ROOM = np.array([0.13, 0.07])  # of the map's width and height
_MAP_MARGIN = 0.3  # of the ordinary rows' extent
_MOST_ORDINARY, _MOST_FLAGGED, _MOST_CURVE_POINTS = 2000, 500, 500
# Scores get a stretched axis when the highest is this many times further out than the bulk.
_LONG_TAIL = 15


def scores(values: ArrayLike, threshold: float | None = None, *, ax: Axes | None = None) -> Axes:
    """A histogram of anomaly scores, with those from `threshold` up marked as flagged."""
    ax = prepared(ax, "anomaly score", "rows")
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    if not len(finite):
        raise ValueError("there is no finite score to plot")
    low, bulk, high = np.quantile(finite, [0, 0.9, 1])
    if 0 < _LONG_TAIL * (bulk - low) < high - low:
        ax.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(max(abs(low), abs(bulk)))))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    scale = ax.xaxis.get_transform()
    edges = scale.inverted().transform(np.histogram_bin_edges(scale.transform(finite), _BINS))
    finite = finite.clip(edges[0], edges[-1])
    ax.stairs(np.histogram(finite, edges)[0], edges, fill=True, color=BLUE, label="not flagged")
    if threshold is not None and np.isfinite(threshold):
        counts = np.histogram(finite[finite >= threshold], edges)[0]
        ax.stairs(counts, edges, fill=True, color=RED, label="flagged")
        ax.axvline(threshold, color=INK, linestyle="--", linewidth=1, label="threshold")
        add_legend(ax)
    ax.set_yscale("log")
    ax.set_ylim(bottom=0.6)
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    return ax


def latent_map(
    positions: ArrayLike,
    flagged: ArrayLike | None = None,
    labels: Mapping[int, object] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The rows as `Detector.embed` places them. `labels` names some, by their position.

    Far rows are drawn hollow at the edge, so that they do not shrink the rest to a dot.
    """
    ax = prepared(ax)
    points = np.asarray(positions, dtype=float)
    marked = np.zeros(len(points), bool) if flagged is None else np.asarray(flagged, dtype=bool)
    if not marked.all():
        low, high = np.quantile(points[~marked], [0.001, 0.999], axis=0)
        margin = np.where(high > low, _MAP_MARGIN * (high - low), np.inf)
        drawn = points.clip(low - margin, high + margin)
    else:
        drawn = points
    beyond = (drawn != points).any(axis=1)
    x, y = drawn[thinned(np.flatnonzero(~marked), _MOST_ORDINARY)].T
    ax.scatter(x, y, s=9, color=BLUE, alpha=0.35, linewidths=0, label="not flagged")
    rows = np.union1d(
        thinned(np.flatnonzero(marked), _MOST_FLAGGED), [r for r in labels or () if marked[r]]
    ).astype(int)
    for far, face, name in ((False, RED, "flagged"), (True, "white", "flagged, further out")):
        x, y = drawn[rows[beyond[rows] == far]].T
        if len(x):
            ax.scatter(x, y, s=22, facecolors=face, edgecolors=RED, label=name)
    _annotate(ax, drawn, labels or {})
    add_legend(ax)
    ax.margins(0.08)
    ax.set(xticks=[], yticks=[])
    return ax


def _annotate(ax: Axes, points: Array, labels: Mapping[int, object]) -> None:
    """A label that would cover an earlier one is left off."""
    room = _LABEL_ROOM * np.ptp(points, axis=0)
    placed: list[int] = []
    for row, label in labels.items():
        if (np.abs(points[placed] - points[row]) <= room).all(axis=1).any():
            continue
        placed.append(row)
        text = ax.annotate(literal(label), points[row], (0, 6), textcoords="offset points")
        text.set(ha="center", size="small", bbox={"color": "white", "alpha": 0.7, "pad": 0.5})


def roc_curve(is_anomaly: ArrayLike, values: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """The share of anomalies that are found against the share of normal rows that are flagged."""
    from sklearn import metrics  # slow to import

    ax = prepared(ax, "share of normal rows flagged", "share of anomalies found")
    false_alarms, found, _ = metrics.roc_curve(is_anomaly, values)
    shown = thinned(np.arange(len(found)), _MOST_CURVE_POINTS)
    ax.plot(false_alarms[shown], found[shown], color=BLUE, label="model")
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label="chance")
    add_legend(ax)
    return ax
