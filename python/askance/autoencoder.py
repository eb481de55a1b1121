"""The variational autoencoder with a Gaussian-process encoder, with every setting open."""

import os
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._estimator import Names
from ._running import Seed, count_of, seed_of
from ._scikit import ScikitEstimator
from ._tables import Array, TableLike, to_table

Kernel = Literal["rbf", "matern12", "matern32", "matern52", "additive"]


class Autoencoder(ScikitEstimator):
    """Rows that an autoencoder returns have the training columns, in their own units. A category is
    the position of its level in `columns_`, a time is seconds since 1970, and an unused column NaN.

    Parameters
    ----------
    latent_dim : latent dimensions.
    hidden : the widths of a network's hidden layers.
    likelihood : of number columns: "gaussian", or "bernoulli" for values between 0 and 1.
    batch_size, n_steps, learning_rate : of training. By default it makes 200 passes over the rows,
        and at most 4,000 steps.
    dtype, checkpoint, checkpoint_interval : as for `DeepGP`.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.
    """

    def __init__(
        self,
        *,
        latent_dim: int = 4,
        hidden: Sequence[int] = (64, 64),
        likelihood: Literal["gaussian", "bernoulli"] = "gaussian",
        batch_size: int = 128,
        n_steps: int | None = None,
        learning_rate: float = 1e-3,
        dtype: Literal["float32", "float64"] = "float32",
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_interval: int = 1000,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.latent_dim = latent_dim
        self.hidden = hidden
        self.likelihood = likelihood
        self.batch_size = batch_size
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.dtype = dtype
        self.checkpoint = checkpoint
        self.checkpoint_interval = checkpoint_interval
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Trains the encoder and the decoder. `y` is not used."""
        # The engine has one set of options for all autoencoders; a baseline ignores the GP's.
        return self._finish_fit(
            self._call_fit(to_table(X), **GPVAE().get_params() | self.get_params())
        )

    def anomaly_score(self, X: TableLike) -> Array:
        """The mean latent variance of each row. Higher is stranger."""
        scores: Array = self._ask("anomaly_score", X)
        return scores

    def encode(self, X: TableLike) -> tuple[Array, Array]:
        """The mean and the variance of q(z | x), each (rows, latent_dim)."""
        mean, variance = self._ask("encode", X)
        return mean, variance

    def decode(self, latents: ArrayLike) -> Array:
        """The expected row for each latent vector."""
        latents = np.ascontiguousarray(latents, dtype=np.float64)
        if latents.ndim != 2:
            raise ValueError(f"latents must be (rows, latent_dim), not of shape {latents.shape}")
        rows: Array = self._fitted.decode(self._run(), latents)
        return rows

    def reconstruct(self, X: TableLike) -> Array:
        """Decodes each row's latent mean."""
        rows: Array = self._ask("reconstruct", X)
        return rows

    def log_likelihood(self, X: TableLike, n_samples: int = 256) -> Array:
        """log p(row) in the columns' own units, by importance sampling. Gaps are integrated out."""
        values: Array = self._ask("log_likelihood", X, count_of(n_samples))
        return values

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """New rows, from the inducing points' aggregate posterior (a baseline uses the prior)."""
        rows: Array = self._fitted.sample(self._run(), count_of(n_samples), seed_of(random_state))
        return rows

    def variants(self, X: TableLike, n_samples: int = 1, random_state: Seed = None) -> Array:
        """(rows, n_samples, columns): decoded draws from q(z | x). Strange rows vary more."""
        table, count = self._table(X), count_of(n_samples)
        rows: Array = self._fitted.variants(self._run(), table, count, seed_of(random_state))
        return rows.reshape(table.rows, count, self.n_features_in_)


class GPVAE(Autoencoder):
    """The VAE with a sparse GP encoder, of Bütepage, Maystre and Lalmas (2021).

    Parameters
    ----------
    n_inducing : inducing points.
    kernel : "rbf", "matern12", "matern32", "matern52" or "additive".
    ard : a lengthscale for each column. The additive kernel always has that.
    leash : how far the inducing points and log lengthscales may move from their start, since free
        training erodes the anomaly score. None leaves them free.
    latent_dim, hidden, likelihood, batch_size, n_steps, learning_rate, dtype, checkpoint,
    checkpoint_interval, ignore, categorical, random_state, n_jobs, verbose : see `Autoencoder`.
    """

    _engine = _core.GPVAE

    def __init__(
        self,
        *,
        n_inducing: int = 128,
        kernel: Kernel = "rbf",
        ard: bool = False,
        leash: float | None = 0.02,
        latent_dim: int = 4,
        hidden: Sequence[int] = (64, 64),
        likelihood: Literal["gaussian", "bernoulli"] = "gaussian",
        batch_size: int = 128,
        n_steps: int | None = None,
        learning_rate: float = 1e-3,
        dtype: Literal["float32", "float64"] = "float32",
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_interval: int = 1000,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        super().__init__(
            latent_dim=latent_dim,
            hidden=hidden,
            likelihood=likelihood,
            batch_size=batch_size,
            n_steps=n_steps,
            learning_rate=learning_rate,
            dtype=dtype,
            checkpoint=checkpoint,
            checkpoint_interval=checkpoint_interval,
            ignore=ignore,
            categorical=categorical,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.n_inducing = n_inducing
        self.kernel = kernel
        self.ard = ard
        self.leash = leash

    def similarity(self, X: TableLike) -> Array:
        """(rows, columns): each column's kernel, summed over the inducing points.

        Needs `kernel="additive"`.
        """
        values: Array = self._ask("similarity", X)
        return values
