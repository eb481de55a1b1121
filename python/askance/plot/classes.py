"""Plots of a Classifier's chances."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from .canvas import BLUE, GREY, add_legend, literal, prepared

_MAX_CLASSES, _BINS = 12, 10


def class_shares(
    chances: ArrayLike,
    names: Sequence[object],
    truth: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The mean chance of the commonest classes. `truth` is each row's class, by its position."""
    ax = prepared(ax, "share of rows")
    expected = np.asarray(chances, dtype=float).mean(axis=0)
    shown = np.argsort(expected)[-_MAX_CLASSES:]
    places, offset = np.arange(len(shown)), 0 if truth is None else 0.19
    ax.barh(places + offset, expected[shown], height=0.38, color=BLUE, label="expected")
    if truth is not None:
        observed = (np.asarray(truth)[:, None] == shown).mean(axis=0)
        ax.barh(places - offset, observed, height=0.38, color=GREY, label="observed")
        add_legend(ax)
    ax.set_yticks(places, [literal(names[position]) for position in shown])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def reliability(chances: ArrayLike, truth: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """A reliability diagram of all classes together, with bars of two standard errors."""
    ax = prepared(ax, "predicted chance", "observed share")
    stated = np.asarray(chances, dtype=float)
    happened = (np.asarray(truth)[:, None] == np.arange(stated.shape[1])).ravel()
    bins = np.minimum(stated.ravel() * _BINS, _BINS - 1).astype(int)
    counts = np.bincount(bins)
    x, y = (
        np.bincount(bins, v)[counts > 0] / counts[counts > 0] for v in (stated.ravel(), happened)
    )
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    ax.errorbar(x, y, 2 * np.sqrt(x * (1 - x) / counts[counts > 0]), color=BLUE, marker="o")
    ax.set_ylim(-0.03, 1.03)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return ax
