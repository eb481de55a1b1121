"""What `GPVAE` shares with the autoencoders that it is compared with."""

import json
import os
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ._estimator import Names
from ._running import Seed, count_of, seed_of
from ._tables import Array, TableLike, to_table
from ._training import Callback, Trained
from ._typed_rows import column_types, typed_rows

# The engine has one set of options for all autoencoders, and a baseline ignores these.
_GP_OPTIONS = {"n_inducing": 128, "kernel": "rbf", "ard": False}


class Autoencoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Trained):  # type: ignore[misc]
    """A variational autoencoder, and a scikit-learn transformer from rows to latent means.

    Rows that it returns have the training columns, in their own units. In an array, a boolean is a
    probability, a category the position of its level in `columns_`, a time seconds since 1970, and
    an unused column NaN. With `as_frame=True` they are a table with the training columns' names
    and types: a pandas or Arrow table if the fit was given one, and otherwise a Polars frame.

    Parameters
    ----------
    latent_dim : latent dimensions.
    hidden : the widths of a network's hidden layers.
    likelihood : of number columns: "gaussian", or "bernoulli" for values between 0 and 1.
    batch_size, n_steps, learning_rate : of training. By default it makes 200 passes over the rows,
        and at most 4,000 steps.
    dtype, early_stopping, n_iter_no_change, validation_fraction, callback, warm_start, checkpoint,
    checkpoint_interval : as for `DeepGP`.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.

    Attributes
    ----------
    objective_, validation_, curve_steps_, best_step_, n_steps_, n_rollbacks_ : as for `DeepGP`.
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
        self.latent_dim = latent_dim
        self.hidden = hidden
        self.likelihood = likelihood
        self.batch_size = batch_size
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.dtype = dtype
        self.early_stopping = early_stopping
        self.n_iter_no_change = n_iter_no_change
        self.validation_fraction = validation_fraction
        self.callback = callback
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.checkpoint_interval = checkpoint_interval
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: object = None, *, X_val: TableLike | None = None) -> Self:
        """Trains the encoder and the decoder on the evidence lower bound.

        Parameters
        ----------
        X : the training rows. Missing cells are integrated out.
        y : not used.
        X_val : held-out rows, for `validation_` and early stopping.

        Returns
        -------
        The fitted estimator.

        Examples
        --------
        >>> GPVAE(early_stopping=True).fit(X, X_val=X_val).best_step_
        """
        table, controls = to_table(X), self._controls()
        if X_val is not None:
            controls.validate_on(to_table(X_val), np.empty(0), np.empty(0))
        options = _GP_OPTIONS | self._parameters() | {"callback": None}
        model = self._call_fit(table, controls, column_types=column_types(X), **options)
        return self._finish_fit(model)

    def transform(self, X: TableLike) -> Array:
        """Maps rows to their latent means.

        Parameters
        ----------
        X : rows with the training columns.

        Returns
        -------
        (rows, latent_dim), or the frame that `set_output` asks for.

        Examples
        --------
        >>> make_pipeline(GPVAE(), LogisticRegression()).fit(X, labels)
        """
        return self.encode(X)[0]

    def inverse_transform(self, X: ArrayLike) -> Any:
        """`decode`, under scikit-learn's name.

        Parameters
        ----------
        X : latent vectors, (rows, latent_dim).

        Returns
        -------
        (rows, columns)

        Examples
        --------
        >>> model.inverse_transform(model.transform(X))
        """
        return self.decode(X)

    def anomaly_score(self, X: TableLike) -> Array:
        """The mean latent variance of each row.

        Parameters
        ----------
        X : rows with the training columns.

        Returns
        -------
        (rows,). Higher is stranger.

        Examples
        --------
        >>> strangest = model.anomaly_score(X).argmax()
        """
        scores: Array = self._ask("anomaly_score", X)
        return scores

    def encode(self, X: TableLike) -> tuple[Array, Array]:
        """q(z | x), the approximate posterior of each row's latent vector.

        Parameters
        ----------
        X : rows with the training columns.

        Returns
        -------
        The mean and the variance, each (rows, latent_dim).

        Examples
        --------
        >>> mean, variance = model.encode(X)
        """
        mean, variance = self._ask("encode", X)
        return mean, variance

    def decode(self, latents: ArrayLike, *, as_frame: bool = False) -> Any:
        """The expected row for each latent vector.

        Parameters
        ----------
        latents : (rows, latent_dim).
        as_frame : whether to return a table like the training one, and not an array.

        Returns
        -------
        (rows, columns)

        Examples
        --------
        >>> model.decode(np.zeros((1, model.latent_dim)), as_frame=True)
        """
        latents = np.ascontiguousarray(latents, dtype=np.float64)
        if latents.ndim != 2:
            raise ValueError(f"latents must be (rows, latent_dim), not of shape {latents.shape}")
        return self._rows(self._fitted.decode(self._run(), latents), as_frame)

    def reconstruct(self, X: TableLike, *, as_frame: bool = False) -> Any:
        """Decodes each row's latent mean, which also fills its missing cells.

        Parameters
        ----------
        X : rows with the training columns.
        as_frame : whether to return a table like the training one, and not an array.

        Returns
        -------
        (rows, columns)

        Examples
        --------
        >>> model.reconstruct(table, as_frame=True)
        """
        return self._rows(self._ask("reconstruct", X), as_frame)

    def bound(self, X: TableLike, n_samples: int = 64) -> Array:
        """The evidence lower bound of each row (the paper's Eq. 2).

        Parameters
        ----------
        X : rows with the training columns.
        n_samples : draws of z for each row.

        Returns
        -------
        (rows,), in the units of `log_likelihood`, which it bounds from below.

        Examples
        --------
        >>> (model.log_likelihood(X) - model.bound(X)).mean()  # KL(q(z | x) || p(z | x))
        """
        values: Array = self._ask("bound", X, count_of(n_samples))
        return values

    def log_likelihood(self, X: TableLike, n_samples: int = 256) -> Array:
        """log p(row), by importance sampling (the paper's Eq. 7).

        Parameters
        ----------
        X : rows with the training columns. Missing cells are integrated out.
        n_samples : draws of z for each row.

        Returns
        -------
        (rows,), a density in the columns' own units.

        Examples
        --------
        >>> model.log_likelihood(X_test).mean()
        """
        values: Array = self._ask("log_likelihood", X, count_of(n_samples))
        return values

    def sample(
        self, n_samples: int = 1, random_state: Seed = None, *, as_frame: bool = False
    ) -> Any:
        """New rows, from the inducing points' aggregate posterior (a baseline uses the prior).

        Parameters
        ----------
        n_samples, random_state : how many rows, and their seed.
        as_frame : whether to return a table like the training one, and not an array.

        Returns
        -------
        (n_samples, columns): the expected row of each latent draw.

        Examples
        --------
        >>> model.sample(100, random_state=0, as_frame=True)
        """
        rows = self._fitted.sample(self._run(), count_of(n_samples), seed_of(random_state))
        return self._rows(rows, as_frame)

    def variants(
        self, X: TableLike, n_samples: int = 1, random_state: Seed = None, *, as_frame: bool = False
    ) -> Any:
        """Decodes draws from each row's q(z | x). Strange rows vary more.

        Parameters
        ----------
        X : rows with the training columns.
        n_samples, random_state : how many draws for each row, and their seed.
        as_frame : whether to return a table like the training one, and not an array.

        Returns
        -------
        (rows, n_samples, columns), or a table in which a row's variants are consecutive.

        Examples
        --------
        >>> model.variants(X, 20).std(axis=1)
        """
        table, count = self._table(X), count_of(n_samples)
        rows = self._fitted.variants(self._run(), table, count, seed_of(random_state))
        if as_frame:
            return self._rows(rows, as_frame)
        return rows.reshape(table.rows, count, self.n_features_in_)

    @property
    def _n_features_out(self) -> int:
        return int(json.loads(self._fitted.options_json)["latent_dim"])

    def _rows(self, rows: Array, as_frame: bool) -> Any:
        if not as_frame:
            return rows
        return typed_rows(
            rows, self.columns_, json.loads(self._fitted.options_json)["column_types"]
        )
