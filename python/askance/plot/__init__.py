"""The plots of the reports, as Matplotlib functions.

Each draws on `ax`, or on a new pyplot figure, and returns the axes. Names are drawn as they are
spelt, never as mathematics, and the number of marks is bounded however many rows there are.
"""

from .anomalies import latent_map, roc_curve, scores
from .classes import class_shares, reliability
from .columns import column_shift, drift_columns, importances
from .curves import training
from .distributions import attribution, calibration, densities, fan_chart

__all__ = [
    "attribution",
    "calibration",
    "class_shares",
    "column_shift",
    "densities",
    "drift_columns",
    "fan_chart",
    "importances",
    "latent_map",
    "reliability",
    "roc_curve",
    "scores",
    "training",
]
