"""`askance evaluate`: a saved model, measured on rows whose answer is known."""

from argparse import Namespace

from .._commands.defaults import COVERAGE
from .._commands.evaluating import evaluate
from .._commands.metrics import in_words
from .._warnings import keeps_notes, notes_so_far
from ..files import given_flags
from .models import load_model
from .outputs import check_outputs, note_report
from .terminal import print_facts, print_json


@keeps_notes
def run(options: Namespace) -> None:
    check_outputs(options)
    metrics = evaluate(
        load_model(options),
        options.table,
        options.target,
        label=options.label,
        positive=options.positive,
        interval=options.interval or COVERAGE,
        sample_weight=options.weight,
        report=options.report,
        **given_flags(options),
    )
    note_report(options)
    if options.json:
        print_json({**metrics, "notes": notes} if (notes := notes_so_far()) else metrics)
    else:
        print_facts(in_words(metrics))
