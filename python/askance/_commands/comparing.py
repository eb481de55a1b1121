"""`askance.compare`: the drift test on two files, with its page."""

import os
from dataclasses import dataclass, field
from typing import Any

from .._drift import Drift, drift
from .._estimator import Names
from .._findings import write_page
from .._inputs import Input, open_table
from .._inputs.reader import is_path
from .._names import ColumnChange, changes_in_words, column_changes
from .._running import Seed
from .._tables import TableLike
from .._warnings import keeps_notes, notes_so_far
from ..files.display import counted, json_ready
from ..files.errors import listed
from .cluster import Workers
from .defaults import ALPHA, TOLERANCE
from .roles import Roles
from .streaming import Sample
from .training import FitSettings, read_training

_BATCH_ROWS = 100_000


@dataclass(frozen=True)
class Comparison:
    """What `askance.compare` found."""

    drift: Drift
    changed_columns: list[ColumnChange]
    """As for `Findings`."""
    alpha: float
    tolerance: float
    rows: tuple[int, int]
    """How many the reference has, and how many the batch."""
    notes: list[str]
    """As for `Findings`."""
    _reference: Input = field(repr=False)
    _batch: Input = field(repr=False)
    _inputs: list[str] = field(repr=False)

    @property
    def small_shifts(self) -> list[str]:
        """The columns that moved further than chance explains, but within the tolerance."""
        return [c.name for c in self.drift.columns if c.p_value <= self.alpha and not c.shifted]

    def summary(self) -> str:
        """The verdict, in a sentence or two."""
        figures = f"p-value {self.drift.p_value:.2g}, alpha {self.alpha:g}"
        moved = [column.name for column in self.drift.columns if column.shifted]
        shifted = bool(moved) or self.drift.relations.shifted
        within = f"the tolerance of {100 * self.tolerance:g}%"
        if shifted:
            where = f"in {listed('column', moved)}" if moved else "in how its columns go together"
            text = f"The table has shifted ({figures}), {where}."
        elif self.drift.p_value <= self.alpha:
            text = f"The tables differ ({figures}), but by less than {within}."
        else:
            text = f"No shift found ({figures})."
        if shifted and (small := self.small_shifts):
            text += f" {counted(len(small), 'other column')} moved by less than {within}."
        return text + changes_in_words(self.changed_columns)

    def to_dict(self) -> dict[str, Any]:
        """What `askance drift --json` prints."""
        facts = self.drift._asdict() | {
            "summary": self.summary(),
            "alpha": self.alpha,
            "tolerance": self.tolerance,
            "reference_rows": self.rows[0],
            "rows": self.rows[1],
            "changed_columns": [change._asdict() for change in self.changed_columns],
            "columns": [column._asdict() | vars(column) for column in self.drift.columns],
            "relations": self.drift.relations._asdict() | vars(self.drift.relations),
            "notes": self.notes,
        }
        return dict(json_ready(facts))

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes one self-contained HTML page to `path`, whole or not at all."""
        from ..report.shift import drift_page  # Matplotlib is slow to import

        write_page(path, drift_page(self), self._inputs)


@keeps_notes
def compare(
    reference: TableLike,
    batch: TableLike,
    alpha: float = ALPHA,
    *,
    tolerance: float = TOLERANCE,
    groups: str | None = None,
    ignore: Names = None,
    categorical: Names = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    **flags: Any,
) -> Comparison:
    """Tests whether a table has shifted from a reference, as `askance drift` does.

    Parameters
    ----------
    reference, batch : any tables, or the paths of files, which may be larger than memory. The batch
        is read as the reference was.
    alpha, tolerance, ignore, categorical, random_state, n_jobs : as for `drift`.
    groups : the name of a column of both tables. Rows with one value there belong together.
    **flags : for reading files, as for `read_table`.

    Returns
    -------
    A `Comparison`, with the `drift`, the `changed_columns`, `summary()` and `report(path)`.

    Examples
    --------
    >>> askance.compare("last_month.csv", "this_month.csv").report("drift.html")
    """
    settings, roles = FitSettings(ignore, categorical, random_state, n_jobs), Roles(groups=groups)
    # The test needs only a sample, but a level is new only if no row of the reference has it.
    older = read_training(settings.open(reference, flags, roles), settings, roles, Workers())
    before, chosen = older.sample.rows, older.settings
    formats = {c.name: before.source.formats[c.name] for c in before.typed if c.count()}
    seed = chosen["random_state"]
    newer = open_table(batch, formats, **flags).survey(lambda: Sample(seed, _BATCH_ROWS))
    after = newer.kept().without_original().features()
    roles.groups_of(after)
    result = drift(older.sample, after, alpha, tolerance=tolerance, groups=groups, **chosen)
    changes = column_changes([n for n in result.absent if n not in chosen["ignore"]], result.added)
    inputs = [os.fspath(table) for table in (reference, batch) if is_path(table)]
    rows = older.whole_rows, newer.whole_rows
    return Comparison(
        result, changes, alpha, tolerance, rows, notes_so_far(), before, after, inputs
    )
