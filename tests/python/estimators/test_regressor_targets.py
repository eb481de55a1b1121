"""A prediction holds only values that the target can take, and gives them the right chances."""

import numpy as np
import pandas as pd
import pytest

from askance import AskanceWarning, Regressor, load

WORDS = np.array([a + b + c for a in "bcdfg" for b in "aeiou" for c in "lm"])


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_tied_value_is_a_point_mass_and_means_add_up(random):
    x = random.normal(size=(4000, 3))
    y = (random.random(4000) < 0.1) * random.lognormal(7 + 0.3 * x[:, 0], 1)
    regressor = Regressor("fast").fit(x, y)
    assert regressor.support_ == (0, None, None, [0])
    found = regressor.predict_distribution(x)
    assert (1 - found.cdf(0)).mean() == pytest.approx(0.1, abs=0.02)
    np.testing.assert_allclose(found.pdf(0), found.cdf(0))
    assert not found.cdf(-1e-9).any()
    samples = found.sample(20)
    assert samples.min() == 0
    assert np.mean(samples == 0) == pytest.approx(0.9, abs=0.02)
    assert found.mean().sum() == pytest.approx(y.sum(), rel=0.02)


def test_rare_claims_keep_their_size(random):
    x = random.normal(size=(6000, 2))
    y = (random.random(6000) < np.where(x[:, 0] > 0, 0.1, 0.02)) * random.lognormal(7, 1, 6000)
    regressor = Regressor("fast").fit(x, y)
    found = regressor.predict_distribution([[-1, 0], [1, 0]])
    np.testing.assert_allclose(found.mean() / (1 - found.cdf(0)), y[y > 0].mean(), rtol=0.35)
    assert regressor.predict([[9, 9]])[0] < 5 * y.mean()


def test_a_level_with_two_rows_has_its_own_effect(random):
    who, x = np.tile(np.arange(500), 3), random.normal(size=1500)
    y = 10 * x + random.normal(size=500)[who] + 0.3 * random.normal(size=1500)
    table = pd.DataFrame({"who": who, "x": x})
    regressor = Regressor("fast", categorical="who").fit(table[:1000], y[:1000])
    assert np.std(regressor.predict(table[1000:]) - y[1000:]) < 0.85  # 1.04 without the effects


def test_importances_find_a_column_among_very_many(random):
    x = random.normal(size=(100, 900))
    shares = (
        Regressor("fast").fit(x, x[:, 437] + 0.1 * random.normal(size=100)).feature_importances_
    )
    assert shares[437] > 0.9
    assert shares.sum() == pytest.approx(1)


@pytest.mark.parametrize("step", [1, 0.5, 0.1, 250])
def test_every_query_agrees_on_a_lattice(random, step):
    x = random.normal(size=(400, 2))
    regressor = Regressor("fast").fit(x, random.poisson(np.exp(1 + x[:, 0] / 2)) * step)
    assert regressor.support_.step == step
    found = regressor.predict_distribution(np.r_[x[:5], [[30, -30]]])
    values = np.c_[found.sample(50), found.interval(0.99), found.median()] / step
    assert values.min() >= 0
    np.testing.assert_allclose(values, values.round(), atol=1e-9)

    found, points = found[:5], step * np.arange(400)
    chances = np.array([found.pdf(point) for point in points])
    below = np.array([found.cdf(point + step / 3) for point in points])
    np.testing.assert_allclose(chances.cumsum(axis=0), below, atol=1e-6)
    np.testing.assert_allclose(points @ chances, found.mean(), rtol=0.01)
    crps = step * ((below - (points >= 3 * step - 1e-9)[:, None]) ** 2).sum(axis=0)
    np.testing.assert_allclose(found.crps(3 * step), crps, rtol=0.01)
    assert not found.pdf(1.5 * step).any()
    for row, region in enumerate(found.highest_density(0.5)):
        commonest = points[chances[:, row].argmax()]
        assert any(low - 1e-9 <= commonest <= high + 1e-9 for low, high in region)


