"""Askance beside its peers, in one run on the same cores. Each time is the best of a few.

python speed.py [gpvae] [deep_gp] [gpytorch] [detector] [width] [predictions] [regressor]
                [pol] [start]
"""

import argparse
import os
import re
import subprocess
import sys
import warnings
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


def related_rows(rows: int, columns: int) -> protocol.Array:
    """Every column can be predicted from the others, so each gets its whole forest."""
    random = np.random.default_rng(0)
    causes = random.standard_normal((rows, max(2, columns // 4)))
    mixed = causes @ random.standard_normal((causes.shape[1], columns))
    return np.tanh(mixed) + 0.2 * random.standard_normal((rows, columns))


def detector(_: argparse.Namespace) -> None:
    from sklearn.ensemble import IsolationForest

    for columns in (10, 30, 60):
        train, rows = np.split(related_rows(225_000, columns), [25_000])
        forest = IsolationForest(n_jobs=-1).fit(train)
        fitting = min(seconds(IsolationForest(n_jobs=jobs).fit, train) for jobs in (None, -1))
        scoring = seconds(forest.score_samples, rows)
        one = 1000 * seconds(forest.set_params(n_jobs=None).score_samples, rows[:1])
        for effort in ("default", "fast"):
            model, name = askance.Detector(effort=effort), f"{effort} Detector"
            for what, ours, theirs, unit in (
                ("Fitting a {}, 25,000", seconds(model.fit, train), fitting, "s"),
                ("Scoring by a {}, 200,000", seconds(model.anomaly_score, rows), scoring, "s"),
                ("Scoring by a {}, 1", 1000 * seconds(model.anomaly_score, rows[:1]), one, "ms"),
            ):
                report(f"{what.format(name)} x {columns}", ours, "IsolationForest", theirs, unit)


def width(_: argparse.Namespace) -> None:
    """Ten times the columns of 200 rows. The last column is how many times longer that takes."""
    jobs = {
        "Fitting a fast Regressor": lambda x: askance.Regressor("fast").fit(x, x[:, 0] + x[:, 1]),
        "Fitting a Detector and scoring": lambda x: askance.Detector().fit(x).anomaly_score(x),
    }
    for name, job in jobs.items():
        narrow, wide = (seconds(job, normal_rows(200, n), repeats=2) for n in (1000, 10_000))
        report(f"{name}, 1,000 columns", narrow, "10,000 columns", wide, "s")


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
    """Processor time to fit and predict every third real table, on one core."""
    import table_peers
    import tables

    def ours(effort: str, train: Any, test: Any) -> None:
        model = askance.Regressor(effort, n_jobs=1).fit(train.iloc[:, :-1], train.iloc[:, -1])
        model.predict_distribution(test.iloc[:, :-1]).quantile(tables.LEVELS)

    splits = [tables.split(name, "random") for name in tables.names("tables/values")[::3]]
    for effort, peer in (("default", "catboost"), ("fast", "lightgbm")):
        own = sum(seconds(ours, effort, *split, repeats=1) for split in splits)
        theirs = sum(seconds(table_peers.value_methods(*s)[peer], repeats=1) for s in splits)
        report(f"A {effort} Regressor on {len(splits)} real tables", own, peer, theirs, "s")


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
        for suite in (gpvae, deep_gp, gpytorch, detector, width, predictions, regressor, pol, start)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=suites)
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python that has GPyTorch")
    parser.add_argument("--avx2", action="store_true", help="hold Askance and JAX to AVX2")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.avx2:
        askance.use_instruction_set("avx2")
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_cpu_max_isa=AVX2"
    print("| What | Askance | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    for name in options.suites:
        suites[name](options)


if __name__ == "__main__":
    main()
