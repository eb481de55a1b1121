"""What the Detector must get right with its default settings."""

import numpy as np
import pandas as pd
import pytest
from generated import normal_rows

from askance import AskanceWarning, Detector

seeds = pytest.mark.parametrize("seed", range(3))
either_mode = pytest.mark.parametrize("contaminated", [False, True])


@pytest.mark.parametrize("alpha", [0.01, 0.05])
@pytest.mark.parametrize("shape", [np.asarray, np.exp], ids=["normal", "skewed"])
def test_fresh_clean_rows_are_flagged_at_alpha(alpha, shape):
    fresh = shape(normal_rows(5000, seed=99))
    fits = [Detector(alpha).fit(shape(normal_rows(1000, seed=seed))) for seed in range(6)]
    share = np.mean([detector.predict(fresh) == -1 for detector in fits])
    assert share == pytest.approx(alpha, abs=3 * np.sqrt(alpha / 6000))


def test_labels_follow_a_change_of_alpha():
    detector, fresh = Detector().fit(normal_rows(500)), normal_rows(2000, seed=1)
    p_values = detector.p_value(fresh)
    for alpha in (0.01, 0.2, 0.5):
        detector.set_params(alpha=alpha)
        np.testing.assert_array_equal(detector.predict(fresh) == -1, p_values <= alpha)
        np.testing.assert_array_equal(detector.decision_function(fresh) < 0, p_values <= alpha)


def test_too_few_rows_for_alpha_names_the_smallest_p_value():
    detector = Detector(alpha=0.001).fit(normal_rows(20))
    with pytest.warns(AskanceWarning, match=r"smallest p-value that 20 .* is 0\.0476") as caught:
        assert detector.predict([[50, 50, 50, 50]]) == 1
    assert caught[0].filename == __file__


@seeds
@either_mode
@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("columns", [2, 10])
def test_a_row_cannot_vouch_for_itself(seed, contaminated, together, columns):
    rows = normal_rows(200, columns, seed)
    rows[:3] += 12 * (1 if together else np.array([[1], [-1], [2]]))
    detector = Detector(contaminated=contaminated).fit(rows)
    assert set(np.argsort(-detector.anomaly_score(rows))[:3]) == {0, 1, 2}
    assert (detector.predict(rows)[:3] == -1).all()


@seeds
@pytest.mark.parametrize("cells", [[12, 12, 12], [-12, 12, 24], [10, 100, 1e6]], ids=str)
@pytest.mark.parametrize("columns", [1, 3, 20])
def test_one_far_cell_is_enough_and_the_furthest_hides_no_other(seed, cells, columns):
    rows = normal_rows(200, columns, seed)
    rows[:3, 0] = cells
    detector = Detector().fit(rows)
    assert set(np.argsort(-detector.anomaly_score(rows))[:3]) == {0, 1, 2}
    assert (detector.predict(rows)[:3] == -1).all()


@seeds
@pytest.mark.parametrize("together", [False, True])
def test_an_unlabelled_table_gets_no_fixed_share_of_flags(seed, together):
    rows = normal_rows(1000, 5, seed)
    assert np.mean(Detector(contaminated=True).fit_predict(rows) == -1) <= 0.01
    rows[:30] += 10 * (1 if together else np.sign(rows[:30]))
    detector = Detector(contaminated=True)
    flagged = detector.fit_predict(rows) == -1
    assert flagged[:30].all()
    assert flagged[30:].mean() <= 0.01
    np.testing.assert_array_equal(flagged, detector.p_value_of(detector.training_scores_) <= 0.01)


@either_mode
@pytest.mark.parametrize("row", [[1.5, -2, 0], [0, 0, 0], [1e9, 1e-9, 0.1]])
def test_identical_rows(contaminated, row):
    detector = Detector(contaminated=contaminated).fit(np.tile(row, (100, 1)))
    assert list(detector.predict([row, *(row + 0.5 * np.eye(3))])) == [1, -1, -1, -1]


@seeds
@either_mode
def test_copies_near_rows_and_one_far_row(seed, contaminated):
    rows = np.vstack([np.ones((90, 3)), 1 + 0.1 * normal_rows(10, 3, seed), [[9, 9, 9]]])
    scores = Detector(contaminated=contaminated).fit(rows).anomaly_score(rows)
    assert np.isfinite(scores).all()
    assert scores[-1] > scores[:-1].max()


@either_mode
@pytest.mark.parametrize("direction", [[1, 0, 0, 0], [-1, -1, -1, -1]])
def test_scores_keep_rising_with_distance(contaminated, direction):
    detector = Detector(contaminated=contaminated).fit(normal_rows(300))
    scores = detector.anomaly_score(np.outer([0, 10, 100, 1e4, 1e6, 1e9], direction))
    assert (np.diff(scores) > 0).all()
    assert np.isfinite(detector.anomaly_score(np.outer([1e300], direction))).all()


@either_mode
@pytest.mark.parametrize("others", [2, 40])
@pytest.mark.parametrize(
    ("column", "value"), [("rate", 0.21), ("shop", "moon"), ("shop", None), ("x1", np.nan)]
)
def test_a_cell_of_a_new_kind_is_flagged_and_blamed(contaminated, others, column, value):
    frame = pd.DataFrame(normal_rows(400, others)).add_prefix("x")
    frame = frame.assign(rate=0.2, shop=np.resize(["north", "south", "web"], 400))
    detector = Detector(contaminated=contaminated).fit(frame[:380])
    changed = frame[380:].assign(**{column: value})
    assert (detector.predict(changed) == -1).all()
    assert set(frame.columns[detector.explain(changed).contribution.argmax(axis=1)]) == {column}
