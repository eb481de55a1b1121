"""How a fit went."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .canvas import BLUE, GREY, RED, add_legend, prepared


def training(model: Any, ax: Axes | None = None) -> Axes:
    """The bound against the steps, on the training rows and on any validation rows.

    Parameters
    ----------
    model : a fitted `DeepGP` or autoencoder. If early stopping went back, a line marks the step.
    ax : where to draw, or None for a new figure.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> askance.plot.training(DeepGP().fit(X, y, X_val=X_val, y_val=y_val))
    """
    if not hasattr(model, "curve_steps_"):
        raise ValueError("model must be a fitted DeepGP or autoencoder")
    ax = prepared(ax, "step", "bound for a row")
    curves = [(model.objective_, BLUE, "training"), (model.validation_, RED, "validation")]
    curves = [curve for curve in curves if len(curve[0])]
    if not curves:
        return ax
    for values, colour, label in curves:
        ax.plot(model.curve_steps_, values, color=colour, label=label)
    if model.best_step_ < model.n_steps_:
        ax.axvline(model.best_step_, color=GREY, linestyle="--", label="kept")
    # The first steps can lie so far below the rest that they would flatten it.
    later = np.concatenate([values[len(values) // 10 :] for values, _, _ in curves])
    lowest = later.min() - np.ptp(later)
    if np.ptp(later) > 0 and ax.get_ylim()[0] < lowest:
        ax.set_ylim(lowest, max(values.max() for values, _, _ in curves) + 0.1 * np.ptp(later))
    add_legend(ax)
    return ax
