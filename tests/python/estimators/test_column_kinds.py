"""What a model makes of each kind of column."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from generated import normal_rows, orders

from askance import AskanceWarning, Detector, Regressor, load


def kinds(model):
    return {column.name: column.left_out or column.kind for column in model.columns_}


def test_a_summary_of_each_column():
    frame = orders()[0]
    detector = Detector().fit(frame)
    assert list(kinds(detector).values()) == ["number", "number", "category", "boolean", "time"]
    assert [column.gaps for column in detector.columns_] == list(frame.isna().sum())
    assert detector.columns_[2].levels == list(frame["shop"].value_counts().index)
    assert list(detector.feature_names_in_) == list(frame)
    assert not hasattr(detector.fit(normal_rows(20)), "feature_names_in_")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("code", [f"{n:05}" for n in range(120)]),
        ("comment", [f"parcel {n % 115} was late" for n in range(120)]),
        ("label", pd.Categorical([f"k{n}" for n in range(120)])),
        ("OrderID", 7 * np.arange(120)),
        ("Unnamed: 0", np.arange(120)),
        ("line", np.arange(120)[::-1]),
    ],
)
def test_identifiers_are_left_out_and_not_needed_later(name, cells):
    frame = orders()[0]
    with pytest.warns(AskanceWarning, match=f"'{name}' .an identifier") as caught:
        detector = Detector().fit(frame.assign(**{name: cells}))
    assert caught[0].filename == __file__
    expected = Detector().fit(frame).anomaly_score(frame)
    np.testing.assert_array_equal(detector.anomaly_score(frame), expected)


def test_distinct_measurements_are_no_identifiers():
    frame = pd.DataFrame({"price": 13 * np.arange(120) ** 2, "grid": normal_rows(120)[:, 0]})
    frame["at"] = pd.date_range("2024-01-01", periods=120, freq="97min").astype(str)
    assert kinds(Detector().fit(frame)) == {"price": "number", "grid": "number", "at": "time"}


def test_ignore_and_categorical_override_a_guess():
    frame = orders()[0].assign(sku=[f"s{n}" for n in range(120)])
    detector = Detector(ignore="amount", categorical=["items", "sku"]).fit(frame)
    found = kinds(detector)
    assert (found["amount"], found["items"], found["sku"]) == ("ignored", "category", "category")
    known = frame[1:9]
    for items in (known["items"].astype(float), known["items"].astype(str)):
        other = known.assign(amount="anything", items=items)
        np.testing.assert_array_equal(detector.anomaly_score(other), detector.anomaly_score(known))


@pytest.mark.parametrize("table", [orders()[0], orders()[0].to_numpy()], ids=["frame", "array"])
@pytest.mark.parametrize("positions", [[0, 4], np.array([0, -1])])
def test_columns_may_be_given_by_position(table, positions):
    detector = Detector(ignore=positions, categorical=1).fit(table)
    assert list(kinds(detector).values()) == [
        "ignored",
        "category",
        "category",
        "boolean",
        "ignored",
    ]


@pytest.mark.parametrize("option", ["ignore", "categorical"])
@pytest.mark.parametrize("column", ["colour", 17])
def test_an_unknown_column_is_named(option, column):
    with pytest.raises(ValueError, match=f"no column '?{column}"):
        Detector(**{option: [column]}).fit(orders()[0])


def test_text_that_is_not_valid_unicode_is_a_level():
    frame = pd.DataFrame({"file": pd.Series(["caf\udce9", "menu"] * 5, dtype=object)})
    assert Detector().fit(frame).columns_[0].levels == ["caf\\udce9", "menu"]


def test_a_category_is_not_a_number():
    codes = pd.DataFrame({"code": np.resize([100, 101, 300], 150), "x": normal_rows(150)[:, 0]})
    between = pd.DataFrame({"code": [101, 102, 9000], "x": 0.0})
    scores = Detector(categorical="code").fit(codes).anomaly_score(between)
    assert scores[0] < scores[1] == scores[2]


def test_thousands_of_levels():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"shop": random.integers(3000, size=21_000), "x": random.random(21_000)})
    frame = frame.with_columns(shop=pl.format("shop {}", "shop"))
    detector = Detector().fit(frame[:20_000])
    assert len(detector.columns_[0].levels) > 2900
    assert np.mean(detector.predict(frame[20_000:]) == -1) < 0.025
    assert (detector.predict(frame[:20].with_columns(shop=pl.lit("new"))) == -1).all()


def test_a_target_learns_from_many_levels_and_is_wide_for_an_unseen_one():
    level = np.arange(500) % 50
    effect = normal_rows(50)[:, 0]
    y = effect[level] + 0.1 * normal_rows(500, seed=1)[:, 0]
    regressor = Regressor("fast").fit(pd.DataFrame({"shop": [f"s{n}" for n in level]}), y)
    found = regressor.predict_distribution(pd.DataFrame({"shop": [f"s{n}" for n in range(51)]}))
    assert np.sqrt(np.mean((found.mean()[:50] - effect) ** 2)) < 0.2
    assert found.std()[50] > 2 * np.median(found.std())


def test_a_later_date_is_normal_and_an_odd_hour_or_weekday_is_not():
    random = np.random.default_rng(0)
    days = pd.bdate_range("2024-01-01", periods=120)[np.sort(random.integers(120, size=1200))]
    frame = pd.DataFrame({"at": days + pd.to_timedelta(random.uniform(9, 17, 1200), unit="h")})
    frame["x"] = random.normal(size=1200)
    detector = Detector().fit(frame[:800])
    assert np.mean(detector.predict(frame[800:]) == -1) < 0.05
    odd = ["2024-02-06 03:00", "2024-02-10 13:00", "1970-01-01 13:00", "2204-02-07 13:00"]
    assert (detector.predict(pd.DataFrame({"at": pd.to_datetime(odd), "x": 0.0})) == -1).all()


def test_a_gap_is_not_the_mean():
    rows = normal_rows(600, 2)
    rows[:, 0] = 0.2 * rows[:, 0] + np.resize([-3, 3], 600)
    rows[:, 1] = rows[:, 0] + 0.2 * rows[:, 1]
    rows[::7, 1] = np.nan
    assert list(Detector().fit(rows).predict([[3, np.nan], [3, 0]])) == [1, -1]


def test_a_gap_can_inform_a_target():
    x = normal_rows(100, 2)
    x[::3, 1] = np.nan
    y = 5 * np.isnan(x[:, 1]) + 0.1 * normal_rows(100, seed=1)[:, 0]
    found = Regressor("fast").fit(x, y).predict([[0, np.nan], [0, 0]])
    np.testing.assert_allclose(found, [5, 0], atol=0.3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"day": 5.0}, "'day'"),
        ({"amount": pd.Timestamp("2024-01-01")}, "'amount'"),
    ],
)
def test_a_column_that_changed_its_kind_is_named(change, message):
    frame = orders()[0]
    with pytest.raises(ValueError, match=message):
        Detector().fit(frame).anomaly_score(frame.assign(**change))


@pytest.mark.parametrize("spell", [str, lambda cell: str(cell).lower(), int])
def test_booleans_may_come_back_in_another_spelling(spell):
    frame = orders()[0]
    detector = Detector().fit(frame)
    found = detector.anomaly_score(frame.assign(gift=frame["gift"].map(spell)))
    np.testing.assert_array_equal(found, detector.anomaly_score(frame))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame(normal_rows(9, 2), columns=["a", "a"]), "same name"),
        (pd.DataFrame({"a": [None] * 9}), "no column can be used"),
        (pd.DataFrame({"a": [1j] * 9}), "Complex"),
        (pd.Series(range(9)), "2-dimensional|2D"),
        (np.zeros((9, 2, 2)), "dim 3"),
        ([[1, 2], [3]], "inhomogeneous"),
        ("payments.csv", "2D"),
    ],
)
def test_what_is_no_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        Detector().fit(table)


def test_rare_spellings_join_their_level_and_common_ones_stay_apart():
    cells = ["New York"] * 40 + ["new  york", "ÉTÉ"] + ["été"] * 20 + ["a", "A"] * 10
    column = Detector().fit({"x": cells}).columns_[0]
    assert dict(zip(column.levels, column.counts, strict=True)) == {
        "New York": 41,
        "été": 21,
        "A": 10,
        "a": 10,
    }


def test_one_later_row_is_read_as_the_training_rows_were(tmp_path):
    columns = {
        "day": [f"{1 + n % 12}/{1 + n % 28}/2024" for n in range(99)],
        "sum": [f"{n}.000,5 €" for n in range(1, 100)],
    }
    Detector().fit(columns).save(tmp_path / "m")
    score = load(tmp_path / "m").anomaly_score
    assert score({"day": "3/4/2024", "sum": "1.234 €"}) == score({"day": "2024-03-04", "sum": 1234})


def test_a_version_1_model_compares_levels_letter_for_letter():
    folder = Path(__file__).with_name("version1")
    detector, rows = (
        load(folder / "DetectorLevelsAndDates.askance"),
        pd.read_csv(folder / "mixed_rows.csv"),
    )
    column = next(column for column in detector.columns_ if column.levels)
    scores = [
        detector.anomaly_score(rows.assign(**{column.name: level}))
        for level in ("unseen", "null", column.levels[0].swapcase())
    ]
    np.testing.assert_array_equal(scores[1:], [scores[0]] * 2)
