"""Coverage holds on rows that are repeated, grouped, weighted or later."""

import numpy as np
import pandas as pd
import pytest

from askance import AskanceWarning, Regressor, load


@pytest.fixture
def random():
    return np.random.default_rng(0)


def coverage(model, x, y):
    low, high = model.predict_distribution(x).interval(0.9).T
    return np.mean((low <= y) & (y <= high))


def patients(random, count, whole=False):
    traits, own = random.normal(size=(count, 4)), random.normal(size=count)
    who = np.repeat(np.arange(count), 10)
    dose = random.normal(size=len(who))
    y = traits[who, 0] + dose / 2 + own[who] + 0.3 * random.normal(size=len(who))
    return np.c_[np.round(5 * traits[who]) if whole else traits[who], dose], y, who


def days(count):
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=count)})


def test_copies_of_a_row_do_not_validate_each_other(random):
    x = random.normal(size=(2000, 5))
    y = x[:, 0] + random.normal(size=2000)
    repeated = np.repeat(np.arange(400), random.integers(1, 8, 400))
    assert coverage(Regressor("fast").fit(x[repeated], y[repeated]), x[400:], y[400:]) > 0.85


def test_a_record_that_recurs_gets_its_target_but_equal_cells_by_chance_do_not(random, tmp_path):
    x, y = random.normal(size=(200, 3)), random.normal(size=200)
    rows = np.r_[0:200, 0:100]
    Regressor("fast").fit(x[rows], y[rows]).save(tmp_path / "model")
    regressor = load(tmp_path / "model")
    np.testing.assert_allclose(regressor.predict_distribution(x).median(), y, atol=1e-3)
    assert regressor.predict_distribution(x + 1e-3).std().min() > 0.5

    x, y = random.integers(12, size=(300, 2)), random.random(300) < 0.05
    assert Regressor("fast").fit(x, y).predict(x).max() < 0.6


def test_records_that_agree_on_the_commonest_target_do_not_recur(random):
    x = np.repeat(random.normal(size=(500, 2)), 2, axis=0)
    y = (random.random(1000) < 0.04) * random.lognormal(size=1000)
    assert Regressor("fast").fit(x, y).predict_distribution(x).cdf(0).min() > 0.6


def test_new_groups_that_are_named(random):
    x, y, who = patients(random, 150)
    assert coverage(Regressor("fast").fit(x, y, groups=who), *patients(random, 300)[:2]) > 0.83


@pytest.mark.parametrize("whole", [False, True], ids=["each trait tells", "only all together"])
def test_new_groups_that_are_not_named(random, whole):
    x, y, _ = patients(random, 150, whole)
    regressor = Regressor("fast").fit(x, y)
    new, truth, _ = patients(random, 300, whole)
    assert coverage(regressor, new, truth) > 0.8
    known, unknown = (regressor.predict_distribution(rows).std().mean() for rows in (x, new))
    assert unknown > 1.5 * known


def test_a_new_level_that_other_columns_would_give_away(random):
    def shops(first, count):
        shop = np.repeat(np.arange(count), 30)
        x = pd.DataFrame({"shop": [f"s{first + k}" for k in shop]})
        x["size"] = random.normal(size=count)[shop] + 0.01 * random.normal(size=len(x))
        return x, random.normal(size=count)[shop] + 0.2 * random.normal(size=len(x))

    assert coverage(Regressor("fast").fit(*shops(0, 60)), *shops(60, 200)) > 0.8


def test_a_trend_is_carried_on(random):
    x = days(900)
    y = 100 + 0.2 * np.arange(900) + 10 * (x.day.dt.day_of_week >= 5) + random.normal(0, 4, 900)
    regressor = Regressor("fast").fit(x[:750], y[:750])
    assert coverage(regressor, x[750:], y[750:]) > 0.8
    assert regressor.predict_distribution(x[750:]).crps(y[750:]).mean() < 5  # holding on gives 12


def test_intervals_grow_with_the_horizon_of_a_wandering_level(random):
    shares = []
    for _ in range(8):
        x, y = days(340), random.normal(size=340).cumsum()
        regressor = Regressor("fast").fit(x[:300], y[:300])
        shares.append(coverage(regressor, x[300:], y[300:]))
        soon, late = np.diff(regressor.predict_distribution(x[300::39]).interval())
        assert late > soon
    assert np.mean(shares) > 0.75


