"""The columns that `askance predict` adds for a model of a target, and the rows that it doubts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from .._inputs import Input
from .._labels import names_of
from .._sampling import Rows
from ..classifier import Classifier
from ..distribution import ROWS_AT_ONCE, Predictor
from ..regressor import Regressor
from ..report.scored_rows import CellFinding, Reason, ScoredRows
from .defaults import ALPHA, COVERAGE
from .models import TargetModel, target_for
from .scoring import identifier_of
from .targets import scored_targets

_UNFAMILIAR = CellFinding(
    None, None, None, "unfamiliar", 1.0, "unlike the training rows, so the prediction is a guess"
)


@dataclass(frozen=True)
class Answerer:
    """Every part of a table gets the same columns."""

    model: TargetModel
    target: str
    has_target: bool
    quantiles: Sequence[float] | None
    interval: float | None
    explain: bool

    def __call__(self, rows: Input) -> ScoredRows:
        """A row is flagged if either of its p-values is at most `ALPHA`."""
        answers = self.answers(rows)
        tests = answers.select(
            c for c in ("unfamiliarity_p_value", "surprise_p_value") if c in answers
        )
        identifier = identifier_of(self.model, rows)
        if not tests.width:
            return ScoredRows(
                rows.source, np.zeros(len(rows)), identifier=identifier, answers=answers
            )
        least = tests.min_horizontal().to_numpy()

        def explain(chosen: Rows) -> list[Reason]:
            reasons = [Reason(_UNFAMILIAR.reason, (_UNFAMILIAR,))] * len(chosen)
            if "surprise_p_value" in tests:
                surprise = tests["surprise_p_value"].to_numpy()[chosen]
                odd, part = np.flatnonzero(surprise <= least[chosen]), rows[chosen]
                score = np.zeros(len(chosen))
                if isinstance(self.model, Classifier):
                    score = self._surprise(part).score
                scored = scored_targets(part, self.target, (score, surprise), ALPHA, [self.model])
                for place, reason in zip(odd.tolist(), scored.reasons(odd), strict=True):
                    reasons[place] = reason
            return reasons

        p_values, alpha = np.minimum(tests.width * least, 1), tests.width * ALPHA
        scores = -np.log(np.maximum(least, np.finfo(float).tiny))
        return ScoredRows(
            rows.source, scores, p_values, alpha, explain, identifier, answers=answers
        )

    def answers(self, rows: Input) -> pl.DataFrame:
        model, features = self.model, rows.features_for(self.model, self.target)
        added = pl.concat(map(self._summaries, features.slices(ROWS_AT_ONCE))).to_dict()
        more: dict[str, Any] = {}
        if isinstance(model, Regressor):
            more["unfamiliarity_p_value"] = model.unfamiliarity(features).p_value
        if self.has_target and isinstance(model, Regressor | Classifier):
            more["surprise_p_value"] = self._surprise(rows).p_value
        if self.explain:
            assert isinstance(model, Regressor | Classifier)
            baseline, parts, _ = model.explain(features)
            more["baseline"] = np.broadcast_to(baseline, len(rows)).copy()
            pairs = zip(model.columns_, parts.T, strict=True)
            more |= {f"part_{c.name}": part.copy() for c, part in pairs if not c.left_out}
        return pl.DataFrame(added | more, nan_to_null=True)

    def _surprise(self, rows: Input) -> Any:
        model: Any = self.model
        features = rows.features_for(model, self.target)
        return model.surprise(features, target_for(model, rows, self.target))

    def _summaries(self, rows: Input) -> pl.DataFrame:
        coverage = self.interval or COVERAGE
        if isinstance(self.model, Classifier):
            return _classes(self.model, rows, coverage)
        return _values(self.model, rows, self.quantiles, coverage, self.interval is not None)


def _values(
    model: Predictor, rows: Input, levels: Sequence[float] | None, coverage: float, asked: bool
) -> pl.DataFrame:
    distribution = model.predict_distribution(rows)
    added = {"mean": distribution.mean(), "median": distribution.median()}
    if levels:
        names = [f"quantile_{level}" for level in levels]
        added |= dict(zip(names, distribution.quantile(levels).T, strict=True))
    if asked or not levels:
        names = [f"{end}_{100 * coverage:g}" for end in ("lower", "upper")]
        added |= dict(zip(names, distribution.interval(coverage).T, strict=True))
    return pl.DataFrame(added, nan_to_null=True)


def _classes(model: Classifier, rows: Input, coverage: float) -> pl.DataFrame:
    chances, names = model.predict_proba(rows), pl.Series(names_of(model.classes_))
    order = np.argsort(-chances, axis=1, kind="stable")
    row, rank = np.nonzero(np.take_along_axis(model.predict_set(rows, coverage), order, axis=1))
    members = pl.DataFrame({"row": row, "name": names.gather(order[row, rank])})
    sets = members.group_by("row", maintain_order=True).agg(pl.col("name").str.join(" | "))
    added = {
        "class": names.gather(order[:, 0]),
        "chance": chances.max(axis=1),
        f"set_{100 * coverage:g}": sets["name"],
    }
    each = {f"chance_{name}": chances[:, i].copy() for i, name in enumerate(names)}
    return pl.DataFrame(added | each)
