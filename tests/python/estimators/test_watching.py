"""The bound, validation curves, early stopping, callbacks and warm starts."""

import pickle
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from generated import normal_rows, outputs, smooth_task

import askance
from askance import GPVAE, DeepGP, baselines

(X, Y), (X_VAL, Y_VAL) = smooth_task(80), smooth_task(60, seed=1)
deep_gp = partial(DeepGP, n_inducing=12, width=2, n_steps=330, n_paths=16)
gpvae = partial(GPVAE, n_inducing=12, hidden=(16,), n_steps=300, learning_rate=0.01)
both = pytest.mark.parametrize("kind", [deep_gp, gpvae], ids=["DeepGP", "GPVAE"])


def fit_validated(model):
    held_out = {"y_val": Y_VAL} if isinstance(model, DeepGP) else {}
    return model.fit(X, Y, X_val=X_VAL, **held_out)


@pytest.mark.parametrize("layers", ["GP", "GP-GP", "LV-GP-GP"])
def test_the_deep_gps_bound_is_what_training_maximised(layers):
    model = fit_validated(deep_gp(layers))
    shift = np.log(Y.std())
    assert model.bound(X, Y).mean() + shift == pytest.approx(model.objective_[-5:].mean(), abs=0.05)
    held_out = model.bound(X_VAL, Y_VAL).mean() + model.kl_divergence_ / len(Y)
    assert held_out + shift == pytest.approx(model.validation_[-1], abs=0.15)
    assert held_out < model.predict_distribution(X_VAL).logpdf(Y_VAL).mean()


@pytest.mark.parametrize("model", [gpvae(), baselines.VAE(n_steps=300)], ids=["GPVAE", "VAE"])
def test_an_autoencoders_bound_is_what_training_maximised(model):
    model.fit(X, X_val=X)
    assert model.validation_[-1] == pytest.approx(model.objective_[-5:].mean(), abs=0.15)
    bound = model.bound(X, 300).mean()
    assert bound < model.log_likelihood(X, 1000).mean()
    in_other_units = model.fit(100 * X).bound(100 * X, 300).mean()
    assert in_other_units == pytest.approx(bound - 3 * np.log(100), abs=0.1)


def test_a_rows_bound_does_not_depend_on_the_other_rows():
    deep, autoencoder = deep_gp().fit(X, Y), gpvae().fit(X)
    np.testing.assert_allclose(deep.bound(X[:40:-1], Y[:40:-1]), deep.bound(X, Y)[:40:-1], 1e-5)
    np.testing.assert_allclose(autoencoder.bound(X[:40:-1]), autoencoder.bound(X)[:40:-1], 1e-5)
    assert np.isnan(deep.bound(X[:2], [np.nan, 0])).tolist() == [True, False]


@both
def test_watching_changes_nothing_and_the_callback_sees_the_curves(kind):
    seen = []
    model = fit_validated(kind(callback=seen.append))
    np.testing.assert_array_equal(outputs(model, X), outputs(kind().fit(X, Y), X))
    curves = zip(model.curve_steps_, model.objective_, model.validation_, strict=True)
    validated = [(s.step, s.objective, s.validation) for s in seen if s.validation is not None]
    assert validated == list(curves)
    assert {s.n_steps for s in seen} == {model.n_steps} == {model.best_step_}
    assert (np.diff([s.step for s in seen]) > 0).all()


@both
def test_a_callback_can_stop_a_fit_or_raise(kind):
    assert 200 <= kind(callback=lambda now: now.step >= 200).fit(X, Y).n_steps_ < 204
    assert kind(callback=lambda _: 17).fit(X, Y).n_steps_ >= 300
    with pytest.raises(ZeroDivisionError):
        kind(callback=lambda _: 1 / 0).fit(X, Y)


def test_early_stopping_keeps_the_best_parameters():
    few, fresh = normal_rows(20, 10), normal_rows(200, 10, seed=1)
    settings = {"hidden": (32,), "n_steps": 3000, "leash": None}
    stopped = gpvae(early_stopping=True, n_iter_no_change=4, **settings).fit(few, X_val=fresh)
    assert stopped.best_step_ == stopped.curve_steps_[stopped.validation_.argmax()]
    assert stopped.n_steps_ == stopped.best_step_ + 4 * 30
    just_as_long = gpvae(**settings | {"n_steps": stopped.best_step_}).fit(few)
    np.testing.assert_array_equal(stopped.bound(fresh), just_as_long.bound(fresh))
    assert stopped.bound(fresh).mean() > gpvae(**settings).fit(few).bound(fresh).mean() + 1


