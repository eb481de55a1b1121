"""`askance fit`: a model file."""

from argparse import Namespace

from .._commands.defaults import ALPHA
from .._commands.fitting import fit
from .._commands.models import describe
from .._warnings import keeps_notes, notes_so_far
from ..files.display import counted
from .arguments import refuse
from .messages import note
from .models import learning
from .outputs import check_outputs
from .terminal import print_json


@keeps_notes
def run(options: Namespace) -> None:
    if options.target is None:
        refuse(options, "--layers", "needs --target")
    else:
        refuse(options, "--contaminated --alpha", "is for a detector, which has no --target")
    if options.layers is None:
        refuse(options, "--steps --checkpoint", "needs --layers")
    else:
        refuse(options, "--effort", "does not apply with --layers; use --steps")
        refuse(options, "--group --support", "does not apply with --layers")
    check_outputs(options)
    model = fit(
        options.table,
        options.target,
        effort=options.effort or "default",
        alpha=options.alpha or ALPHA,
        contaminated=options.contaminated,
        layers=options.layers,
        n_steps=options.steps,
        checkpoint=options.checkpoint,
        **learning(options),
    )
    model.save(options.output)
    used = sum(not column.left_out for column in model.columns_)
    note(
        f"Wrote {options.output}: a {type(model).__name__} fitted on "
        f"{counted(model.n_training_rows_, 'row')} and {counted(used, 'column')}."
    )
    if options.json:
        print_json(describe(model) | {"notes": notes_so_far()})
