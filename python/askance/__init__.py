"""Askance tells you how far to trust a table: which rows are strange, and what a value could be."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import baselines, plot
    from ._check import check
    from ._commands.comparing import Comparison, compare
    from ._commands.detecting import detect
    from ._commands.evaluating import evaluate
    from ._commands.fitting import calibrate, fit
    from ._commands.models import describe
    from ._commands.predicting import predict
    from ._core import instruction_sets, use_instruction_set
    from ._drift import Drift, drift
    from ._findings import Findings
    from ._inputs import read_table
    from ._loading import load
    from ._scikit import Classifier, Detector, Regressor, crps_scorer
    from ._warnings import AskanceWarning
    from .attribution import Attribution
    from .autoencoder import GPVAE
    from .deep_gp import DeepGP
    from .distribution import Distribution
    from .explanation import Explanation

__version__ = "0.3.0"

__all__ = [
    "GPVAE",
    "AskanceWarning",
    "Attribution",
    "Classifier",
    "Comparison",
    "DeepGP",
    "Detector",
    "Distribution",
    "Drift",
    "Explanation",
    "Findings",
    "Regressor",
    "baselines",
    "calibrate",
    "check",
    "compare",
    "crps_scorer",
    "describe",
    "detect",
    "drift",
    "evaluate",
    "fit",
    "instruction_sets",
    "load",
    "plot",
    "predict",
    "read_table",
    "use_instruction_set",
]

# Names are imported on first use, since scikit-learn takes a second and `askance --help` must not.
_MODULES = {
    "AskanceWarning": "_warnings",
    "Attribution": "attribution",
    "Classifier": "_scikit",
    "Comparison": "_commands.comparing",
    "DeepGP": "deep_gp",
    "Detector": "_scikit",
    "Distribution": "distribution",
    "Drift": "_drift",
    "Explanation": "explanation",
    "Findings": "_findings",
    "GPVAE": "autoencoder",
    "Regressor": "_scikit",
    "calibrate": "_commands.fitting",
    "check": "_check",
    "compare": "_commands.comparing",
    "crps_scorer": "_scikit",
    "describe": "_commands.models",
    "detect": "_commands.detecting",
    "drift": "_drift",
    "evaluate": "_commands.evaluating",
    "fit": "_commands.fitting",
    "instruction_sets": "_core",
    "load": "_loading",
    "predict": "_commands.predicting",
    "read_table": "_inputs",
    "use_instruction_set": "_core",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return getattr(import_module(f".{_MODULES[name]}", __name__), name)
        if name in __all__:
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module 'askance' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
