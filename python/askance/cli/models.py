"""Estimators as the flags describe them."""

from argparse import Namespace
from typing import Any

from .._commands.models import TargetModel, given_model
from .._commands.training import FitSettings
from ..detector import Detector
from ..files import given_flags
from .arguments import refuse


def learning(options: Namespace) -> dict[str, Any]:
    """The keywords that `detect` and `fit` share."""
    if options.target is None:
        refuse(options, "--weight --support", "needs --target")
        if options.effort == "thorough":
            raise ValueError("--effort thorough needs --target: a detector is fast or default.")
    else:
        refuse(options, "--label", "is for a detector, which has no --target")
    if options.label is None:
        refuse(options, "--positive", "needs --label")
    return {
        "groups": options.group,
        "labels": options.label,
        "positive": options.positive,
        "sample_weight": options.weight,
        "support": options.support,
        "scheduler": options.scheduler,
        **fit_settings(options)._asdict(),
        **given_flags(options),
    }


def fit_settings(options: Namespace) -> FitSettings:
    return FitSettings(options.ignore, options.categorical, options.seed, options.threads)


def load_model(options: Namespace) -> Any:
    """The saved model, with the flags that can change after a fit."""
    model = given_model(options.model)
    model.n_jobs = options.threads
    kind = f"{options.model} is a {type(model).__name__}"
    if isinstance(model, TargetModel):
        refuse(options, "--label --positive --alpha", f"is for a detector, and {kind}")
    else:
        refuse(
            options,
            "--quantiles --interval --target --explain --weight",
            f"is for a model of a target, and {kind}",
        )
    if not isinstance(model, Detector):
        refuse(options, "--alpha", f"needs p-values, and {kind}")
    elif options.alpha:
        model.alpha = options.alpha
    return model
