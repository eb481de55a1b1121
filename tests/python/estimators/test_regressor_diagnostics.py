import numpy as np
import pytest
from generated import smooth_task

from askance import Regressor

X, Y = smooth_task(2000, seed=1)


@pytest.fixture(scope="module")
def regressor():
    return Regressor().fit(*smooth_task(200))


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_intervals_cover_fresh_targets(regressor, coverage):
    low, high = regressor.predict_distribution(X).interval(coverage).T
    error = 3 * np.sqrt(coverage * (1 - coverage) / 200)
    assert np.mean((low <= Y) & (high >= Y)) == pytest.approx(coverage, abs=error)


def test_p_values_of_fresh_rows_are_uniform(regressor):
    for p_values in (regressor.surprise(X, Y).p_value, regressor.unfamiliarity(X).p_value):
        assert np.mean(p_values <= 0.1) == pytest.approx(0.1, abs=0.065)
        assert np.mean(p_values <= 0.5) == pytest.approx(0.5, abs=0.11)


def test_an_odd_target_is_surprising_and_a_missing_one_is_not_scored(regressor):
    found = regressor.surprise(np.zeros((4, 3)), [0, 1, 3, None])
    assert found.score[0] < found.score[1] < found.score[2]
    assert found.p_value[0] > 0.3
    assert (found.p_value[1:3] <= 0.02).all()
    assert np.isnan([found.score[3], found.p_value[3]]).all()


def test_a_far_input_is_unfamiliar_and_its_prediction_wide(regressor):
    rows = [[0, 0, 0], [8, 0, 0]]
    near, far = regressor.unfamiliarity(rows).p_value
    assert far <= 0.01 < 0.3 < near
    narrow, wide = regressor.predict_distribution(rows).std()
    assert wide > 3 * narrow


def test_importances_rank_the_columns(regressor):
    first, second, idle = regressor.feature_importances_
    assert first > second > 10 * idle >= 0
    assert first + second + idle == pytest.approx(1)


def test_the_members_share_the_weight(regressor):
    assert sum(member.weight for member in regressor.members_) == pytest.approx(1)
    assert all(0 < member.validation_crps < 0.5 for member in regressor.members_)


def test_the_thorough_effort_fits():
    assert Regressor("thorough").fit(*smooth_task(30)).score(X, Y) > 0.6
