"""The deep GP poster's table of test log-likelihoods, on the ten sets that are public."""

from itertools import chain, product

import numpy as np
from protocol import POSTER_REGRESSION_SETS, regression_split, sample_scores
from scipy.stats import rankdata

import askance

from .workspace import Figures, Workspace

MODELS = [
    *product(["GP", "GP-GP", "GP-GP-GP"], ["vi"]),
    *product(["LV-GP", "LV-GP-GP", "LV-GP-GP-GP"], ["vi", "iwvi"]),
]
# The poster's last column, in the order of POSTER_REGRESSION_SETS.
PUBLISHED = [-0.91, 0.20, 1.97, 0.03, -0.11, 2.72, 3.95, 1.27, 2.26, 2.98]
# These have 52 and 107 test rows, so one split says little, and five cost little.
SMALL_SETS, SMALL_SPLITS = ["forest", "solar"], 5


def regression_set(name: str, stack: str, inference: str, split: int, schedule: str) -> Figures:
    x, y, x_test, y_test = regression_split(name, split)
    model = askance.DeepGP(
        stack, inference=inference, schedule=schedule, random_state=split, n_jobs=1
    )
    return sample_scores(model.fit(x, y).predict_distribution(x_test).sample(2000), y_test)


def uci(work: Workspace) -> None:
    sets, options = POSTER_REGRESSION_SETS, work.options
    splits = {n: max(options.splits, SMALL_SPLITS if n in SMALL_SETS else 1) for n in sets}

    def column(model: tuple[str, str]) -> list[float]:
        jobs = [[(n, *model, split, options.schedule) for split in range(splits[n])] for n in sets]
        runs = work.run(regression_set, chain(*jobs))
        return [np.mean([runs[job]["kde_ll"] for job in one_set]) for one_set in jobs]

    table = np.column_stack([column(model) for model in MODELS])
    rows = [
        [name, *ours, theirs] for name, ours, theirs in zip(sets, table, PUBLISHED, strict=True)
    ]
    rows.append(["Median difference from GP", *np.median(table - table[:, :1], axis=0), ""])
    rows.append(["Average rank (9 is best)", *rankdata(table, axis=1).mean(axis=0), ""])
    names = [f"{stack} {inference.upper()}" for stack, inference in MODELS]
    work.table("uci", ["Set", *names, "The last, published"], rows)


def schedules(work: Workspace) -> None:
    """The last model on the authors' schedule in full, where the schedule matters most."""
    sets, kinds = ["sml", "pol"], ["fast", "published"]
    runs = work.run(regression_set, [(n, *MODELS[-1], 0, kind) for n in sets for kind in kinds])
    rows = [[n, *(runs[n, *MODELS[-1], 0, kind]["kde_ll"] for kind in kinds)] for n in sets]
    work.table("schedules", ["Set", *kinds], rows)