def test_being_later_is_familiar_but_an_absurd_date_and_an_unreadable_cell_are_not(random):
    x = days(900).assign(a=random.normal(size=900), b=random.normal(size=900))
    regressor = Regressor("fast").fit(x[:500], x.a[:500] + random.normal(size=500))
    assert np.mean(regressor.unfamiliarity(x[500:]).p_value <= 0.05) < 0.09
    odd = pd.DataFrame({"day": pd.to_datetime(["2200-01-01", "2021-01-01"]), "a": ["0", "TBC"]})
    with pytest.warns(AskanceWarning, match="TBC"):
        assert (regressor.unfamiliarity(odd.assign(b=0.0)).p_value < 0.01).all()


def test_unfamiliarity_is_calibrated_with_many_levels(random):
    def rows(count):
        levels = [f"L{k}" for k in random.integers(0, 600, count)]
        return pd.DataFrame({"a": random.normal(size=count), "c": levels})

    x = rows(1500)
    regressor = Regressor("fast").fit(x, x.a + random.normal(size=1500))
    assert np.mean(regressor.unfamiliarity(rows(3000)).p_value <= 0.01) < 0.025


def test_levels_that_say_nothing_do_not_leak_their_targets(random):
    x = pd.DataFrame({"c": [f"L{k}" for k in random.integers(0, 500, 3000)]})
    y = random.normal(size=3000)
    regressor = Regressor("fast").fit(x[:1000], y[:1000])
    assert regressor.score(x[1000:], y[1000:]) > -0.03
    assert min(member.validation_crps for member in regressor.members_) > 0.5  # noise gives 0.56


def test_weights_count_as_exposure(random):
    x, exposure = random.normal(size=(1500, 2)), random.choice([0.1, 1.0], 1500)
    rate = np.where(exposure < 1, 10.0, 2.0) + random.normal(size=1500)
    found = Regressor("fast").fit(x, rate, sample_weight=exposure).predict_distribution(x)
    assert found.mean().mean() == pytest.approx(np.average(rate, weights=exposure), rel=0.03)
    assert (1 - found.cdf(6)).mean() == pytest.approx(1 / 11, abs=0.03)


def test_only_ratios_of_weights_matter_and_a_weight_of_zero_drops_its_row(random):
    x, y, weights = random.normal(size=(60, 2)), random.normal(size=60), random.integers(0, 3, 60)
    kept = weights > 0
    whole = Regressor("fast").fit(x, y, sample_weight=weights)
    part = Regressor("fast").fit(x[kept], y[kept], sample_weight=1024 * weights[kept])
    np.testing.assert_array_equal(whole.predict(x), part.predict(x))


def test_weights_and_groups_may_name_columns_that_are_then_no_features(random):
    x = pd.DataFrame({"a": random.normal(size=60), "w": random.random(60), "g": np.arange(60) // 3})
    named = Regressor("fast").fit(x, x.a, sample_weight="w", groups="g")
    given = Regressor("fast").fit(x[["a"]], x.a, sample_weight=x.w, groups=x.g)
    np.testing.assert_array_equal(named.predict(x[["a"]]), given.predict(x[["a"]]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_weight": [1, 1, -2, 1, 1, 1]}, "sample_weight"),
        ({"sample_weight": [1, 1, np.inf, 1, 1, 1]}, "sample_weight"),
        ({"sample_weight": [1, 1, 1]}, "sample_weight has 3 values for 6 rows"),
        ({"sample_weight": [0] * 6}, "every sample_weight is zero"),
        ({"groups": [1, 2]}, "groups has 2 values for 6 rows"),
    ],
)
def test_bad_weights_and_groups_are_named(random, arguments, message):
    with pytest.raises(ValueError, match=message):
        Regressor().fit(random.normal(size=(6, 2)), np.arange(6), **arguments)


def test_calibrating_restores_coverage_after_any_shift_and_is_saved(random, tmp_path):
    x = random.normal(size=(2300, 2))
    y = x[:, 0] + 0.1 * random.normal(size=2300) + 5 * (np.arange(2300) >= 300)
    regressor = Regressor("fast").fit(x[:300], y[:300])
    means = regressor.predict(x)
    assert coverage(regressor, x[1300:], y[1300:]) < 0.05
    regressor.calibrate(x[300:1300], y[300:1300]).save(tmp_path / "model")
    again = load(tmp_path / "model")
    assert coverage(again, x[1300:], y[1300:]) == pytest.approx(0.9, abs=0.04)
    p_values = again.surprise(x[1300:], y[1300:]).p_value
    assert np.mean(p_values <= 0.1) == pytest.approx(0.1, abs=0.04)
    np.testing.assert_array_equal(again.predict(x), means)
