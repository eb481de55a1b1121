"""Which class a row belongs to, and how sure that is, with nothing to tune."""

import json
from typing import Any, Literal, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._estimator import Estimator, Names
from ._labels import Labels, from_names, kind_of, names_of
from ._partitions import by_partition, dask_layer, in_memory, is_partitioned
from ._running import Seed
from ._tables import Array, TableLike, to_groups, to_table, to_weights
from ._warnings import warn_of_missing_targets
from .attribution import Attribution
from .regressor import Scored


class ClassMember(NamedTuple):
    """One kind of model in a Classifier."""

    name: str
    weight: float
    validation_log_loss: float
    """Its own log loss on held-out rows."""


class Classifier(Estimator):
    """Predicts calibrated chances and conformal sets of classes, for two classes or many.

    Boosted trees, a neural network and a linear model are cross-validated, and then weighed and
    calibrated on the rows that each held out.

    Parameters
    ----------
    effort : "fast", "default" or "thorough"; trades time for accuracy.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.

    Attributes
    ----------
    classes_ : the distinct labels, in order. They name the columns of `predict_proba`.
    members_ : the kinds of model, with their weights.
    feature_importances_ : each column's share of how far chances move when it is shuffled.
    label_noise_ : the estimated share of the training labels that are wrong.
    training_surprise_ : `surprise` of the training rows' own labels, each by models that did not
        train on its row. It is not saved.
    target_ : the name of `y`, or "" if it had none.

    Examples
    --------
    >>> model = askance.Classifier().fit(flats.drop("district"), flats["district"])
    >>> model.predict_proba(new_flats)
    """

    _engine = _core.Classifier
    classes_: NDArray[Any]

    def __init__(
        self,
        effort: Literal["fast", "default", "thorough"] = "default",
        *,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.effort = effort
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | str | None = None,
        groups: ArrayLike | str | None = None,
    ) -> Self:
        """Learns the chance of each class, given a row.

        Parameters
        ----------
        X : a table.
        y : a label for each row: text, numbers, booleans or dates. Rows whose label is missing are
            left out.
        sample_weight : how much each row counts, or the name of the column of `X` that says so.
        groups : a label for each row, such as its patient, or the name of such a column of `X`.
            Rows of one group never validate each other.

        A column that one of the last two names is no feature.

        Returns
        -------
        This estimator. Raises `ValueError` if `y` has one class, or nearly as many as rows.

        Examples
        --------
        >>> askance.Classifier().fit(visits, diagnoses, groups="patient")
        """
        if y is None:
            raise ValueError("Classifier requires y to be passed, but the target y is None")
        name = getattr(y, "name", "")
        ignore = self._ignoring(sample_weight, groups)
        X, y, sample_weight, groups = in_memory(
            self, X, y, sample_weight=sample_weight, groups=groups
        )
        labels = Labels(y)
        classes, positions = labels.classes, labels.positions_in(labels.classes)
        table = to_table(X)
        model, surprise = self._call_fit(
            table,
            positions,
            to_weights(sample_weight, X),
            to_groups(groups, X)[0],
            target=name if isinstance(name, str) else "",
            ignore=ignore,
            classes=names_of(classes),
            label_kind=kind_of(classes),
        )
        warn_of_missing_targets(model.rows_without_target)
        self._finish_fit(model)
        self.classes_ = classes
        self.training_surprise_ = Scored(*surprise)
        return self

    @by_partition
    def predict(self, X: TableLike) -> NDArray[Any]:
        """The likeliest class of each row.

        Parameters
        ----------
        X : a table with the training columns.

        Returns
        -------
        One of `classes_` for each row.

        Examples
        --------
        >>> model.predict([{"area": 60, "price": 310_000}])
        array(['north'], dtype=object)
        """
        positions = self._ask("predict", X).astype(np.intp)
        return np.asarray(self.classes_[positions])

    @by_partition
    def predict_proba(self, X: TableLike) -> Array:
        """The calibrated chance of each class: of the rows that get 0.2, about a fifth have it.

        Parameters
        ----------
        X : a table with the training columns.

        Returns
        -------
        An array (rows, classes) in the order of `classes_`. Each row adds up to one.

        Examples
        --------
        >>> chance_of_fraud = model.predict_proba(claims)[:, 1]
        """
        chances: Array = self._ask("predict_proba", X)
        return chances

    def predict_set(
        self, X: TableLike, coverage: float = 0.9, per_class: bool = False
    ) -> NDArray[np.bool_]:
        """The classes that cannot be ruled out for each row, as conformal sets.

        Parameters
        ----------
        X : a table with the training columns.
        coverage : the share of new rows whose set should hold their true class.
        per_class : keep that promise for the rows of every class. Without it a rare class may
            often be left out; with it the sets are larger.

        Returns
        -------
        Booleans (rows, classes) in the order of `classes_`. Each set holds the likeliest class.

        Examples
        --------
        >>> sets = model.predict_set(new_flats, 0.95)
        >>> model.classes_[sets[0]]
        array(['north', 'west'], dtype=object)
        """
        if is_partitioned(X):
            lazy = dask_layer().map_rows(self, ["predict_set"], X, coverage, per_class)
            return cast(NDArray[np.bool_], lazy)
        scope = _core.SetCoverage.each_class if per_class else _core.SetCoverage.overall
        return np.asarray(self._ask("predict_set", X, float(coverage), scope), dtype=bool)

    @by_partition
    def surprise(self, X: TableLike, y: ArrayLike) -> Scored:
        """How unlikely each label is, given its row. A small p-value marks a probable mistake.

        Parameters
        ----------
        X : rows that the model did not train on. For those it did, see `training_surprise_`.
        y : their labels. A missing one gives NaN, and one that is not in `classes_` gets the
            smallest p-value.

        Returns
        -------
        `score`, which is minus the logarithm of the label's chance, and `p_value`, which is how
        often a right label is as unlikely.

        Examples
        --------
        >>> doubtful = model.surprise(new_flats, districts).p_value <= 0.01
        """
        self._fitted  # noqa: B018  (raises if it is not fitted)
        return Scored(*self._ask("surprise", X, Labels(y).positions_in(self.classes_)))

    @by_partition
    def explain(self, X: TableLike, label: Any = None) -> Attribution:
        """Each column's part in the chance of a class, as sampled Shapley values.

        It costs 32 predictions for each cell, so ask about the rows that you will look at.

        Parameters
        ----------
        X : a table with the training columns.
        label : one of `classes_`. By default it is each row's likeliest class.

        Returns
        -------
        An `Attribution`, whose `baseline + parts.sum(axis=1)` is that chance. Without `label`, the
        baseline has a value for each row.

        Examples
        --------
        >>> model.explain(claims, "fraud").largest(0)
        [('amount', 0.31), ('hour', 0.12), ('country', -0.04)]
        """
        model, position = self._fitted, None
        if label is not None:
            position = np.nan_to_num(Labels([label]).positions_in(self.classes_)[0], nan=-1)
            if not 0 <= position < len(self.classes_):
                raise ValueError(f"{label!r} is not one of the classes {names_of(self.classes_)}")
        baseline, parts = self._ask("explain", X, None if position is None else int(position))
        if label is not None and len(parts):
            baseline = float(baseline[0])
        return Attribution(baseline, parts, [column.name for column in model.columns])

    @property
    def smallest_p_value_(self) -> float:
        """The smallest p-value of `surprise` that the number of held-out rows allows."""
        return float(self._fitted.smallest_p_value)

    def _adopt(self, model: Any) -> Self:
        options = json.loads(model.options_json)
        self.target_: str = options["target"]
        self.classes_ = from_names(options["classes"], options["label_kind"])
        self.members_ = [
            ClassMember(m.name, m.weight, m.validation_log_loss) for m in model.members
        ]
        self.feature_importances_: Array = np.array(model.importances)
        self.label_noise_: float = model.label_noise
        return super()._adopt(model)
