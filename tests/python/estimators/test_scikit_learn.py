import numpy as np
import pytest
from generated import normal_rows, orders, smooth_task
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from askance import Detector, Regressor


def expected_failures(estimator):
    reason = "repeating a row changes the random folds and batches, as it does in a random forest"
    forms = ("dense", "sparse") if isinstance(estimator, Regressor) else ()
    return {f"check_sample_weight_equivalence_on_{form}_data": reason for form in forms}


# The checks want some flags on a clean table, which an unlabelled fit gives only at a higher alpha.
@pytest.mark.filterwarnings("ignore:no row can be flagged")
@parametrize_with_checks(
    [Detector(), Detector(0.05, contaminated=True), Regressor("fast")],
    expected_failed_checks=expected_failures,
)
def test_check_estimator(estimator, check):
    check(estimator)


def test_a_detector_in_a_pipeline_and_a_search():
    rows, labels = normal_rows(300), np.where(np.arange(300) % 10 == 0, -1, 1)
    rows[labels == -1] += 6
    search = GridSearchCV(
        make_pipeline(StandardScaler(), Detector()),
        {"detector__contaminated": [False, True]},
        scoring=lambda model, x, y: roc_auc_score(y, model.decision_function(x)),
        cv=2,
    ).fit(rows, labels)
    assert search.best_params_ == {"detector__contaminated": True}
    # A tenth of the rows in one clump is the most that a contaminated fit allows for.
    assert search.best_score_ > 0.98


def test_a_regressor_in_a_pipeline_and_a_search():
    pipeline = make_pipeline(StandardScaler(), Regressor("fast"))
    search = GridSearchCV(pipeline, {"regressor__ignore": [[0], [2]]}, cv=2, refit=False)
    assert search.fit(*smooth_task()).best_params_ == {"regressor__ignore": [2]}


def test_cross_validation_takes_a_messy_frame():
    assert cross_val_score(Regressor("fast"), *orders(80), cv=2).min() > 0.9
