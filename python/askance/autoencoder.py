"""The variational autoencoder with a Gaussian-process encoder, with every setting open."""

import os
from collections.abc import Sequence
from typing import Literal

from . import _core
from ._autoencoder import Autoencoder as Autoencoder
from ._estimator import Names
from ._running import Seed
from ._tables import Array, TableLike
from ._training import Callback, read_only

Kernel = Literal["rbf", "matern12", "matern32", "matern52", "additive"]


class GPVAE(Autoencoder):
    """The VAE with a sparse GP encoder, of Bütepage, Maystre and Lalmas (2021).

    Parameters
    ----------
    n_inducing : inducing points.
    kernel : "rbf", "matern12", "matern32", "matern52" or "additive".
    ard : a lengthscale for each column. The additive kernel always has that.
    leash : how far the inducing points and log lengthscales may move from their start, since free
        training erodes the anomaly score. None leaves them free.
    The others are those of `Autoencoder`.

    Attributes
    ----------
    inducing_points_, inducing_targets_, inducing_variances_ : the paper's U, Y and V.
    inputs_, lengthscales_, amplitude_ : of the kernel. All of these are read-only.

    Examples
    --------
    >>> model = GPVAE(latent_dim=2).fit(table)
    >>> model.transform(table), model.anomaly_score(new_rows)
    >>> model.sample(100, as_frame=True)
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
        early_stopping: bool = False,
        n_iter_no_change: int = 10,
        validation_fraction: float = 0.1,
        callback: Callback | None = None,
        warm_start: bool = False,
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
            early_stopping=early_stopping,
            n_iter_no_change=n_iter_no_change,
            validation_fraction=validation_fraction,
            callback=callback,
            warm_start=warm_start,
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

    @property
    def inputs_(self) -> tuple[str, ...]:
        """The kernel's inputs: the name of a number or a time, or "city=Oslo" for a level."""
        return tuple(self._fitted.encoder()["inputs"])

    @property
    def inducing_points_(self) -> Array:
        """U, (points, inputs), in the columns' own units."""
        return self._parameter("inducing_points")

    @property
    def inducing_targets_(self) -> Array:
        """Y, (points, latent_dim): the latent vector that is observed at each inducing point."""
        return self._parameter("targets")

    @property
    def inducing_variances_(self) -> Array:
        """V, (points, latent_dim): the noise variance of each entry of Y."""
        return self._parameter("variances")

    @property
    def lengthscales_(self) -> Array:
        """(inputs,), in the columns' own units, even where they are one number once scaled."""
        return self._parameter("lengthscales")

    @property
    def amplitude_(self) -> float:
        """The square root of k(x, x): the latent deviation far from all inducing points."""
        return float(self._fitted.encoder()["amplitude"])

    def similarity(self, X: TableLike) -> Array:
        """Each column's kernel, summed over the inducing points. It needs `kernel="additive"`.

        Parameters
        ----------
        X : rows with the training columns.

        Returns
        -------
        (rows, columns). Low means that the cell is unfamiliar.

        Examples
        --------
        >>> least_familiar_column = model.similarity(X).argmin(axis=1)
        """
        values: Array = self._ask("similarity", X)
        return values

    def _parameter(self, name: str) -> Array:
        values: Array = self._fitted.encoder()[name]
        return read_only(values)
