"""The look that all plots share, applied to one axes so that the user's settings stay theirs."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..files.display import printable

BLUE, RED, GREY, INK = "#3b6ea5", "#c8402f", "#a9b2bd", "#27303a"
SIZE = (5.6, 3.6)  # inches
_LONGEST_LABEL = 32


def prepared(ax: Axes | None, xlabel: str = "", ylabel: str = "") -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=SIZE, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize="small")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def literal(text: object) -> str:
    """A user's text, which Matplotlib would take for mathematics between dollar signs."""
    return printable(str(text), _LONGEST_LABEL).replace("$", r"\$")


def thinned(rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """At most `most` of the rows, evenly spaced, with the first and the last."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows)), dtype=np.intp)]


def add_legend(ax: Axes) -> None:
    """Above the axes, where it can hide no data."""
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=5,
        frameon=False,
        fontsize="small",
        borderaxespad=0,
        handlelength=1.4,
        columnspacing=1.4,
    )
