"""The deep GP poster's prior samples and one-dimensional densities."""

import numpy as np
from protocol import Array

import askance

from .workspace import Figures, Workspace

STACKS = ["GP", "GP-GP", "LV-GP", "LV-GP-GP"]
# (name, training rows): several modes, hard edges, and too few rows for a network
SHAPES = [("branches", 1000), ("blocks", 1000), ("wave", 40)]
ACROSS, UP = np.linspace(-1.1, 1.1, 90), np.linspace(-2.2, 2.2, 70)


def priors(work: Workspace) -> None:
    x = np.linspace(-3, 3, 1500)[:, None]
    with work.plot("priors", 3, len(STACKS), (2.4, 1.6), sharex=True) as axes:
        for column, stack in zip(axes.T, STACKS, strict=True):
            functions = askance.DeepGP(stack, schedule="published").sample_prior(x, len(column))
            for ax, function in zip(column, functions.T, strict=True):
                ax.plot(x, function, ".", markersize=1)
            column[0].set_title(stack)


def draw(shape: str, rows: int, seed: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    x, noise, side = rng.uniform(-1, 1, rows), rng.standard_normal(rows), rng.choice([-1, 1], rows)
    y = {
        "branches": side * np.maximum(x + 0.4, 0) + 0.3 * np.sin(4 * x) + 0.07 * noise,
        "blocks": np.where(x < 0, rng.uniform(-1.5, 0, rows), side * rng.uniform(0.8, 1.5, rows)),
        "wave": np.sin(3 * x) + 0.25 * noise,
    }[shape]
    return x[:, None], y


def density(model: str, shape: str, rows: int) -> Figures:
    training, (x_test, y_test) = draw(shape, rows, 0), draw(shape, 1000, 1)
    fitted = (
        askance.baselines.ConditionalVAE(n_jobs=1)
        if model == "CVAE"
        else askance.DeepGP(model, n_steps=4000, n_jobs=1)
    ).fit(*training)
    grid = fitted.predict_distribution(ACROSS[:, None])
    return {
        "grid": [grid.pdf(y).tolist() for y in UP],
        "training": fitted.predict_distribution(training[0]).logpdf(training[1]).mean(),
        "test": fitted.predict_distribution(x_test).logpdf(y_test).mean(),
    }


def densities(work: Workspace) -> None:
    runs = work.run(density, [(model, *shape) for shape in SHAPES for model in [*STACKS, "CVAE"]])
    with work.plot(
        "densities", len(SHAPES), len(STACKS) + 1, (2.3, 2.1), sharex=True, sharey=True
    ) as axes:
        for ax, ((model, shape, rows), run) in zip(axes.flat, runs.items(), strict=True):
            ax.pcolormesh(ACROSS, UP, np.sqrt(run["grid"]), cmap="Blues", vmin=0, vmax=1.6)
            ax.plot(*draw(shape, rows, 0), "k.", markersize=0.6 if rows > 100 else 3)
            ax.set_title(
                f"{model}\ntraining {run['training']:.2f}, test {run['test']:.2f}", fontsize=9
            )
