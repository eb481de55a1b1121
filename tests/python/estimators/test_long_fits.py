"""Progress, interruption, checkpoints and divergence."""

import json
import signal
import struct
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest
from generated import fit, name_of, outputs, smooth_task
from rich.progress import Progress

import askance
from askance import GPVAE, AskanceWarning, DeepGP, Detector, baselines

X, Y = smooth_task()


def saved_steps(path):
    """How far each stage in a checkpoint has come."""
    if not path.exists():
        return []
    content = path.read_bytes()
    header = json.loads(content[8 : 8 + struct.unpack_from("<Q", content)[0]])
    stages = json.loads(header["__metadata__"]["model"]).values()
    return sorted(stage["step"] for stage in stages if isinstance(stage, dict))


@pytest.mark.parametrize("kind", [GPVAE, DeepGP])
def test_a_resumed_fit_equals_an_unbroken_one(kind, tmp_path):
    path = tmp_path / "checkpoint"
    settings = {"n_inducing": 16, "n_steps": 3000, "batch_size": 60, "n_jobs": 1}
    model = kind(**settings, checkpoint=path, checkpoint_interval=130)

    for stages in (1, 2) if kind is DeepGP else (1,):

        def interrupt_in_stage(_, stages=stages):
            if len(saved_steps(path)) == stages:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            model.set_params(callback=interrupt_in_stage).fit(X, Y)
        assert 0 < sum(saved_steps(path)) < 3000

    unbroken = kind(**settings).fit(X, Y)
    model.set_params(callback=None)
    np.testing.assert_array_equal(outputs(model.fit(X, Y), X), outputs(unbroken, X))
    np.testing.assert_array_equal(model.objective_, unbroken.objective_)


def test_the_checkpoint_of_another_fit_is_refused_and_kept(tmp_path):
    path = tmp_path / "checkpoint"
    model = DeepGP(n_inducing=4, n_steps=10, checkpoint=path).fit(X, Y)
    content = path.read_bytes()
    with pytest.raises(ValueError, match="not a checkpoint of this fit"):
        model.fit(X, Y[::-1])
    with pytest.raises(ValueError, match="not a checkpoint of this fit"):
        model.set_params(random_state=1).fit(X, Y)
    assert path.read_bytes() == content


def test_ctrl_c_stops_a_long_fit():
    # Left alone, each of these fits would outlast the timeout.
    script = """if True:
        import askance, numpy as np, threading
        x = np.random.default_rng(0).normal(size=(40_000, 200))
        slow = [askance.Regressor("thorough"), askance.GPVAE(n_steps=10**9)]
        for model in [*slow, askance.DeepGP(n_steps=10**9)]:
            threading.Timer(0.5, print, ["fitting"], {"flush": True}).start()
            try:
                model.fit(x, x[:, 0])
            except KeyboardInterrupt:
                print("stopped", hasattr(model, "columns_"), flush=True)
        print(askance.Detector().fit(x[:50]).n_training_rows_)
    """
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as child:
        watchdog = threading.Timer(120, child.kill)
        watchdog.start()
        lines = []
        for line in child.stdout:
            lines.append(line.strip())
            if lines[-1] == "fitting":
                child.send_signal(signal.SIGINT)
        watchdog.cancel()
    assert lines == ["fitting", "stopped False"] * 3 + ["50"]


@pytest.mark.parametrize(
    "model",
    [
        GPVAE(n_inducing=32, n_steps=300, learning_rate=0.1),
        GPVAE(n_inducing=32, n_steps=300, learning_rate=0.1, leash=None),
        DeepGP(n_inducing=16, n_steps=300, learning_rate=2),
        DeepGP(n_inducing=16, n_steps=300, natural_rate=5),
        DeepGP(n_inducing=16, n_steps=300, schedule="published", learning_rate=0.5, natural_rate=1),
        baselines.VAE(n_steps=300, learning_rate=0.1),
        baselines.DevNet(learning_rate=0.1),
        baselines.ConditionalVAE(n_steps=300, learning_rate=0.3),
    ],
    ids=name_of,
)
def test_a_rate_a_hundred_times_too_high_gives_finite_outputs(model):
    with warnings.catch_warnings(action="ignore", category=AskanceWarning):
        fit(model, X, Y)
    assert np.isfinite(outputs(model, X)).all()


def test_rollbacks_are_reported_and_saved(tmp_path):
    with pytest.warns(AskanceWarning, match=r"diverged \d+ times") as caught:
        model = DeepGP(n_inducing=8, n_steps=100, natural_rate=50).fit(X, Y)
    assert f"diverged {model.n_rollbacks_} times" in str(caught[0].message)
    assert np.isfinite(outputs(model, X)).all()
    model.save(tmp_path / "model")
    assert askance.load(tmp_path / "model").n_rollbacks_ == model.n_rollbacks_


def test_hopeless_training_ends_in_a_clear_error():
    with pytest.raises(RuntimeError, match="lower the learning rate"):
        DeepGP(n_inducing=8, n_steps=300, learning_rate=1e6, natural_rate=1e6).fit(X, Y)


@pytest.mark.parametrize("verbose", [True, False, None])
def test_the_bar_is_shown_on_request_and_never_on_standard_output(verbose, capsys):
    Detector(verbose=verbose).fit(X)
    out, err = capsys.readouterr()
    assert out == ""
    assert ("Fitting Detector" in err and "100%" in err) if verbose else err == ""


def test_progress_rises_towards_one(monkeypatch):
    shares = []
    monkeypatch.setattr(Progress, "update", lambda *_, completed: shares.append(completed))
    DeepGP(n_inducing=16, n_steps=3000, verbose=True).fit(X, Y)
    assert shares == sorted(shares)
    assert 0 < shares[-2] <= shares[-1] == 1
