"""The kernel between bags, under each cutting plane h.

Under a plane, bag l has one *part* a domain: ``sum_i h_i betahat[i, m] phi(x_i) / |B_l|``. The dual
problem needs only inner products of parts, never the paper's matrix Q.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from wsdg.solvers.gram import FeatureGram, Gram, MatrixGram
from wsdg.solvers.planes.bag_sweep import FeatureState, MatrixState
from wsdg.support.arrays import Array, groups


@dataclass(frozen=True)
class Bags:
    """The training set's structure.

    Attributes
    ----------
    of_sample : each sample's bag, numbered from 0.
    codes : each sample's class, numbered from 0; the same throughout a bag.
    domain_weights : B, of shape (n_samples, n_domains).
    eta : the share of each bag to keep: one for all, or one a bag.
    """

    of_sample: Array
    codes: Array
    domain_weights: Array
    eta: float | Array

    @cached_property
    def rows(self) -> list[Array]:
        """The samples of each bag."""
        return groups(self.of_sample)

    @cached_property
    def members(self) -> Array:
        """All samples, bag after bag."""
        return np.concatenate(self.rows)

    @cached_property
    def sizes(self) -> Array:
        """The number of samples in each bag."""
        return np.bincount(self.of_sample)

    @cached_property
    def starts(self) -> Array:
        """Where each bag starts in ``members``, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def labels(self) -> Array:
        """The class of each bag."""
        return self.codes[self.members[self.starts[:-1]]]

    @cached_property
    def quota(self) -> Array:
        """How many samples each bag keeps."""
        return np.maximum(1, np.round(self.eta * self.sizes)).astype(np.intp)

    @cached_property
    def shares(self) -> Array:
        """Each sample's betahat, divided by the size of its bag."""
        totals = self.domain_weights.sum(axis=1) * self.sizes[self.of_sample]
        return np.ascontiguousarray(self.domain_weights / totals[:, None])

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of the duals: bags, classes, domains."""
        return len(self.sizes), int(self.codes.max()) + 1, self.domain_weights.shape[1]

    def top(self, scores: Array) -> Array:
        """The plane that keeps the best-scoring samples of each bag."""
        order = np.lexsort((-scores, self.of_sample))
        rank = np.argsort(order) - self.starts[self.of_sample]
        return rank < self.quota[self.of_sample]

    def parts(self, plane: Array) -> sparse.csr_array:
        """The matrix that maps samples to parts, of shape (n_bags * n_domains, n_samples)."""
        n_bags, _, n_domains = self.shape
        samples, domains = np.nonzero(self.shares * plane[:, None])
        where = (self.of_sample[samples] * n_domains + domains, samples)
        return sparse.csr_array((self.shares[samples, domains], where), (n_bags * n_domains, len(plane)))

    def part_coefficients(self, duals: Array) -> Array:
        """What each part adds to each classifier: shape (n_bags * n_domains, n_classes * n_domains)."""
        n_bags, n_classes, n_domains = self.shape
        A = np.repeat(-duals[:, None], n_domains, axis=1)
        A[np.arange(n_bags), :, self.labels] = duals.sum(axis=(1, 2))[:, None, None] * np.eye(n_domains)
        return A.reshape(n_bags * n_domains, n_classes * n_domains)

    def sample_coefficients(self, duals: Array) -> Array:
        """U, of shape (n_samples, n_classes * n_domains), with ``alpha' Q^h alpha = h' (K o UU') h``."""
        U = (-duals / self.sizes[:, None, None])[self.of_sample]
        U[np.arange(len(U)), self.codes] = duals.sum(axis=(1, 2))[self.of_sample, None] * self.shares
        return U.reshape(len(U), -1)


def _curvature(own_products: Array) -> Array:
    """p and q of each bag, from the inner products among its parts, of shape (n_bags, M, M)."""
    return np.stack([own_products.sum(axis=(1, 2)), np.trace(own_products, axis1=1, axis2=2)], axis=1)


class MatrixView:
    """Keeps the kernel between parts for each plane."""

    def __init__(self, gram: MatrixGram, bags: Bags, max_planes: int) -> None:
        self._matrix, self._bags = gram.matrix, bags
        n_bags, _, n_domains = bags.shape
        self._kernels = np.empty((max_planes, (n_bags * n_domains) ** 2))  # pages are taken only when written
        self.curvatures: list[Array] = []

    def add(self, plane: Array, duals: Array) -> None:
        n_bags, _, n_domains = self._bags.shape
        parts = self._bags.parts(plane)
        kernel = parts @ (parts @ self._matrix).T
        self._kernels[len(self.curvatures)] = kernel.ravel()
        blocks = kernel.reshape(n_bags, n_domains, n_bags, n_domains)
        self.curvatures.append(_curvature(np.einsum("lmln->lmn", blocks)))

    def state(self, plane_weights: Array, duals: Array) -> MatrixState:
        """What a sweep works on, for these plane weights d."""
        n_bags, _, n_domains = self._bags.shape
        kernel = (plane_weights @ self._kernels[: len(plane_weights)]).reshape(n_bags * n_domains, -1)
        scores = self._bags.part_coefficients(duals).T @ kernel
        return MatrixState(kernel, kernel.reshape(n_bags, n_domains, -1).sum(axis=1), scores)

    def energies(self, duals: Array) -> Array:
        """``alpha' Q^h alpha / 2`` for each plane."""
        A = self._bags.part_coefficients(duals)
        return self._kernels[: len(self.curvatures)] @ (A @ A.T).ravel() / 2


class FeatureView:
    """Keeps weight vectors for each plane, which the sweeps update in place."""

    def __init__(self, gram: FeatureGram, bags: Bags, max_planes: int) -> None:
        self._X, self._bags = gram.features, bags
        _, n_classes, n_domains = bags.shape
        self._planes = np.empty((max_planes, len(self._X)), dtype=bool)
        self._weights = np.empty((max_planes, n_classes * n_domains, self._X.shape[1]), dtype=self._X.dtype)
        self.curvatures: list[Array] = []

    def add(self, plane: Array, duals: Array) -> None:
        n_bags, _, n_domains = self._bags.shape
        parts = self._bags.parts(plane).astype(self._X.dtype) @ self._X
        self._planes[len(self.curvatures)] = plane
        self._weights[len(self.curvatures)] = (
            self._bags.part_coefficients(duals).astype(parts.dtype).T @ parts
        )
        parts = parts.reshape(n_bags, n_domains, -1)
        self.curvatures.append(_curvature(np.einsum("lmk,lnk->lmn", parts, parts).astype(np.float64)))

    def state(self, plane_weights: Array, duals: Array) -> FeatureState:
        """What a sweep works on, for these plane weights d."""
        bags, count = self._bags, len(plane_weights)
        scratch = np.empty((count, bags.shape[2] + 1, self._X.shape[1]), dtype=self._X.dtype)
        planes, weights = self._planes[:count], self._weights[:count]
        return FeatureState(
            self._X, bags.members, bags.starts, bags.shares, planes, plane_weights, weights, scratch
        )

    def energies(self, duals: Array) -> Array:
        """``alpha' Q^h alpha / 2`` for each plane."""
        weights = self._weights[: len(self.curvatures)]
        return np.einsum("tjk,tjk->t", weights, weights, dtype=np.float64) / 2


def view_of(gram: Gram, bags: Bags, max_planes: int) -> MatrixView | FeatureView:
    """The view that suits how the kernel is held."""
    if isinstance(gram, MatrixGram):
        return MatrixView(gram, bags, max_planes)
    return FeatureView(gram, bags, max_planes)