@both
def test_early_stopping_holds_out_rows_if_it_is_given_none(kind):
    model = kind(early_stopping=True, validation_fraction=0.25).fit(X, Y)
    assert model.n_training_rows_ == 60
    assert len(model.validation_) == len(model.objective_) > 0


@both
def test_early_stopping_resumes_from_a_checkpoint(kind, tmp_path):
    def interrupt(now):
        if now.validation is not None and now.step > 140:
            raise KeyboardInterrupt

    settings = {"early_stopping": True, "n_iter_no_change": 40}
    model = kind(**settings, checkpoint=tmp_path / "state", checkpoint_interval=11)
    with pytest.raises(KeyboardInterrupt):
        fit_validated(model.set_params(callback=interrupt))
    with pytest.raises(ValueError, match="not a checkpoint of this fit"):
        model.fit(X, Y)
    resumed, unbroken = map(fit_validated, [model.set_params(callback=None), kind(**settings)])
    np.testing.assert_array_equal(resumed.validation_, unbroken.validation_)
    np.testing.assert_array_equal(outputs(resumed, X), outputs(unbroken, X))


@both
def test_a_warm_start_goes_on_from_the_last_fit(kind, tmp_path):
    kind().fit(X, Y).save(tmp_path / "model")
    model = askance.load(tmp_path / "model").set_params(warm_start=True)
    before, objective = outputs(model, X), model.objective_[-10:].mean()
    np.testing.assert_array_equal(outputs(model.set_params(n_steps=0).fit(X_VAL, Y_VAL), X), before)
    model.set_params(n_steps=300).fit(X, Y)
    assert model.objective_[:3].mean() == pytest.approx(objective, abs=0.3)
    assert model.objective_[-10:].mean() > objective
    with pytest.raises(ValueError, match=r"warm_start.*kernel cannot change"):
        model.set_params(kernel="matern12").fit(X, Y)
    assert pickle.loads(pickle.dumps(model)).n_steps_ == 300


@pytest.mark.parametrize("layers", ["GP", "LV-GP"])
def test_a_warm_start_learns_new_rows_and_takes_a_value_that_is_now_fixed(layers):
    model = deep_gp(layers, warm_start=True).fit(X[:10], Y[:10])
    x, y = smooth_task(600, seed=2)
    model.set_params(noise_std=0.2, fixed=["noise_std"]).fit(x, y)
    assert model.score(X_VAL, Y_VAL) > 0.85
    assert model.noise_std_ == pytest.approx(0.2)


def test_bad_validation_rows_are_named():
    for arguments, name in [
        ({"X_val": X_VAL}, "y_val"),
        ({"X_val": X_VAL[:, :2], "y_val": Y_VAL}, "validation rows"),
        ({"X_val": X_VAL, "y_val": Y_VAL[:5]}, "validation rows"),
        ({"X_val": X_VAL, "y_val": Y_VAL * np.nan}, "validation rows"),
        *(({"sample_weight": w}, "sample_weight") for w in (Y, Y[:5] ** 2, 0 * Y)),
    ]:
        with pytest.raises(ValueError, match=name):
            deep_gp().fit(X, Y, **arguments)


def test_a_version_1_file_has_its_curves_and_says_what_it_lacks():
    saved = Path(__file__).with_name("version1")
    model, rows = askance.load(saved / "DeepGP.askance"), pd.read_csv(saved / "rows.csv")
    assert model.curve_steps_.tolist() == list(range(22, 61))
    for call in (model.bound, model.set_params(warm_start=True).fit):
        with pytest.raises(ValueError, match="first stage"):
            call(rows, np.arange(len(rows)))


def test_the_plot_shows_both_curves():
    model = fit_validated(gpvae())
    training, validation = askance.plot.training(model).lines
    np.testing.assert_array_equal(training.get_xydata().T, [model.curve_steps_, model.objective_])
    np.testing.assert_array_equal(validation.get_ydata(), model.validation_)
    assert not askance.plot.training(gpvae(n_steps=0).fit(X)).lines
    with pytest.raises(ValueError, match="fitted"):
        askance.plot.training(gpvae())
    plt.close("all")
