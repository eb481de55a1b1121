"""Askance beside its peers, in one run on the same cores. Each time is the best of a few.

python speed.py [gpvae] [deep_gp] [gpytorch] [detector] [predictions] [regressor] [pol] [start]
"""

import argparse
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import protocol
from timing import best_seconds

import askance

HERE = Path(__file__).parent
# (inducing points, latent dimensions, features, hidden units, batch)
GPVAE_SHAPES = [(128, 4, 32, 64, 128), (128, 16, 784, 256, 128), (100, 7, 50, 90, 200)]
# (stack, inducing points, batch, samples, features)
DEEP_GP_SHAPES = [
    *((stack, 128, 512, 5, 8) for stack in ("GP", "LV-GP", "LV-GP-GP", "LV-GP-GP-GP")),
    ("LV-GP-GP", 100, 300, 7, 21),
]


seconds = partial(best_seconds, repeats=3)


def report(what: str, ours: float, peer: str, theirs: float, unit: str = "ms") -> None:
    print(
        f"| {what} | {ours:.3g} {unit} | {peer} | {theirs:.3g} {unit} | {theirs / ours:.1f}x |",
        flush=True,
    )


def step_ms(model: Any, data: tuple[Any, ...], steps: int) -> float:
    """The difference between a longer and a shorter fit leaves out what is not a step."""
    short, long = (seconds(model.set_params(n_steps=n).fit, *data) for n in (10, 10 + steps))
    return 1000 * (long - short) / steps


def script_ms(command: str, python: str = sys.executable) -> float:
    printed = subprocess.run(
        [python, *command.split()], cwd=HERE, check=True, capture_output=True, text=True
    )
    return float(re.split(r"\s", printed.stdout)[0])


def normal_rows(rows: int, columns: int) -> protocol.Array:
    return np.random.default_rng(0).standard_normal((rows, columns))


def gpvae(options: argparse.Namespace) -> None:
    for points, latents, features, units, batch in GPVAE_SHAPES:
        model = askance.GPVAE(
            n_inducing=points,
            latent_dim=latents,
            hidden=(units, units),
            batch_size=batch,
            dtype=options.dtype,
        )
        ours = step_ms(model, (normal_rows(2048, features),), 200 if features > 100 else 1000)
        theirs = script_ms(
            f"gpvae_jax.py --time --inducing {points} --latent {latents} --features {features} "
            f"--hidden {units} {units} --batch {batch}{' --float64' * (options.dtype == 'float64')}"
        )
        report(
            f"GPVAE step, M={points}, D={latents}, K={features}, batch {batch}", ours, "JAX", theirs
        )


def deep_gp_step_ms(
    stack: str, points: int, batch: int, samples: int, features: int, **settings: Any
) -> float:
    x = normal_rows(10_000, features)
    model = askance.DeepGP(
        stack,
        schedule="published",
        n_inducing=points,
        batch_size=batch,
        n_importance=samples,
        **settings,
    )
    return step_ms(model, (x, np.sin(x[:, 0])), 400 if stack.count("GP") == 1 else 60)


def deep_gp(options: argparse.Namespace) -> None:
    for stack, points, batch, samples, features in DEEP_GP_SHAPES:
        ours = deep_gp_step_ms(stack, points, batch, samples, features, dtype=options.dtype)
        theirs = script_ms(
            f"deepgp_jax.py --time --stack {stack} --inducing {points} --batch {batch} "
            f"--samples {samples} --features {features}"
            f"{' --float64' * (options.dtype == 'float64')}"
        )
        report(
            f"{stack} step, M={points}, batch {batch}, K={samples}, {features} features",
            ours,
            "JAX",
            theirs,
        )


def gpytorch(options: argparse.Namespace) -> None:
    """GPyTorch runs its first layer once a row and the others on five independent samples. So
    does Askance, with a latent layer after the first, which only adds to its work."""
    for layers, stack in ((2, "GP-LV-GP"), (3, "GP-LV-GP-GP")):
        ours = deep_gp_step_ms(stack, 128, 512, 5, 8, joint=False)
        theirs = script_ms(f"deepgp_gpytorch.py --layers {layers}", options.torch_python)
        report(f"Step of {layers} GP layers", ours, "GPyTorch", theirs)


