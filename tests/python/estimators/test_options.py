import inspect

import numpy as np
import pytest
from generated import name_of, small_models, smooth_task

import askance
from askance import GPVAE, DeepGP, Detector, Regressor, baselines

X, Y = smooth_task(20)

BAD = [
    *((Detector, "alpha", value) for value in (0, 1, 5, np.nan, np.float32("inf"), "1%", None)),
    *((Detector, "random_state", value) for value in (-1, 0.5, "seed")),
    *((Detector, "n_jobs", value) for value in (0, 1.5)),
    *((Detector, "ignore", value) for value in (1.5, [None], [True, False, False], len)),
    (Detector, "contaminated", 0.1),
    (Regressor, "effort", "maximal"),
    (Regressor, "effort", 3),
    (GPVAE, "kernel", "cosine"),
    (GPVAE, "latent_dim", 0),
    (GPVAE, "latent_dim", 2.5),
    (GPVAE, "hidden", 64),
    (GPVAE, "hidden", (64, 0)),
    (GPVAE, "n_steps", -1),
    (GPVAE, "n_steps", 2**64),
    (GPVAE, "learning_rate", -1),
    (GPVAE, "dtype", "float16"),
    (GPVAE, "leash", 0),
    (GPVAE, "checkpoint", 5),
    (GPVAE, "checkpoint_interval", 0),
    *((DeepGP, "layers", value) for value in ("GP-LV", "", "lv-gp", ["GP"])),
    (DeepGP, "inference", "mcmc"),
    (DeepGP, "schedule", "slow"),
    (DeepGP, "inner_posterior", "banded"),
    (DeepGP, "n_paths", 1),
    (DeepGP, "batch_size", 0),
    (DeepGP, "kernel", "cosine"),
    (DeepGP, "dtype", "float16"),
    *((DeepGP, "inducing_points", value) for value in (5, "kmeans", X[:, :2], X[:0], X[0])),
    *((DeepGP, "lengthscales", v) for v in (0, -1, [1, 2], [], [[1]], "long", np.nan, 1e-300)),
    *((DeepGP, "noise_std", value) for value in (0, -1, np.inf, "low", [1], 1e300)),
    *((DeepGP, "fixed", value) for value in ("noise", ["amplitude"], True, [1])),
    *(
        (kind, *setting)
        for kind in (DeepGP, GPVAE)
        for setting in [
            ("early_stopping", "yes"),
            ("n_iter_no_change", 0),
            ("validation_fraction", 1),
            ("callback", "print"),
            ("warm_start", "yes"),
        ]
    ),
    (baselines.DevNet, "batch_size", 0),
    (baselines.ConditionalVAE, "n_steps", None),
]


@pytest.mark.parametrize(("kind", "option", "value"), BAD)
def test_a_bad_option_is_named(kind, option, value):
    with pytest.raises(ValueError, match=option):
        kind(**{option: value}).fit(X, Y > 0)


@pytest.mark.parametrize("alpha", [0, "1%", None])
def test_a_bad_alpha_after_the_fit_is_named(alpha):
    with pytest.raises(ValueError, match="alpha"):
        Detector().fit(X).set_params(alpha=alpha).predict(X)


@pytest.mark.parametrize("count", [-1, 2.5, 10**30])
def test_a_bad_number_of_samples_is_named(count):
    autoencoder, deep_gp = GPVAE(n_steps=0).fit(X), DeepGP(n_steps=0).fit(X, Y)
    for call in (autoencoder.sample, deep_gp.predict_distribution(X).sample):
        with pytest.raises(ValueError, match="n_samples"):
            call(count)
    for call in (autoencoder.variants, autoencoder.log_likelihood, deep_gp.sample_functions):
        with pytest.raises(ValueError, match="n_samples"):
            call(X, count)


def test_numpy_values_are_accepted():
    plain = GPVAE(n_steps=5, hidden=(3,), ard=True, dtype="float64", random_state=2).fit(X)
    given = {"hidden": np.array([3]), "ard": np.True_, "dtype": np.float64}
    other = GPVAE(n_steps=np.int64(5), random_state=np.uint8(2), **given).fit(X)
    np.testing.assert_array_equal(other.sample(np.int32(3)), plain.sample(3))


@pytest.mark.parametrize("source", [np.random.default_rng, np.random.RandomState])
def test_a_generator_is_a_seed(source):
    one, same, other = (
        Detector(0.2, random_state=source(seed)).fit(X).offset_ for seed in (1, 1, 2)
    )
    assert one == same != other


@pytest.mark.parametrize("model", small_models(), ids=name_of)
def test_every_public_method_has_a_docstring(model):
    methods = inspect.getmembers(type(model), inspect.isfunction)
    assert [name for name, f in methods if name[0] != "_" and not inspect.getdoc(f)] == []


def test_every_instruction_set_gives_nearly_the_same_scores():
    detector, sets = Detector().fit(X), askance.instruction_sets()
    expected = detector.anomaly_score(X + 0.3)
    try:
        for name in sets:
            askance.use_instruction_set(name)
            np.testing.assert_allclose(detector.anomaly_score(X + 0.3), expected, atol=2e-3)
    finally:
        askance.use_instruction_set(sets[0])
