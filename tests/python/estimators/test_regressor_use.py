"""A Regressor and its distributions in everyday code."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from askance import Regressor, crps_scorer, load, plot

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(400, 4)), columns=["a", "b", "idle", "ignored"])
X.loc[::7, "idle"] = np.nan
Y = (3 * X.a - X.b + 0.1 * RANDOM.normal(size=400)).to_numpy()


@pytest.fixture(scope="module")
def regressor():
    return Regressor("fast", ignore="ignored").fit(X, Y)


def test_parts_add_up_and_go_to_the_right_columns(regressor):
    found = regressor.explain(X[:20])
    np.testing.assert_allclose(found.baseline + found.parts.sum(axis=1), regressor.predict(X[:20]))
    assert found.baseline == pytest.approx(Y.mean(), abs=0.2)
    expected = (X[:20] - X.mean()).fillna(0) * [3, -1, 0, 0]
    np.testing.assert_allclose(found.parts, expected, atol=0.6)
    assert found.columns == list(X)
    assert not found.parts[:, 3].any()
    assert found.largest(X.a[:20].abs().argmax())[0][0] == "a"
    again = pickle.loads(pickle.dumps(regressor)).explain(X[5:6])
    np.testing.assert_array_equal(again.parts, found.parts[5:6])


def test_a_version_1_model_explains_too():
    saved = Path(__file__).with_name("version1")
    model = load(saved / "RegressorLevelsAndDates.askance")
    rows = pd.read_csv(saved / "mixed_rows.csv", parse_dates=["when"])[:3]
    found = model.explain(rows)
    np.testing.assert_allclose(found.baseline + found.parts.sum(axis=1), model.predict(rows))


def test_the_waterfall_ends_at_the_prediction(regressor):
    ax = plot.attribution(regressor.explain(X[:2]), 1, ax=Figure().add_subplot())
    last = ax.patches[-1]
    assert last.get_x() + last.get_width() == pytest.approx(regressor.predict(X[1:2])[0])
    ax.figure.savefig(io.BytesIO(), format="svg")


@pytest.mark.parametrize("rows", [3, -1, slice(2, 9, 3), [4, 4, 0], Y > 5, []])
def test_a_distribution_is_sliced_like_an_array(regressor, rows):
    whole = regressor.predict_distribution(X)
    expected = whole.interval()[rows].reshape(-1, 2)
    np.testing.assert_array_equal(whole[rows].interval(), expected)


def test_a_distribution_is_pickled_and_printed(regressor):
    found = regressor.predict_distribution(X[:30])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found)).sample(3), found.sample(3))
    lines = repr(found).splitlines()
    assert (lines[0], lines[-1]) == ("Distribution of 30 rows", "...")
    assert float(lines[2].split()[1]) == pytest.approx(found.mean()[0], rel=1e-5)
    with pytest.raises(IndexError):
        found[30]


def test_a_pipeline_gives_distributions_and_is_scored_by_crps():
    pipeline = make_pipeline(StandardScaler(), Regressor("fast"))
    assert cross_val_score(pipeline, X[:100], Y[:100], scoring=crps_scorer, cv=2).min() > -0.3
    found = pipeline.fit(X[:100], Y[:100]).predict(X, return_distribution=True)
    assert crps_scorer(pipeline, X, Y) == pytest.approx(-found.crps(Y).mean())


def test_scores_pass_over_missing_targets(regressor):
    y, weights = np.where(np.arange(400) < 100, np.nan, Y), np.arange(400.0)
    for score in (Regressor.score, crps_scorer):
        expected = score(regressor, X[100:], Y[100:], weights[100:])
        assert score(regressor, X, y, weights) == pytest.approx(expected)
    with pytest.raises(ValueError, match="no row has a target"):
        regressor.score(X[:100], y[:100])
