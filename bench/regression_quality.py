"""CRPS and coverage of the Regressor on the fixed splits, against each set's best recorded peer.

python regression_quality.py [--task full|small|noisy|gaps] [--effort ...] [--sets ...]
"""

import argparse
import csv
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from protocol import names, regression_task, sample_scores, with_gaps
from sklearn.impute import SimpleImputer

import askance

RESULTS = Path(__file__).parent / "results"
SAMPLES = 2000
RATIO_FLOOR = 0.5

Peers = dict[tuple[str, int], dict[str, float]]


def recorded_crps(task: str) -> Peers:
    """Each peer's CRPS, by set and seed."""
    peers: Peers = defaultdict(dict)
    with (RESULTS / f"regression_peers{'' if task == 'full' else '_' + task}.csv").open() as file:
        for row in csv.DictReader(file):
            peers[row["dataset"], int(row["seed"])][row["method"]] = float(row["crps"])
    return peers


def measure(task: str, name: str, seed: int, effort: str) -> tuple[list[float], list[float]]:
    """[CRPS, coverage of samples, coverage of intervals, seconds], and the members' weights."""
    x, y, x_test, y_test = regression_task(task, name, seed)
    start = time.perf_counter()
    model = askance.Regressor(effort, random_state=seed).fit(x, y)
    seconds = time.perf_counter() - start
    predicted = model.predict_distribution(x_test)
    scores = sample_scores(predicted.sample(SAMPLES, seed), y_test)
    low, high = predicted.interval(0.9).T
    covered = np.mean((low <= y_test) & (y_test <= high))
    return [scores["crps"], scores["cover90"], covered, seconds], [m.weight for m in model.members_]


def compare_with_peers(task: str, sets: list[str], seeds: list[int], effort: str) -> None:
    peers, table = recorded_crps(task), []
    print("dataset,best_peer,crps,ratio,ratio_to_mdn,cover90,interval_cover90,fit_s,weights")
    for name in sets:
        own_seeds = [seed for seed in seeds if (name, seed) in peers]
        figures, weights = (
            np.mean(part, axis=0)
            for part in zip(*(measure(task, name, seed, effort) for seed in own_seeds), strict=True)
        )
        theirs = {
            peer: np.mean([peers[name, s][peer] for s in own_seeds]) for peer in peers[name, 0]
        }
        best = min(theirs, key=theirs.__getitem__)
        table.append(
            [figures[0], figures[0] / theirs[best], figures[0] / theirs["mdn"], *figures[1:]]
        )
        print(
            name,
            best,
            *(f"{x:.4g}" for x in table[-1]),
            " ".join(f"{w:.2f}" for w in weights),
            sep=",",
            flush=True,
        )
    _, ratio, to_mdn, cover, interval_cover, seconds = np.transpose(table)
    floored, to_mdn = (np.exp(np.log(np.maximum(r, RATIO_FLOOR)).mean()) for r in (ratio, to_mdn))
    print(
        f"# ratio {floored:.4f} (worst {ratio.max():.3f}), to mdn {to_mdn:.3f}, "
        f"coverage {cover.mean():.3f} and of intervals {interval_cover.mean():.3f}, "
        f"{seconds.sum():.1f} s"
    )


def compare_with_imputation(sets: list[str], seeds: list[int], effort: str) -> None:
    print("dataset,as_is,mean_imputed")
    for name in sets:
        runs = []
        for seed in seeds:
            x, y, x_test, y_test = regression_task("full", name, seed)
            x, x_test = with_gaps(x, x_test, seed)
            means = SimpleImputer().fit(x)
            for a, b in ((x, x_test), (means.transform(x), means.transform(x_test))):
                model = askance.Regressor(effort, random_state=seed).fit(a, y)
                runs.append(model.predict_distribution(b).crps(y_test).mean())
        print(
            name,
            *(f"{crps:.4f}" for crps in np.reshape(runs, (-1, 2)).mean(axis=0)),
            sep=",",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=["full", "small", "noisy", "gaps"], default="full")
    parser.add_argument("--effort", choices=["fast", "default", "thorough"], default="default")
    parser.add_argument("--sets", nargs="+", default=names("regression"))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    options = parser.parse_args()
    if options.task == "gaps":
        compare_with_imputation(options.sets, options.seeds, options.effort)
    else:
        compare_with_peers(options.task, options.sets, options.seeds, options.effort)


if __name__ == "__main__":
    main()
