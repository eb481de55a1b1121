"""`askance fit`: a model file."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial

from .._commands.defaults import ALPHA
from .._commands.fitting import fit_table
from .._estimator import Estimator
from ..detector import Detector
from ..files import given_flags
from ..files.display import counted
from ..regressor import Regressor
from .arguments import refuse
from .messages import note
from .models import fit_settings
from .outputs import check_outputs


def run(options: Namespace) -> None:
    if options.target is None:
        refuse(options, "--layers --effort", "needs --target")
    else:
        refuse(options, "--contaminated --alpha", "is for a detector, which has no --target")
    if options.layers is None:
        refuse(options, "--steps --checkpoint", "needs --layers")
    else:
        refuse(options, "--effort", "does not apply with --layers; use --steps")
    check_outputs(options)
    model = fit_table(
        _estimator(options),
        options.table,
        options.target,
        fit_settings(options),
        options.scheduler,
        given_flags(options),
    )
    model.save(options.output)
    used = sum(not column.left_out for column in model.columns_)
    note(
        f"Wrote {options.output}: a {type(model).__name__} fitted on "
        f"{counted(model.n_training_rows_, 'row')} and {counted(used, 'column')}."
    )


def _estimator(options: Namespace) -> Callable[..., Estimator]:
    if options.target is None:
        return partial(Detector, options.alpha or ALPHA, contaminated=options.contaminated)
    if options.layers is None:
        return partial(Regressor, options.effort or "default")
    from ..deep_gp import DeepGP  # which imports scikit-learn

    return partial(DeepGP, options.layers, n_steps=options.steps, checkpoint=options.checkpoint)
