"""Scores a table one part at a time, and keeps only the rows that will be shown."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
import polars as pl

from .._sampling import Reservoir, random_keys
from .._tables import Array
from ..files import Source
from ..report.findings import Findings, Totals
from .cluster import answered
from .inputs import Input, Stream
from .messages import note
from .outputs import write_table
from .scoring import added_columns
from .terminal import print_strangest

Judge: TypeAlias = Callable[[Input], Findings]
"""Gives a row the same findings in any part, and can be pickled."""

_LISTED_ROWS = 200
_PLOTTED_CELLS, _FEWEST_PLOTTED_ROWS = 2**19, 2000


def sweep(options: Namespace, stream: Stream, judge: Judge) -> tuple[Input, Findings]:
    """Writes the output, or prints the strangest rows. Returns those and, for a report, a random
    share of the others."""
    strangest = Reservoir(max(options.top, _LISTED_ROWS), Source.take, Source.joined)
    plotted = Reservoir(_FEWEST_PLOTTED_ROWS, Source.take, Source.joined)
    totals = Totals(0, 0, 0)

    def parts() -> Iterator[tuple[Source, pl.DataFrame]]:
        nonlocal totals
        answer = partial(_answer, judge, options.output is not None)
        for part, (scores, counts, added) in answered(options, answer, stream.parts()):
            source = part.source
            totals = Totals(*(a + b for a, b in zip(totals, counts, strict=True)))
            strangest.add(source, np.nan_to_num(-scores, nan=np.inf))
            if options.report:
                plotted.size = max(_PLOTTED_CELLS // source.typed.width, _FEWEST_PLOTTED_ROWS)
                plotted.add(source, random_keys(source.positions, 0))
            yield source, added

    if options.output is None:
        for _ in parts():
            pass
    else:
        write_table(options, parts())
    kept = Source.joined([strangest.kept(), *([plotted.kept()] if options.report else [])])
    table = Input(stream.label, kept.take(np.unique(kept.positions, return_index=True)[1]))
    findings = replace(judge(table), whole=totals)
    if options.output is None:
        print_strangest(findings, options.top)
    else:
        note(findings.summary())
    return table, findings


def _answer(judge: Judge, written: bool, part: Input) -> tuple[Array, Totals, pl.DataFrame]:
    findings = judge(part)
    return findings.scores, findings.totals, added_columns(findings) if written else pl.DataFrame()
