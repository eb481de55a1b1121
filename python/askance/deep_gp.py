"""The latent-variable deep Gaussian process, with every setting open."""

import os
from collections.abc import Collection
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._estimator import Names
from ._partitions import in_memory
from ._running import Seed, count_of, options_json, seed_of
from ._scikit import ScikitPredictor
from ._tables import Array, TableLike, to_table, to_target, to_weights
from ._training import Callback, Trained, read_only
from .autoencoder import Kernel

Fixable = Literal["inducing_points", "lengthscales", "noise_std"]


class Layer(NamedTuple):
    """One GP layer of a fitted `DeepGP`.

    The last has one output, in the target's units. An inner one maps its inputs h to
    h + f(h) @ mixing, so every layer's inputs have the columns' own units.
    """

    inputs: tuple[str, ...]
    """A number's or a time's name, "city=Oslo" for a level, and then "w0" and so on."""
    inducing_points: Array
    """(points, inputs)"""
    lengthscales: Array
    """(inputs,)"""
    amplitude: float
    """The prior's standard deviation. It is 1 in an inner layer, where `mixing` sets the scale."""
    prior_mean: float
    q_mean: Array
    """(outputs, points): the mean of q(u), the outputs at the inducing points. Not whitened."""
    q_covariance: Array
    """(outputs, points, points)"""
    mixing: Array | None
    """(outputs, inputs that are passed on), or None for the last layer."""


