"""The GP-VAE, and the baselines that it is compared with."""

import numpy as np
import pandas as pd
import pytest
from generated import name_of, normal_rows, orders

from askance import GPVAE, baselines

SMALL = {"latent_dim": 2, "hidden": (16,), "n_steps": 500, "batch_size": 64, "learning_rate": 0.01}


def line(rows, seed):
    """Three columns near one line, in different units."""
    noise = normal_rows(rows, seed=seed)
    return (noise[:, :1] + 0.1 * noise[:, 1:]) * [1, -20, 0.1] + [0, 100, 5]


TRAIN, FRESH = line(300, 0), line(100, 1)
FAR = FRESH + 10 * TRAIN.std(axis=0)


MODELS = [
    GPVAE(n_inducing=24, **SMALL),
    baselines.VAE(**SMALL),
    baselines.InfoVAE(**SMALL | {"n_steps": 3000}),
]


@pytest.fixture(scope="module", params=MODELS, ids=name_of)
def model(request):
    return request.param.fit(TRAIN)


def test_encoding_decoding_and_the_score_agree(model):
    mean, variance = model.encode(FRESH)
    assert mean.shape == variance.shape == (100, 2)
    np.testing.assert_allclose(model.anomaly_score(FRESH), variance.mean(axis=1), rtol=1e-4)
    np.testing.assert_array_equal(model.reconstruct(FRESH), model.decode(mean))
    assert np.abs((model.reconstruct(FRESH) - FRESH) / TRAIN.std(axis=0)).mean() < 0.25


def test_training_raises_the_bound_for_exactly_the_steps_asked(model):
    assert (model.n_steps_, model.n_rollbacks_) == (model.n_steps, 0)
    assert model.objective_[-5:].mean() > model.objective_[:5].mean()


def test_samples_resemble_the_rows(model):
    samples = model.sample(1000, random_state=1)
    np.testing.assert_allclose((samples.mean(0) - TRAIN.mean(0)) / TRAIN.std(0), 0, atol=0.5)
    np.testing.assert_allclose(samples.std(axis=0), TRAIN.std(axis=0), rtol=0.6)
    assert np.corrcoef(samples.T)[0, 1] < -0.9
    np.testing.assert_array_equal(model.sample(10, random_state=1), samples[:10])


def test_variants_surround_their_row(model):
    variants = model.variants(FRESH, 50)
    assert variants.shape == (100, 50, 3)
    assert np.abs((variants.mean(axis=1) - FRESH) / TRAIN.std(axis=0)).mean() < 0.25


def test_the_log_likelihood_is_a_density_in_the_columns_units():
    rows = 50 + 7 * normal_rows(300, 1)
    model, grid = GPVAE().fit(rows), np.linspace(0, 100, 101)
    density = np.exp(model.log_likelihood(grid[:, None], n_samples=4000))
    assert np.trapezoid(density, grid) == pytest.approx(1, abs=0.1)
    assert model.log_likelihood([[np.nan]], 2000) == pytest.approx(0, abs=0.3)


@pytest.mark.parametrize(
    "options",
    [{"kernel": name} for name in ("rbf", "matern12", "matern32", "matern52", "additive")]
    + [{"ard": True}, {"leash": None}, {"dtype": "float64"}],
    ids=str,
)
def test_far_rows_score_higher_and_vary_more(options):
    model = GPVAE(n_inducing=24, **SMALL | options).fit(TRAIN)
    assert model.anomaly_score(FAR).min() > np.quantile(model.anomaly_score(FRESH), 0.95)
    assert model.variants(FAR, 20).std(axis=1).mean() > model.variants(FRESH, 20).std(axis=1).mean()


def test_the_additive_kernel_shows_which_column_moved():
    model = GPVAE(kernel="additive", n_inducing=24, **SMALL).fit(TRAIN)
    moved = np.column_stack([FRESH[:, 0], FAR[:, 1], FRESH[:, 2]])
    assert (model.similarity(moved).argmin(axis=1) == 1).all()
    with pytest.raises(ValueError, match="kernel='additive'"):
        GPVAE(n_steps=0).fit(TRAIN).similarity(FRESH)


def test_a_bernoulli_likelihood_decodes_probabilities():
    pixels = (normal_rows(3, 12) > 0)[np.arange(150) % 3].astype(float)
    model = GPVAE(likelihood="bernoulli", n_inducing=8, **SMALL).fit(pixels)
    np.testing.assert_allclose(model.reconstruct(pixels), pixels, atol=0.2)
    assert model.log_likelihood(pixels).mean() == pytest.approx(-np.log(3), abs=0.7)
    with pytest.raises(ValueError, match="between 0 and 1"):
        GPVAE(likelihood="bernoulli").fit(TRAIN)


def test_rows_come_back_in_the_columns_own_terms():
    frame = orders(300)[0].assign(note="n")
    model = GPVAE(n_inducing=32, ignore="note", **SMALL | {"latent_dim": 4}).fit(frame)
    _, _, shop, gift, day, note = model.reconstruct(frame).T
    assert np.mean(np.take(model.columns_[2].levels, shop.astype(int)) == frame["shop"]) > 0.9
    assert ((gift >= 0) & (gift <= 1)).all()
    assert frame["day"].min() < pd.Timestamp(day.mean(), unit="s") < frame["day"].max()
    assert np.isnan(note).all()


@pytest.mark.parametrize("latents", [[0, 0], [[0, 0, 0]], [[0, np.nan]]])
def test_bad_latents_are_refused(model, latents):
    with pytest.raises(ValueError, match="latents"):
        model.decode(latents)


def test_devnet_learns_from_a_few_labels():
    labels = np.arange(310) >= 300
    model = baselines.DevNet().fit(np.vstack([TRAIN, FAR[:10]]), labels)
    assert model.anomaly_score(FAR[10:]).min() > 3 > model.anomaly_score(FRESH).max()
    with pytest.raises(ValueError, match="0 or 1"):
        baselines.DevNet().fit(TRAIN, np.full(300, -1))
