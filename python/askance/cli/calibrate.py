"""`askance calibrate`: a regressor whose intervals hold for recent or trusted rows."""

from argparse import Namespace

from .._commands.fitting import calibrate
from .._commands.models import describe
from .._warnings import keeps_notes, notes_so_far
from ..files import given_flags
from .messages import note
from .models import load_model
from .outputs import check_outputs
from .terminal import print_json


@keeps_notes
def run(options: Namespace) -> None:
    check_outputs(options)
    model = calibrate(
        load_model(options),
        options.table,
        options.target,
        sample_weight=options.weight,
        **given_flags(options),
    )
    model.save(options.output)
    note(f"Wrote {options.output}: {options.model}, calibrated on {options.table}.")
    if options.json:
        print_json(describe(model) | {"notes": notes_so_far()})
