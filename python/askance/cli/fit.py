"""`askance fit`: a model file."""

from argparse import Namespace

from .._estimator import Estimator
from ..files.display import counted
from ..regressor import Regressor
from .arguments import refuse
from .messages import note
from .models import new_detector
from .outputs import check_outputs
from .training import Training, read_training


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
    model = _fit(options, read_training(options.table, options))
    model.save(options.output)
    used = sum(not column.left_out for column in model.columns_)
    note(
        f"Wrote {options.output}: a {type(model).__name__} fitted on "
        f"{counted(model.n_training_rows_, 'row')} and {counted(used, 'column')}."
    )


def _fit(options: Namespace, training: Training) -> Estimator:
    settings = training.settings
    if options.target is None:
        return new_detector(options, settings, contaminated=options.contaminated).fit(
            training.sample
        )
    if options.layers is None:
        return Regressor(options.effort or "default", **settings).fit(
            training.sample, training.target
        )
    from ..deep_gp import DeepGP  # which imports scikit-learn

    model = DeepGP(options.layers, n_steps=options.steps, checkpoint=options.checkpoint, **settings)
    return model.fit(training.sample, training.target)
