"""The latent-variable deep Gaussian process, with every setting open."""

import os
from typing import Literal

from . import _core
from ._estimator import Names
from ._running import Seed, count_of, options_json, seed_of
from ._scikit import ScikitPredictor
from ._tables import Array, TableLike, to_table


class DeepGP(ScikitPredictor):
    """The deep GP of Salimbeni, Dutordoir, Hensman and Deisenroth (2019).

    Parameters
    ----------
    layers : latent-variable and GP layers from the input on, such as "GP" or "GP-LV-GP".
    inference : "iwvi", the importance-weighted bound, or "vi".
    n_inducing : inducing points in each layer.
    n_importance : samples of the latent variables for each row.
    width : GPs in an inner layer.
    joint : whether a row's samples pass through inner layers jointly, or each by itself.
    schedule : "fast", or the authors' own "published". It sets whatever is None below.
    inner_posterior : "full" or "diagonal" q(u) in inner layers.
    batch_size, n_steps, learning_rate, natural_rate : of training. `n_steps` counts all stages.
    n_paths : components of a prediction.
    dtype : "float32" or "float64", for the work on rows.
    checkpoint, checkpoint_interval : a file that is written every so many steps. If it exists, the
        fit resumes from it and ends as an unbroken one would.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.

    Attributes
    ----------
    n_steps_, n_rollbacks_ : steps taken, and how often a diverging one was undone.
    objective_ : the bound for a row, over up to 100 stretches of the last stage.
    """

    _engine = _core.DeepGP

    def __init__(
        self,
        layers: str = "LV-GP-GP",
        *,
        inference: Literal["iwvi", "vi"] = "iwvi",
        n_inducing: int = 128,
        n_importance: int = 5,
        width: int = 5,
        joint: bool = True,
        schedule: Literal["fast", "published"] = "fast",
        inner_posterior: Literal["full", "diagonal"] | None = None,
        batch_size: int | None = None,
        n_steps: int | None = None,
        learning_rate: float | None = None,
        natural_rate: float | None = None,
        n_paths: int = 256,
        dtype: Literal["float32", "float64"] = "float32",
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_interval: int = 1000,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.layers = layers
        self.inference = inference
        self.n_inducing = n_inducing
        self.n_importance = n_importance
        self.width = width
        self.joint = joint
        self.schedule = schedule
        self.inner_posterior = inner_posterior
        self.batch_size = batch_size
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.natural_rate = natural_rate
        self.n_paths = n_paths
        self.dtype = dtype
        self.checkpoint = checkpoint
        self.checkpoint_interval = checkpoint_interval
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def sample_functions(
        self, X: TableLike, n_samples: int = 1, random_state: Seed = None
    ) -> Array:
        """(rows, n_samples): functions from the posterior, without the output noise.

        Each row has its own latent variables.
        """
        functions: Array = self._ask(
            "sample_functions", X, count_of(n_samples), seed_of(random_state)
        )
        return functions

    def sample_prior(self, X: TableLike, n_samples: int = 1, random_state: Seed = None) -> Array:
        """(rows, n_samples): functions from the prior, on the standardised rows. Needs no fit."""
        seed = self.random_state if random_state is None else random_state
        table = to_table(X)
        options = options_json(self.get_params() | {"target": "", "random_state": seed}, table)
        return _core.DeepGP.sample_prior(self._run(), table, count_of(n_samples), options)
