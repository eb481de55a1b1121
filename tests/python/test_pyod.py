import pickle

import numpy as np
import pytest
from pyod.models.base import BaseDetector
from pyod.models.knn import KNN
from pyod.models.lscp import LSCP
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from askance.pyod import Detector

ROWS = np.random.default_rng(0).normal(size=(200, 4))
ROWS[:4] = 12 * np.array([[1, 1, 1, 1], [-1, -1, -1, -1], [1, -1, 1, -1], [-1, 1, -1, 1]])
NEW = np.array([[0.0] * 4, [30.0] * 4])


def test_signs_and_labels_are_pyods():
    detector = Detector(contamination=0.02).fit(ROWS)
    assert isinstance(detector, BaseDetector)
    assert np.flatnonzero(detector.labels_).tolist() == [0, 1, 2, 3]
    assert np.array_equal(detector.labels_, detector.decision_scores_ > detector.threshold_)
    assert detector.predict(NEW).tolist() == [0, 1]
    assert detector.predict_proba(NEW).argmax(axis=1).tolist() == [0, 1]


def test_clones_and_pickles_agree():
    detector = Detector(0.05, contaminated=False, random_state=3).fit(ROWS[4:])
    for copy in (clone(detector).fit(ROWS[4:]), pickle.loads(pickle.dumps(detector))):
        assert np.array_equal(copy.decision_function(NEW), detector.decision_function(NEW))


def test_an_unfitted_detector_says_so():
    with pytest.raises(NotFittedError):
        Detector().decision_function(NEW)


def lscp():
    return LSCP([Detector(), Detector(random_state=1), KNN()], n_bins=3, random_state=0)


def feature_bagging():
    pytest.importorskip("combo", reason="PyOD's FeatureBagging needs combo")
    from pyod.models.feature_bagging import FeatureBagging

    return FeatureBagging(Detector(), n_estimators=3, random_state=0)


@pytest.mark.parametrize("make", [lscp, feature_bagging])
def test_it_works_inside_an_ensemble(make):
    ensemble = make().fit(ROWS)
    assert set(np.argsort(ensemble.decision_scores_)[-4:]) == {0, 1, 2, 3}
    assert ensemble.predict(NEW).tolist() == [0, 1]
