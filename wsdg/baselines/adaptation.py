"""Adapting to a target domain from its unlabelled samples, which ``fit`` takes as ``X_target``.

Each method reweighs or projects the source samples and ends in an SVM of cost ``C``. The result is meant for
samples of that target. Where ``n_components`` is more than the data has, it is lowered to fit.
"""

import warnings
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import Tags, check_random_state

from wsdg.baselines.base import USE_LESS, Projecting
from wsdg.baselines.svm import SVM
from wsdg.models.base import Classifier
from wsdg.solvers.kernels import mean_gamma, rbf
from wsdg.solvers.mean_matching import invariant_axes, matching_weights
from wsdg.solvers.subspaces import Geodesic, principal_axes
from wsdg.support.arrays import Array, Seed
from wsdg.support.errors import DataError, SettingsError
from wsdg.support.progress import report
from wsdg.support.validation import check_count, check_memory, check_number

SMALLEST_WEIGHT = 1e-6
SGF_POINTS = 10
SGF_COMPONENTS = 30
DIP_SAMPLES = 1000


@dataclass(eq=False, repr=False)
class KMM(Classifier):
    """Kernel mean matching (Huang et al., 2007): weigh the source samples to resemble the target.

    Parameters
    ----------
    max_weight : float
        The paper's B, at least 1: the most that one sample may count for.

    Attributes
    ----------
    weights_ : array of shape (n_samples,)
    """

    C: float = 1.0
    max_weight: float = 2.0
    normalize: bool = True
    random_state: Seed = 0

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        check_number("max_weight", self.max_weight)
        if self.max_weight < 1:
            raise SettingsError(f"max_weight must be at least 1, an even weight, not {self.max_weight!r}.")
        X, codes = self._training_data(X, y)
        X, target = X.astype(np.float64), self._target_rows(X_target)
        check_memory(8 * len(X) * max(len(X), len(target)) * 2, f"KMM on {len(X):,} samples", USE_LESS)
        report("Matching the domains", 0, 1)
        gamma = mean_gamma(X)
        closeness = rbf(X, target, gamma).mean(axis=1)
        self.weights_ = matching_weights(rbf(X, X, gamma), closeness, self.max_weight)
        self.svm_ = SVM(C=self.C, normalize=False, random_state=self.random_state)
        self.svm_.fit(X, codes, costs=self.weights_.clip(SMALLEST_WEIGHT))
        return self

    def _scores(self, X: Array) -> Array:
        return self.svm_.class_scores(X)


@dataclass(eq=False, repr=False)
class _BetweenSubspaces(Projecting):
    """Centres each domain on its own mean and relates their leading ``n_components`` principal axes."""

    n_components: int = 50

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        check_count("n_components", self.n_components)
        X, codes = self._training_data(X, y)
        target = self._target_rows(X_target)
        report("Principal axes", 0, 1)
        source_axes, target_axes = principal_axes(X)[1], principal_axes(target)[1]
        if source_axes.size and not target_axes.size:
            raise DataError(f"{type(self).__name__} needs at least two different samples in X_target.")
        size = min(self.n_components, source_axes.shape[1], target_axes.shape[1])
        centred = X - X.mean(axis=0)
        for_source, for_target = self._projections(
            source_axes[:, :size], target_axes[:, :size], centred, codes
        )
        return self._fit_svm(centred @ for_source, codes, target.mean(axis=0), for_target)

    @abstractmethod
    def _projections(self, source: Array, target: Array, X: Array, codes: Array) -> tuple[Array, Array]:
        """From the two bases and the centred source samples, make each domain's projection."""


class SA(_BetweenSubspaces):
    """Subspace alignment (Fernando et al., 2013): turn the source's axes as near the target's as they go."""

    def _projections(self, source: Array, target: Array, X: Array, codes: Array) -> tuple[Array, Array]:
        return source @ (source.T @ target), target


class GFK(_BetweenSubspaces):
    """Geodesic flow kernel (Gong et al., 2012): use every subspace on the path from source to target."""

    def _projections(self, source: Array, target: Array, X: Array, codes: Array) -> tuple[Array, Array]:
        flow = Geodesic.between(source, target).kernel_factor()
        return flow, flow


@dataclass(eq=False, repr=False)
class SGF(_BetweenSubspaces):
    """Sampling the geodesic flow (Gopalan et al., 2011): use ten subspaces on that path, reduced by PLS."""

    n_components: int = 20

    def _projections(self, source: Array, target: Array, X: Array, codes: Array) -> tuple[Array, Array]:
        if not source.size:
            return source, target
        path = Geodesic.between(source, target)
        stacked = np.hstack([path.at(t) for t in np.linspace(0, 1, SGF_POINTS)])
        # The stack has at most twice the rank of one subspace, and PLS ignores a change of axes.
        Z, axes = principal_axes(X @ stacked)
        pls = PLSRegression(min(SGF_COMPONENTS, Z.shape[1]), scale=False)
        with warnings.catch_warnings():
            # It warns when fewer components explain the labels, or two are equally good.
            warnings.simplefilter("ignore", UserWarning)
            pls.fit(Z, np.eye(len(self.classes_))[codes])
        projection = stacked @ (axes @ pls.x_rotations_)
        return projection, projection


@dataclass(eq=False, repr=False)
class DIP(Projecting):
    """Domain-invariant projection (Baktashmotlagh et al., 2013): the subspace where the domains look alike.

    Parameters
    ----------
    n_components : int
        The size of that subspace.
    n_removed : int
        It is sought among this many more principal axes of both domains together. With all axes to choose
        from, the best match would be those in which nothing varies.
    max_steps : int
        Steps of descent on the discrepancy, which is measured on at most 1,000 samples of each domain.
    """

    n_components: int = 50
    n_removed: int = 2
    max_steps: int = 30

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # Of two features it must drop one.
        return tags

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        for name in ("n_components", "n_removed", "max_steps"):
            check_count(name, getattr(self, name))
        X, codes = self._training_data(X, y)
        pooled = np.vstack([X, self._target_rows(X_target)])
        Z, axes = (part[:, : self.n_components + self.n_removed] for part in principal_axes(pooled))
        random = check_random_state(self.random_state)
        source, target = (random.permutation(part)[:DIP_SAMPLES] for part in np.split(Z, [len(X)]))
        kept = np.eye(Z.shape[1])
        if len(kept) > 1:
            # With few axes, keep the same share of them as the settings do.
            n_kept = max(1, len(kept) * self.n_components // (self.n_components + self.n_removed))
            spread = np.median(euclidean_distances(np.vstack([source, target]), squared=True))
            kept = invariant_axes(source, target, n_kept, 1 / spread if spread > 0 else 1.0, self.max_steps)
        return self._fit_svm(Z[: len(X)] @ kept, codes, pooled.mean(axis=0), axes @ kept)