def detector(_: argparse.Namespace) -> None:
    from sklearn.ensemble import IsolationForest
    from sklearn.neighbors import NearestNeighbors

    for columns in (10, 30, 60):
        train, rows = np.split(normal_rows(220_000, columns), [20_000])
        model, forest = askance.Detector().fit(train), IsolationForest(n_jobs=-1).fit(train)
        neighbours = NearestNeighbors(n_jobs=-1).fit(train)
        ours, what = seconds(model.anomaly_score, rows), f"Detector, 200,000 x {columns}"
        report(what, ours, "IsolationForest", seconds(forest.score_samples, rows), "s")
        report(what, ours, "5 neighbours", 20 * seconds(neighbours.kneighbors, rows[:10_000]), "s")
        report(
            f"Explaining 200,000 x {columns}", seconds(model.explain, rows), "scoring", ours, "s"
        )
    forest.set_params(n_jobs=None)
    one = [
        1000 * seconds(score, rows[:1], repeats=200)
        for score in (model.anomaly_score, forest.score_samples)
    ]
    report("Detector, one row of 60", one[0], "IsolationForest", one[1])
    train = rows[:25_000]
    theirs = min(seconds(IsolationForest(n_jobs=jobs).fit, train) for jobs in (None, -1))
    report(
        "Detector fit, 25,000 x 60",
        seconds(askance.Detector().fit, train),
        "IsolationForest",
        theirs,
        "s",
    )


def predictions(_: argparse.Namespace) -> None:
    import regression_peers as peers

    levels, random = [0.05, 0.5, 0.95], np.random.default_rng(0)
    for name in ("concrete", "sml", "power", "protein"):
        x, y, x_test, _y = peers.standardised_split("full", name, 0)
        model, forest = askance.Regressor().fit(x, y), peers.fit_quantile_forest(x, y, 0, -1)
        rows = np.resize(x_test, (20_000, x.shape[1]))
        ours = seconds(lambda m, r: m.predict_distribution(r).quantile(levels), model, rows)
        theirs = seconds(lambda f, r: np.quantile(f(r, random), levels, axis=1), forest, rows)
        report(
            f"Quantiles of 20,000 rows, {name} ({len(y):,} rows)",
            ours,
            "quantile forest",
            theirs,
            "s",
        )
        boosters = peers.quantile_boosters(x, y, 0, 0)
        ends = [
            b for b, level in zip(boosters, peers.QUANTILES, strict=True) if level in (0.05, 0.95)
        ]
        ours = seconds(lambda m, r: m.predict_distribution(r).interval(0.9), model, rows[:1])
        theirs = seconds(lambda bs, r: [b.predict(r) for b in bs], boosters, rows[:1])
        report(f"An interval of one row, {name}", 1e3 * ours, "LightGBM quantiles", 1e3 * theirs)
        theirs = seconds(lambda bs, r: [b.predict(r) for b in bs], ends, rows[:1])
        report("The same", 1e3 * ours, "its two end boosters alone", 1e3 * theirs)


def start(_: argparse.Namespace) -> None:
    ours, theirs = (
        1000
        * seconds(
            subprocess.run, [sys.executable, *words], check=True, capture_output=True, repeats=20
        )
        for words in (["-m", "askance", "--help"], ["-c", "import numpy"])
    )
    report("`askance --help`", ours, "importing NumPy", theirs)


def regressor(_: argparse.Namespace) -> None:
    import regression_peers as peers

    totals = np.zeros(4)
    for name in protocol.names("regression"):
        x, y, *_rest = peers.standardised_split("full", name, 0)
        large = len(y) > 10_000
        totals += [
            seconds(askance.Regressor().fit, x, y, repeats=1) if large else 0,
            seconds(peers.fit_lightgbm, x, y, 0, 0, repeats=1) if large else 0,
            seconds(askance.Regressor("fast").fit, x, y, repeats=1),
            seconds(peers.fit_mdn, x, y, 0, repeats=1),
        ]
    report(
        "Regressor fit, the sets above 10,000 rows", totals[0], "LightGBM quantiles", totals[1], "s"
    )
    report(
        'Regressor fit with effort="fast", all sets',
        totals[2],
        "mixture density network",
        totals[3],
        "s",
    )


def pol(_: argparse.Namespace) -> None:
    """The default schedule, against JAX on the authors': 20,000 times a step that is timed."""
    for stack, name in (("LV-GP-GP", "pol"), ("LV-GP-GP-GP", "pol"), ("LV-GP-GP-GP", "sml")):
        x, y, x_test, y_test = protocol.regression_split(name, 0)
        model = askance.DeepGP(stack)
        ours = seconds(model.fit, x, y, repeats=1)
        scores = protocol.sample_scores(model.predict_distribution(x_test).sample(2000), y_test)
        theirs = 20 * script_ms(f"deepgp_jax.py --time --stack {stack} --features {x.shape[1]}")
        what = f"{stack} on {name}, to a kde_ll of {scores['kde_ll']:.2f}"
        report(what, ours, "JAX, 20,000 timed steps", theirs, "s")


def main() -> None:
    suites = {
        suite.__name__: suite
        for suite in (gpvae, deep_gp, gpytorch, detector, predictions, regressor, pol, start)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=suites)
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python that has GPyTorch")
    parser.add_argument("--avx2", action="store_true", help="hold Askance and JAX to AVX2")
    options = parser.parse_args()
    if options.avx2:
        askance.use_instruction_set("avx2")
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_cpu_max_isa=AVX2"
    print("| What | Askance | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    for name in options.suites:
        suites[name](options)


if __name__ == "__main__":
    main()
