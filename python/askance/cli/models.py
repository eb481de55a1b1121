"""Estimators as the flags describe them."""

from argparse import Namespace
from typing import Any

from .._commands.training import FitSettings
from .._loading import load_as
from ..detector import Detector
from ..distribution import Predictor
from ..regressor import Regressor
from .arguments import refuse


def fit_settings(options: Namespace) -> FitSettings:
    return FitSettings(options.ignore, options.categorical, options.seed, options.threads)


def load_model(options: Namespace) -> Any:
    """The saved model, with the flags that can change after a fit."""
    model = load_as(options.model, {"Detector": Detector, "Regressor": Regressor})
    model.n_jobs = options.threads
    kind = f"{options.model} is a {type(model).__name__}"
    if isinstance(model, Predictor):
        refuse(options, "--label --positive --alpha", f"is for a detector, and {kind}")
    else:
        refuse(
            options, "--quantiles --interval --target", f"is for a model of a target, and {kind}"
        )
    if not isinstance(model, Detector):
        refuse(options, "--alpha", f"needs p-values, and {kind}")
    elif options.alpha:
        model.alpha = options.alpha
    return model