def test_percentages_stay_between_0_and_100(random):
    x = random.uniform(size=(800, 2))
    mean = 1 / (1 + np.exp(2 - 6 * x[:, 0]))
    regressor = Regressor("fast").fit(x, 100 * random.beta(8 * mean, 8 * (1 - mean)))
    ends = regressor.predict_distribution(3 * x - 1).interval(0.99)
    assert 0 <= ends.min() < ends.max() <= 100


def test_an_unseen_level_gives_no_negative_price(random):
    x = pd.DataFrame({"fuel": random.choice(["diesel", "petrol"], 500), "age": random.random(500)})
    regressor = Regressor("fast").fit(x, np.exp(10 - 2 * x.age + 0.2 * random.normal(size=500)))
    assert regressor.predict_distribution({"fuel": "gas", "age": 0.9}).interval(0.9).min() > 0


def test_a_declared_support_replaces_the_inferred_one_and_is_saved(random, tmp_path):
    x = random.uniform(size=(100, 1))
    y = 0.01 + x[:, 0] * random.uniform(size=100)
    Regressor("fast", support=(None, 1.2)).fit(x, y).save(tmp_path / "model")
    regressor = load(tmp_path / "model")
    assert regressor.support == regressor.support_[:2] == (None, 1.2)
    samples = regressor.predict_distribution([[0], [1], [9]]).sample(3000)
    assert samples.min() < 0 < samples.max() <= 1.2


@pytest.mark.parametrize(
    ("support", "message"),
    [
        ((0, 4), r"row 6 \(index 5\) is 5, which is outside the declared support"),
        ((3, 1), "lower bound must be below"),
        ((np.nan, 1), "lower bound must be below"),
        ("positive", r"support must be \(lower, upper\)"),
    ],
)
def test_a_bad_support_is_named(random, support, message):
    with pytest.raises(ValueError, match=message):
        Regressor(support=support).fit(random.normal(size=(6, 2)), [0, np.nan, 2, 3, 4, 5])


def test_each_of_many_levels_has_its_own_curve(random):
    store, season = random.integers(40, size=4000), random.uniform(size=4000)
    swing, phase = random.normal(size=40), random.uniform(0, 6.28, 40)
    y = swing[store] * np.sin(6.28 * season + phase[store]) + 0.2 * random.normal(size=4000)
    x = pd.DataFrame({"store": [f"s{k}" for k in store], "season": season})
    found = Regressor("fast").fit(x[:3000], y[:3000]).predict_distribution(x[3000:])
    assert found.crps(y[3000:]).mean() < 0.16  # the noise alone gives 0.113


def test_words_are_used_and_identifiers_are_not(random, tmp_path):
    picks = random.integers(len(WORDS), size=(1500, 3))
    x = pd.DataFrame(
        {
            "title": [" ".join(row).title() for row in WORDS[picks]],
            "invoice": [f"Invoice {2020 + k % 4} {k:05}" for k in range(1500)],
        }
    )
    y = random.normal(size=len(WORDS))[picks].sum(axis=1) + 0.3 * random.normal(size=1500)
    with pytest.warns(AskanceWarning, match=r"left out of the model: 'invoice' \([^(]*$"):
        Regressor("fast").fit(x[:1000], y[:1000]).save(tmp_path / "model")
    regressor = load(tmp_path / "model")
    assert regressor.score(x[1000:], y[1000:]) > 0.85
    assert np.isfinite(regressor.predict({"title": ["", None, "unheard of"]})).all()


def test_the_models_own_uncertainty_falls_with_more_rows(random):
    def model_std(count):
        x = random.normal(size=(count, 4))
        regressor = Regressor("fast").fit(x[:, :3], x[:, 0] + x[:, 3])
        return regressor.predict_distribution(x[:100, :3]).model_std().mean()

    assert model_std(8000) < 0.7 * model_std(100)
