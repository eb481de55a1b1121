"""Estimators as the flags describe them."""

from argparse import Namespace
from typing import Any

from .._loading import load_as
from ..detector import Detector
from ..distribution import Predictor
from ..files.errors import quoted
from ..regressor import Regressor
from .arguments import DEFAULT_ALPHA, refuse
from .inputs import Input


def fit_settings(options: Namespace, table: Input) -> dict[str, Any]:
    """The parameters that every estimator, and the drift test, takes."""
    settings: dict[str, Any] = {"random_state": options.seed, "n_jobs": options.threads}
    for flag in ("ignore", "categorical"):
        settings[flag] = table.named_by(f"--{flag}", getattr(options, flag))
        if options.target in settings[flag]:
            raise ValueError(f"--{flag} cannot name the target, {quoted(options.target)}.")
    return settings


def new_detector(options: Namespace, settings: dict[str, Any], *, contaminated: bool) -> Detector:
    return Detector(options.alpha or DEFAULT_ALPHA, contaminated=contaminated, **settings)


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
