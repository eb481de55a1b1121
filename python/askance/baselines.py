"""The models that the two publications compare themselves with, built from the same engine."""

from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike

from . import _core
from ._autoencoder import Autoencoder
from ._estimator import Names
from ._running import Seed
from ._scikit import ScikitEstimator, ScikitPredictor
from ._tables import Array, TableLike, to_table, to_target


class VAE(Autoencoder):
    """The standard VAE, whose encoder is a network. See `Autoencoder` for the parameters."""

    _engine = _core.VAE


class InfoVAE(Autoencoder):
    """A VAE with the maximum mean discrepancy from the prior in place of the KL term."""

    _engine = _core.InfoVAE


class DevNet(ScikitEstimator):
    """The deviation network of Pang, Shen and van den Hengel (2019), which needs a few labels.

    Parameters
    ----------
    hidden : the widths of the hidden layers.
    batch_size, n_steps, learning_rate : of Adam. Half of each batch is known anomalies.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.
    """

    _engine = _core.DevNet

    def __init__(
        self,
        *,
        hidden: Sequence[int] = (20,),
        batch_size: int = 512,
        n_steps: int = 1000,
        learning_rate: float = 1e-3,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.hidden = hidden
        self.batch_size = batch_size
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Trains the network on the deviation loss.

        Parameters
        ----------
        X : the training rows.
        y : 1 for a known anomaly, and 0 for any other row.

        Returns
        -------
        The fitted estimator.

        Examples
        --------
        >>> DevNet().fit(X, is_known_anomaly)
        """
        return self._finish_fit(self._call_fit(to_table(X), to_target(y)))

    def anomaly_score(self, X: TableLike) -> Array:
        """A z-score for each row, which training moves to 0, or to 5 for a known anomaly.

        Parameters
        ----------
        X : rows with the training columns.

        Returns
        -------
        (rows,). Higher is stranger.

        Examples
        --------
        >>> flagged = model.anomaly_score(X) > 2.5
        """
        scores: Array = self._ask("anomaly_score", X)
        return scores


class ConditionalVAE(ScikitPredictor):
    """y = network(x, w) + noise, with one latent variable w, trained on the variational bound.

    Parameters
    ----------
    hidden : the widths of the decoder's hidden layers.
    batch_size, n_steps, learning_rate : of Adam.
    n_paths : values of w, which are the components of a prediction.
    ignore, categorical, random_state, n_jobs, verbose : as for `Detector`.
    """

    _engine = _core.ConditionalVAE

    def __init__(
        self,
        *,
        hidden: Sequence[int] = (100, 100),
        batch_size: int = 128,
        n_steps: int = 20_000,
        learning_rate: float = 3e-3,
        n_paths: int = 256,
        ignore: Names = None,
        categorical: Names = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.hidden = hidden
        self.batch_size = batch_size
        self.n_steps = n_steps
        self.learning_rate = learning_rate
        self.n_paths = n_paths
        self.ignore = ignore
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
