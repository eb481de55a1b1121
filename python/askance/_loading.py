"""Opens a model file as the estimator that wrote it."""

import inspect
import json
import os
from typing import Any

from . import _core, baselines
from .autoencoder import GPVAE
from .deep_gp import DeepGP
from .detector import Detector
from .regressor import Regressor

_KINDS: list[Any] = [
    Detector,
    Regressor,
    GPVAE,
    DeepGP,
    baselines.VAE,
    baselines.InfoVAE,
    baselines.DevNet,
    baselines.ConditionalVAE,
]


def load(path: str | os.PathLike[str]) -> Any:
    """Reads a model that `save` wrote, from Python or C++. The file holds no code.

    Raises `OSError` if it cannot be read, and `ValueError` if it is damaged or too new.
    """
    model = _core.load(os.fspath(path))
    kind = next(kind for kind in _KINDS if kind.__name__ == model.kind)
    options = json.loads(model.options_json)
    options["random_state"] = options["seed"]
    options |= {key: options[key] or None for key in ("ignore", "categorical")}
    if "hidden" in options:
        options["hidden"] = tuple(options["hidden"])
    options.setdefault("leash", None)
    accepted = inspect.signature(kind).parameters
    estimator = kind(**{key: value for key, value in options.items() if key in accepted})
    return estimator._adopt(kind._engine(model))
