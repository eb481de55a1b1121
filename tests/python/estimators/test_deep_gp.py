"""The deep GP, and the baseline that it is compared with."""

import numpy as np
import pytest
from generated import normal_rows, smooth_task

from askance import DeepGP, baselines

SMALL = {"n_inducing": 20, "width": 2, "n_steps": 300, "batch_size": 50, "n_paths": 32}
TRAIN, FRESH = smooth_task(200), smooth_task(100, seed=1)
GRID = np.linspace(-2, 2, 41)[:, None]


@pytest.mark.parametrize(
    "options",
    [{"layers": s} for s in ("GP", "GP-GP", "GP-GP-GP", "LV-GP", "LV-GP-GP-GP", "GP-LV-GP")]
    + [{}, {"inference": "vi"}, {"joint": False}, {"inner_posterior": "full"}]
    + [{"dtype": "float64"}, {"schedule": "published"}],
    ids=str,
)
def test_every_stack_and_setting_learns(options):
    model = DeepGP(**SMALL | options).fit(*TRAIN)
    assert (model.n_steps_, model.n_rollbacks_) == (300, 0)
    assert model.objective_[-10:].mean() > model.objective_[:3].mean()
    assert model.score(*FRESH) > 0.7


@pytest.mark.parametrize(
    "model",
    [
        DeepGP("LV-GP", n_inducing=24, n_steps=1500, batch_size=64),
        baselines.ConditionalVAE(hidden=(32, 32), n_steps=3000),
    ],
    ids=["deep gp", "conditional vae"],
)
def test_a_latent_variable_gives_two_modes(model):
    noise = normal_rows(300, 3)
    model.fit(noise[:, :1], np.sign(noise[:, 1]) + 0.1 * noise[:, 2])
    found = model.predict_distribution([[-0.5], [0.5]])
    assert (np.minimum(found.pdf(-1), found.pdf(1)) > 3 * found.pdf(0)).all()


@pytest.mark.parametrize("layers", ["GP", "GP-GP", "LV-GP-GP"])
def test_posterior_functions_agree_with_the_prediction(layers):
    model, rows = DeepGP(layers, **SMALL).fit(*TRAIN), np.vstack([FRESH[0][:6], [[9, 0, 0]]])
    functions, found = model.sample_functions(rows, 300), model.predict_distribution(rows)
    np.testing.assert_allclose((functions.mean(axis=1) - found.mean()) / found.std(), 0, atol=0.3)
    assert (functions.std(axis=1) < 1.2 * found.std()).all()
    if "LV" not in layers:
        np.testing.assert_allclose(functions.std(axis=1), found.model_std(), rtol=0.3)
    np.testing.assert_array_equal(model.sample_functions(rows, 2), functions[:, :2])
    assert (model.sample_functions(rows, 2, random_state=1) != functions[:, :2]).all()


def test_prior_functions_have_the_kernels_covariance():
    functions = DeepGP("GP", n_inducing=10).sample_prior(GRID, 1500)
    z = GRID / GRID.std()
    np.testing.assert_allclose(np.cov(functions), np.exp(-0.5 * (z - z.T) ** 2), atol=0.15)


@pytest.mark.parametrize("layers", ["GP-GP", "LV-GP", "GP-LV-GP"])
def test_prior_functions_are_smooth_without_a_latent_variable(layers):
    functions = DeepGP(layers, n_inducing=10).sample_prior(GRID, 50)
    assert functions.shape == (41, 50)
    assert (np.diff(functions, 2, axis=0).std() < 0.15) == ("LV" not in layers)