class DeepGP(Trained, ScikitPredictor):
    """The latent-variable deep GP of Salimbeni, Dutordoir, Hensman and Deisenroth (2019).

    Parameters
    ----------
    layers : latent-variable and GP layers from the input on, such as "GP" or "GP-LV-GP". On no more
        rows than `n_inducing`, "GP" is the exact GP.
    kernel : "rbf", "matern12", "matern32", "matern52" or "additive", with a lengthscale for each
        input.
    inducing_points : where they start, as rows like those of `X`. Their number replaces
        `n_inducing`. By default they are k-means centres.
    lengthscales : where they start, in the columns' units: one number, or one for each input.
    noise_std : where the noise's standard deviation starts, in the target's units.
    fixed : which of "inducing_points", "lengthscales" and "noise_std" stay where they start.
    inference : "iwvi", the importance-weighted bound, or "vi".
    n_inducing : inducing points in each layer.
    n_importance : samples of the latent variables for each row.
    width : GPs in an inner layer.
    joint : whether a row's samples pass through inner layers jointly, or each by itself.
    schedule : "fast", or the authors' own "published". It sets whatever is None below.
    inner_posterior : "full" or "diagonal" q(u) in inner layers.
    batch_size, n_steps, learning_rate, natural_rate : of training. `n_steps` counts all stages.
    dtype : "float32" or "float64", for the work on rows.
    n_paths : components of a prediction.
    early_stopping, n_iter_no_change : whether to stop when the validation curve has not risen for
        so many of its 100 points, and keep the parameters of the highest.
    validation_fraction : the share of the rows that early stopping holds out if `fit` gets no
        `X_val`.
    callback : called with a `TrainingStep` at each point of the curves. True ends the stage.
    warm_start : whether `fit` goes on from the last fit, on the same rows or others.
    checkpoint, checkpoint_interval : a file that is written every so many steps. If it exists, the
        fit resumes from it and ends as an unbroken one would.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.

    Attributes
    ----------
    layers_, noise_std_, kl_divergence_ : what was learned. They are read-only.
    objective_ : the bound for a row of the standardised target, over up to 100 stretches of the
        last stage.
    validation_ : the same for the validation rows, without the KL divergence of q(u); or empty.
    curve_steps_, best_step_ : the step that ends each stretch, and that of the kept parameters.
    n_steps_, n_rollbacks_ : steps taken, and how often a diverging one was undone.

    Examples
    --------
    >>> model = DeepGP("GP", kernel="matern52").fit(X, y)
    >>> model.layers_[-1].lengthscales, model.noise_std_
    >>> model.predict_distribution(X_new).interval(0.9)
    """

    _engine = _core.DeepGP

    def __init__(
        self,
        layers: str = "LV-GP-GP",
        *,
        kernel: Kernel = "rbf",
        inducing_points: TableLike | None = None,
        lengthscales: ArrayLike | None = None,
        noise_std: float | None = None,
        fixed: Collection[Fixable] | Fixable | None = None,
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
        dtype: Literal["float32", "float64"] | None = None,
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
        self.layers = layers
        self.kernel = kernel
        self.inducing_points = inducing_points
        self.lengthscales = lengthscales
        self.noise_std = noise_std
        self.fixed = fixed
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

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | str | None = None,
        *,
        X_val: TableLike | None = None,
        y_val: ArrayLike | None = None,
        sample_weight_val: ArrayLike | None = None,
    ) -> Self:
        """Maximises the bound on log p(y | X).

        Parameters
        ----------
        X, y : the rows and their targets. Rows whose target is missing are left out.
        sample_weight : multiplies each row's term of the bound, so a row of weight 2 counts twice.
            Text names a column of `X`, which is then no input.
        X_val, y_val, sample_weight_val : held-out rows, for `validation_` and early stopping.

        Returns
        -------
        The fitted estimator.

        Examples
        --------
        >>> DeepGP(early_stopping=True).fit(X, y, X_val=X_val, y_val=y_val).best_step_
        """
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val go together, and sample_weight_val needs both")
        # A column that holds the weights is no input.
        ignore: Any = self.ignore
        if isinstance(sample_weight, str):
            given = [ignore] if isinstance(ignore, str | int) else [] if ignore is None else ignore
            ignore = list(dict.fromkeys([*given, sample_weight]))
        X, y, weights = in_memory(self, X, y, sample_weight=sample_weight)
        X, y = self._training_rows(X, y)
        controls = self._controls()
        if X_val is not None:
            held_out = to_table(X_val), to_target(self._training_rows(X_val, y_val)[1])
            controls.validate_on(*held_out, to_weights(sample_weight_val, X_val))
        points = self._starting_points()
        return self._fit_target(X, y, to_weights(weights, X), points, controls, ignore=ignore)

    @property
    def layers_(self) -> tuple[Layer, ...]:
        """The GP layers, from the input on."""
        layers = []
        for fields in self._fitted.layers():
            fields["inputs"] = tuple(fields["inputs"])
            fields["q_covariance"] = np.stack(fields["q_covariance"])
            fields["mixing"] = fields["mixing"] if fields["mixing"].size else None
            layers.append(Layer(**{name: read_only(value) for name, value in fields.items()}))
        return tuple(layers)

    @property
    def noise_std_(self) -> float:
        """The standard deviation of the Gaussian noise, in the target's units."""
        return float(self._fitted.noise_std())

    @property
    def kl_divergence_(self) -> float:
        """The KL divergence of q(u) from its prior, over all layers."""
        return float(self._fitted.kl_divergence())

    def bound(self, X: TableLike, y: ArrayLike, n_samples: int = 16) -> Array:
        """The variational bound that training maximises, for any rows.

        Parameters
        ----------
        X, y : rows and their targets. A row without a target gives NaN.
        n_samples : how often the hidden layers are sampled.

        Returns
        -------
        (rows,): each row's term, in the target's units, less a training row's share of
        `kl_divergence_`. So the sum over the training rows is the bound on log p(y | X).

        Examples
        --------
        >>> model.bound(X, y).sum()
        """
        values: Array = self._ask("bound", X, to_target(y), count_of(n_samples))
        return values

    def latent_posterior(self, X: TableLike, y: ArrayLike) -> tuple[Array, Array]:
        """q(w): the latent variables that would explain each row's target.

        Parameters
        ----------
        X, y : rows and their targets. A row without a target has the prior, N(0, 1).

        Returns
        -------
        The mean and the variance, each (rows, LV layers).

        Examples
        --------
        >>> mean, variance = model.latent_posterior(X, y)
        """
        mean, variance = self._ask("latent_posterior", X, to_target(y))
        return mean, variance

    def sample_functions(
        self, X: TableLike, n_samples: int = 1, random_state: Seed = None
    ) -> Array:
        """Draws functions from the posterior, by Matheron's rule with random Fourier features.

        Parameters
        ----------
        X : the rows at which they are evaluated. Each row has its own latent variables.
        n_samples, random_state : how many functions, and their seed.

        Returns
        -------
        (rows, n_samples), without the output noise.

        Examples
        --------
        >>> best_candidate = model.sample_functions(candidates).argmin()  # Thompson sampling
        """
        functions: Array = self._ask(
            "sample_functions", X, count_of(n_samples), seed_of(random_state)
        )
        return functions

    def sample_prior(self, X: TableLike, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Draws functions from the prior, with the starting lengthscales. It needs no fit.

        Parameters
        ----------
        X, n_samples, random_state : as for `sample_functions`.

        Returns
        -------
        (rows, n_samples), with an amplitude of 1.

        Examples
        --------
        >>> DeepGP("GP", kernel="matern12", lengthscales=0.5).sample_prior(grid, 5)
        """
        seed = self.random_state if random_state is None else random_state
        table = to_table(X)
        options = options_json(self._parameters() | {"target": "", "random_state": seed}, table)
        points, count = self._starting_points(), count_of(n_samples)
        return _core.DeepGP.sample_prior(self._run(), table, count, points, options)

    def _starting_points(self) -> _core.Table | None:
        try:
            return None if self.inducing_points is None else to_table(self.inducing_points)
        except (TypeError, ValueError) as error:
            raise ValueError(f"inducing_points must be rows like those of X: {error}") from None

    def _parameters(self) -> dict[str, Any]:
        """As the engine reads them. The points and the callback reach it by other ways."""
        fixed: Any = [self.fixed] if isinstance(self.fixed, str) else self.fixed
        return super()._parameters() | {
            "inducing_points": None,
            "callback": None,
            "lengthscales": None if self.lengthscales is None else _lengths(self.lengthscales),
            "fixed": list(fixed) if np.iterable(fixed) else fixed,
        }


def _lengths(given: ArrayLike) -> list[float]:
    lengths = np.atleast_1d(given)
    if lengths.ndim != 1 or lengths.dtype.kind not in "fiu" or not np.isfinite(lengths).all():
        raise ValueError(f"lengthscales must be a finite number or a list of them, not {given!r}")
    return [float(length) for length in lengths]
