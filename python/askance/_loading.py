"""Opens a model file as the estimator that wrote it."""

import inspect
import json
import os
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from . import _core


def load(path: str | os.PathLike[str]) -> Any:
    """Reads a model that `save` wrote, from Python or C++. The file holds no code.

    Raises `OSError` if it cannot be read, and `ValueError` if it is damaged or too new.
    """
    return load_as(path, {})


def load_as(path: str | os.PathLike[str], classes: Mapping[str, Any]) -> Any:
    """`classes` take the place of the public ones of the same names."""
    model = _core.load(os.fspath(path))
    package = import_module(__package__)
    kind = (
        classes.get(model.kind)
        or getattr(package, model.kind, None)
        or getattr(package.baselines, model.kind)
    )
    options = json.loads(model.options_json)
    options["random_state"] = options["seed"]
    options |= {key: options[key] or None for key in ("ignore", "categorical")}
    if "hidden" in options:
        options["hidden"] = tuple(options["hidden"])
    options.setdefault("leash", None)
    accepted = inspect.signature(kind).parameters
    estimator = kind(**{key: value for key, value in options.items() if key in accepted})
    return estimator._adopt(kind._engine(model))
