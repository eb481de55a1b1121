"""A review's verdicts move the ranking."""

import numpy as np
import pytest

import askance


@pytest.fixture
def table(rng):
    """Rows 0-39 are a mild fraud, 40-79 are far out but harmless, and 80 is of a third kind."""
    rows = rng.normal(size=(3000, 5))
    rows[:40, :2] = [1.8, -1.8] + 0.2 * rng.normal(size=(40, 2))
    rows[40:80, 2] += 8
    rows[80, 3] = -12
    labels = np.full(3000, np.nan)
    labels[:20], labels[40:60], labels[100:150] = 1, 0, 0
    return rows, labels


def test_the_ranking_follows_the_review_and_still_finds_other_kinds(table):
    rows, labels = table
    before = askance.Detector(contaminated=True).fit(rows).training_scores_
    detector = askance.Detector(contaminated=True).fit(rows, labels=labels)
    after = detector.training_scores_
    assert np.median(before[20:40]) < np.median(before[60:80])
    assert np.median(after[20:40]) > np.median(after[60:80])
    assert after[80] > detector.threshold_


def test_a_reviewed_row_is_flagged_as_its_reviewer_said(table):
    rows, labels = table
    flagged = askance.Detector(contaminated=True).fit_predict(rows, labels=labels) == -1
    reviewed = ~np.isnan(labels)
    np.testing.assert_array_equal(flagged[reviewed], labels[reviewed] == 1)


def test_labels_keep_the_false_alarm_rate_of_fresh_rows(table, rng):
    rows, labels = table
    detector = askance.Detector().fit(rows[100:], labels=np.r_[np.ones(10), labels[110:]])
    assert np.mean(detector.predict(rng.normal(size=(5000, 5))) == -1) < 0.018


def test_a_label_that_is_no_verdict_is_named(table):
    rows, labels = table
    labels[7] = 2
    with pytest.raises(ValueError, match="is 2; use 1 for an anomaly"):
        askance.Detector().fit(rows, labels=labels)
