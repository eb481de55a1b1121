"""What is known about a table's rows beside their cells: a target, weights, groups and labels."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .._column_format import ColumnFormat
from .._inputs import Input
from .._inputs.text_columns import read_values
from .._tables import Array, bad_weights, to_groups, to_numbers, weight_error
from ..files.display import cell_text
from ..files.errors import quoted


class Roles(NamedTuple):
    """Each of `sample_weight`, `groups` and `labels` names a column or has a value for each row."""

    target: str | None = None
    sample_weight: Any = None
    groups: Any = None
    labels: Any = None
    positive: object = None
    support: tuple[float | None, float | None] | None = None

    @property
    def columns(self) -> list[str]:
        """Those that are no features, but for the target."""
        return [name for name in (self.sample_weight, self.labels) if isinstance(name, str)]

    @property
    def as_levels(self) -> list[str]:
        return [name for name in (self.groups, self.labels) if isinstance(name, str)]

    def checked(self) -> "Roles":
        """With the values that were given for each row as numbers, NaN where missing."""
        if self.target is None and (self.sample_weight is not None or self.support is not None):
            raise ValueError("sample_weight and support need a target")
        if self.target is not None and self.labels is not None:
            raise ValueError("labels are for a detector, which has no target")
        if self.target in (*self.columns, *self.as_levels):
            raise ValueError(
                f"The target {quoted(self.target or '')} cannot be the weight or group."
            )
        numbers: dict[str, Any] = {
            name: to_numbers(given, name)
            for name in ("sample_weight", "labels")
            if not isinstance(given := getattr(self, name), str | None)
        }
        if not isinstance(self.groups, str | None):
            codes = to_groups(self.groups)[0]
            numbers["groups"] = np.where(codes < 0, np.nan, codes)
        return self._replace(**numbers)

    def require_rows(self, rows: int, *, all_read: bool) -> None:
        for name, given in self._asdict().items():
            if isinstance(given, np.ndarray) and (
                len(given) != rows if all_read else len(given) < rows
            ):
                least = "" if all_read else "at least "
                raise ValueError(f"{name} has {len(given)} values for {least}{rows} rows")

    def weights_of(self, rows: Input) -> Array | None:
        if self.sample_weight is None:
            return None
        subject = "sample_weight"
        if named := isinstance(self.sample_weight, str):
            rows.require([self.sample_weight], "which is the weight")
            subject = f"{rows.label}: The weight {quoted(self.sample_weight)}"
        weights: Array = (
            to_numbers(rows.typed.get_column(self.sample_weight), subject)
            if named
            else self.sample_weight[rows.source.positions]
        )
        if len(bad := bad_weights(weights)):
            place = f"row {rows.source.row_numbers[int(bad[0])]}"
            written = rows.original.get_column(self.sample_weight) if named else weights
            cell = written[int(bad[0])]
            raise weight_error(subject, place, np.nan if cell is None else cell)
        return weights

    def groups_of(self, rows: Input) -> Any:
        if isinstance(self.groups, str):
            rows.require([self.groups], "which names the groups")
        return (
            self.groups[rows.source.positions]
            if isinstance(self.groups, np.ndarray)
            else self.groups
        )

    def labels_of(self, rows: Input) -> Array | None:
        """1 for an anomaly, 0 for an ordinary row, and NaN for one that has no label."""
        if not isinstance(name := self.labels, str):
            return None if name is None else np.asarray(name[rows.source.positions])
        rows.require([name], "which is the label")
        cells = rows.typed.get_column(name).alias("")
        if self.positive is not None:
            return (cells == cell_text(self.positive)).cast(float).to_numpy()
        labels = read_values(cells, ColumnFormat("boolean"))[0]
        if len(others := cells.filter(labels.is_null()).drop_nulls()):
            raise ValueError(
                f"{rows.label}: The label {quoted(name)} holds {quoted(others[0])}, which is not "
                "0, 1, true or false. Say which value marks an anomaly with --positive."
            )
        return labels.cast(float).to_numpy()

    def require_labels(self, table_label: str, labels: Array) -> None:
        if not isinstance(self.labels, str):
            return
        if self.positive is not None and not (labels == 1).any():
            wanted = quoted(cell_text(self.positive))
            raise ValueError(f"{table_label}: No row has {wanted} as its {quoted(self.labels)}.")
        if np.isnan(labels).all():
            raise ValueError(
                f"{table_label}: The label {quoted(self.labels)} is empty in every row."
            )

    def target_of(self, rows: Input) -> pl.Series:
        """Text for a category, and otherwise numbers."""
        name = self.target or ""
        rows.require([name], "which is the target")
        if rows.source.formats[name].kind == "category":
            return rows.typed.get_column(name).cast(pl.String)
        target = rows.target(name)
        lower, upper = self.support or (None, None)
        beyond = (target < (-np.inf if lower is None else lower)) | (
            target > (np.inf if upper is None else upper)
        )
        if beyond.any():
            row = beyond.arg_true()[0]
            raise ValueError(
                f"{rows.label}: Row {rows.source.row_numbers[row]} has the {quoted(name)} "
                f"{cell_text(target[row])}, which is outside the declared support."
            )
        return target
