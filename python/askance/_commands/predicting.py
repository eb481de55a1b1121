"""The answers of `askance predict`, for a file that may be larger than memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .._findings import Findings
from .._inputs import Input
from .._tables import Array, TableLike
from ..detector import Detector
from ..distribution import ROWS_AT_ONCE, Predictor
from ..regressor import Regressor
from .cluster import connected
from .defaults import COVERAGE
from .scoring import score_rows, warn_if_none_can_be_flagged
from .streaming import Destination, detector_page, open_for, stream_findings


class Preview(NamedTuple):
    """The first rows of a table, with their predictions."""

    rows: Input
    added: pl.DataFrame
    whole_rows: int


def score_table(
    model: Any, table: TableLike, output: Destination, top: int, scheduler: str | None, flags: Any
) -> Findings:
    """For any model with an `anomaly_score`."""
    reader = open_for(model, table, None, flags)[0]
    if isinstance(model, Detector):
        warn_if_none_can_be_flagged(model.alpha, model.smallest_p_value_)
    page = detector_page(model, f"the training rows of a {type(model).__name__}")
    with connected(scheduler) as workers:
        return stream_findings(reader, partial(score_rows, model), page, output, workers, top)


@dataclass(frozen=True)
class Predictions:
    """What is asked of a model of a target."""

    model: Predictor
    target: str | None = None
    quantiles: Sequence[float] | None = None
    interval: float | None = None

    def write(
        self, table: TableLike, output: Destination, scheduler: str | None, flags: Any
    ) -> None:
        reader, outline = open_for(self.model, table, self.target, flags)
        with connected(scheduler) as workers:
            output.take(workers.answered(partial(self._added, outline.filled), reader.parts()))

    def preview(self, table: TableLike, top: int, flags: Any) -> Preview:
        reader, outline = open_for(self.model, table, self.target, flags)
        first = next(next(reader.parts()).slices(top))
        return Preview(first, self._added(outline.filled, first), outline.rows)

    def _added(self, filled: set[str], rows: Input) -> pl.DataFrame:
        """Every part must get the same columns, so `filled` are those with values in any part."""
        model, name = self.model, self.target or self.model.target_
        features = rows.features_for(model, name)
        pieces = list(map(self._summaries, features.slices(ROWS_AT_ONCE)))
        added = {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
        if isinstance(model, Regressor):
            added["unfamiliarity_p_value"] = model.unfamiliarity(features).p_value
            if self.target or name in filled:
                added["surprise_p_value"] = model.surprise(features, rows.target(name)).p_value
        return pl.DataFrame(added, nan_to_null=True)

    def _summaries(self, rows: Input) -> dict[str, Array]:
        distribution = self.model.predict_distribution(rows)
        added = {"mean": distribution.mean(), "median": distribution.median()}
        if levels := self.quantiles:
            names = [f"quantile_{level}" for level in levels]
            added |= dict(zip(names, distribution.quantile(levels).T, strict=True))
        if self.interval or not levels:
            coverage = self.interval or COVERAGE
            names = [f"{end}_{100 * coverage:g}" for end in ("lower", "upper")]
            added |= dict(zip(names, distribution.interval(coverage).T, strict=True))
        return added
