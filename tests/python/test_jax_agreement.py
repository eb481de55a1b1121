"""The engine's bounds and hand-derived gradients against JAX's automatic ones, in double."""

import importlib
import json
import os
import subprocess
from pathlib import Path

import jax
import numpy as np
import pytest
from safetensors import safe_open

ROOT = Path(__file__).parents[2]
TOLERANCE = 1e-9


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    build = Path(os.environ.get("ASKANCE_BUILD", ROOT / "build/release"))
    tool = build / "tests/cpp/askance_dump_bounds"
    assert tool.exists(), "build the target askance_checks, or point ASKANCE_BUILD at its folder"
    folder = tmp_path_factory.mktemp("bounds")
    subprocess.run([tool, folder], check=True)
    return folder


@pytest.fixture
def reference(monkeypatch):
    """Imports a module of bench/, with JAX in double."""
    monkeypatch.syspath_prepend(ROOT / "bench")
    with jax.enable_x64(True):
        yield importlib.import_module


class Dump:
    def __init__(self, path):
        with safe_open(path, "np") as file:
            self.tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            self.fields = json.loads(file.metadata()["model"])

    def under(self, prefix):
        return {
            name.removeprefix(prefix): tensor
            for name, tensor in self.tensors.items()
            if name.startswith(prefix)
        }

    def check(self, bound):
        """`bound` takes the engine's parameters by name."""
        unoptimised = {"xla_backend_optimization_level": 0}  # it runs once
        both = jax.jit(jax.value_and_grad(bound), compiler_options=unoptimised)
        value, gradients = both(self.under("value/"))
        assert_close(self.fields["bound"], value, "bound")
        ours = self.under("gradient/")
        assert set(gradients) - set(ours) <= {"last.shift", "last.precision"}
        for name, gradient in ours.items():
            assert_close(gradient, gradients[name], name)


def assert_close(ours, theirs, name):
    error = np.abs(ours - np.asarray(theirs)).max() / np.abs(theirs).max()
    assert error < TOLERANCE, name


def network(values, prefix):
    depth = sum(name.startswith(prefix) and name.endswith(".bias") for name in values)
    return [
        (values[f"{prefix}{i}.weights"].T, values[f"{prefix}{i}.bias"][0]) for i in range(depth)
    ]


@pytest.mark.parametrize("name", ["GPVAE", "GPVAE-ARD"])
def test_gpvae_bound_and_gradients(dumps, reference, name):
    gpvae, dump = reference("gpvae_jax"), Dump(dumps / name)

    def bound(values):
        params = gpvae.Params(
            inputs=values["encoder.points"],
            targets=values["encoder.targets"].T,
            log_noise=values["encoder.log_noise"].T,
            log_lengthscale=values["encoder.log_lengths"][0],
            log_amplitude=values["encoder.log_amplitude"][0, 0],
            decoder=network(values, "decoder."),
        )
        return gpvae.elbo(params, dump.tensors["batch"].T, dump.tensors["noise"].T)

    dump.check(bound)


def deep_gp_params(values, model):
    def kernel(prefix):
        return {"z": values[prefix + "points"], "log_length": values[prefix + "log_lengths"][0]}

    hidden = []
    for depth, kind in enumerate(model.hidden):
        prefix = f"{kind.lower()}{model.hidden[:depth].count(kind)}."
        if kind == "LV":
            weights, biases = zip(*network(values, prefix), strict=True)
            layer = {"weights": weights, "biases": biases, "skip": values[prefix + "skip"][0, 0]}
        else:
            layer = kernel(prefix)
            layer |= {"mixing": values[prefix + "mixing"], "mean": values[prefix + "mean"].T}
            if model.diagonal:
                layer["log_scale"] = values[prefix + "log_scale"]
            else:
                layer["root"] = values[prefix + "root"].reshape(model.width, model.inducing, -1)
        hidden.append(layer)
    scalars = {name: values["last." + name][0, 0] for name in ("log_variance", "log_noise")}
    covariance = jax.numpy.linalg.inv(values["last.precision"])
    q = (covariance @ values["last.shift"][0], covariance)
    return {"hidden": hidden, "last": kernel("last.") | scalars, "q": q}


@pytest.mark.parametrize(
    ("stack", "settings"),
    [
        ("LV-GP-GP", {}),
        ("GP-LV-GP", {"vi": True}),
        ("LV-LV-GP-GP", {"marginal": True, "diagonal": True, "carry_latent": True}),
    ],
)
def test_deep_gp_bound_and_gradients(dumps, reference, stack, settings):
    deepgp, dump = reference("deepgp_jax"), Dump(dumps / stack)
    model = deepgp.Model(stack, inducing=6, samples=3, width=2, float64=True, **settings)
    *x, y, residual = dump.tensors["batch"]
    batch, total = (np.column_stack(x), y, residual), dump.fields["rows"]
    ends = np.cumsum([1 if kind == "LV" else model.width for kind in model.hidden])
    noise = np.split(dump.tensors["noise"].reshape(ends[-1], model.samples, -1).T, ends[:-1], 2)

    dump.check(
        lambda values: (
            deepgp.bound(deep_gp_params(values, model), batch, noise, model, total) / total
        )
    )
