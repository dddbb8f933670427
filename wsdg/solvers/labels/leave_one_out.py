"""Class scores for each sample from models that did not see it, in closed form and a block of rows at a time.

``targets`` is sparse, with a row a sample and a column a class: how much the sample counts for the class.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.linalg import cholesky, eigh
from scipy.linalg.lapack import dtrtri
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.utils import gen_batches

from wsdg.solvers.kernels import factor, rbf
from wsdg.solvers.lbfgs import LBFGS
from wsdg.support.arrays import Array
from wsdg.support.progress import check_cancelled

# From a block of rows to their held-out scores, of shape (n_rows, n_classes).
Scores: TypeAlias = Callable[[slice], Array]

_BLOCK = 1024
# The softmax regression's steps, its scores as a multiple of a ridge regression's, and its usual curvature
_STEPS, _SCALE, _CURVATURE = 5, 8.0, 0.04
_FLOOR = 1e-7  # as a share of the largest eigenvalue; less than this is lost in float32
_KEPT_VALUES = 100_000_000  # a larger kernel is computed again on each pass


def blocks(n_samples: int) -> Iterator[slice]:
    """Cut the rows into blocks, and stop between two if the work is cancelled."""
    for rows in gen_batches(n_samples, _BLOCK):
        check_cancelled()
        yield rows


class Ridge:
    """Ridge regression on the vectors ``inputs(rows) @ back``, prepared once for any targets and penalty."""

    def __init__(self, inputs: Callable[[slice], Array], n_samples: int, back: Array) -> None:
        self._inputs, self._n_samples, self._back = inputs, n_samples, back
        self._leverages: dict[tuple[int, float], Array] = {}

    @classmethod
    def linear(cls, X: Array) -> "Ridge":
        """On the rows as they are."""
        return cls(lambda rows: X[rows], len(X), np.eye(X.shape[1]))

    @classmethod
    def gaussian(cls, X: Array, basis: Array, gamma: float) -> "Ridge":
        """With the Gaussian kernel, as seen through the rows ``basis`` (Nyström's method)."""
        precise = basis.astype(np.float64)
        among = rbf(precise, precise, gamma)
        back = factor(among, floor=_FLOOR)[1] if len(basis) == len(X) else _whitening(among)
        middle = basis.mean(axis=0)
        landmarks = (np.sqrt(2 * gamma) * (basis - middle)).astype(np.float32)
        offsets = np.square(landmarks).sum(axis=1) / 2

        def kernel(rows: slice) -> Array:
            """As ``rbf``, but faster in float32, which is precise enough once rows are centred."""
            block = (np.sqrt(2 * gamma) * (X[rows] - middle)).astype(np.float32)
            exponents = block @ landmarks.T
            exponents -= offsets
            exponents -= np.square(block).sum(axis=1, keepdims=True) / 2
            return np.exp(exponents, out=exponents)

        if len(X) * len(basis) > _KEPT_VALUES:
            return cls(kernel, len(X), back)
        kept = np.empty((len(X), len(basis)), dtype=np.float32)
        for rows in blocks(len(X)):
            kept[rows] = kernel(rows)
        ridge = cls(lambda rows: kept[rows], len(X), back)
        if len(basis) == len(X):  # the vectors already lie along their principal axes
            ridge._axes = 1 / (back**2).sum(axis=0), back.astype(np.float32)
        return ridge

    @cached_property
    def _axes(self) -> tuple[Array, Array]:
        """The vectors' variance along each principal axis, and the map from the inputs to those axes."""
        back, scatter = self._back.astype(np.float32), np.zeros((self._back.shape[1],) * 2)
        for rows in blocks(self._n_samples):
            vectors = self._inputs(rows) @ back
            scatter += vectors.T @ vectors
        variances, axes = eigh(scatter.astype(np.float32), driver="evd")
        return np.maximum(variances, 0), back @ axes

    def coefficients(self, targets: csr_array, penalty: float) -> Array:
        """The weights on the inputs, a column a class. A sample's scores sum to zero."""
        return self._axes[1] @ self._along_axes(targets, penalty)

    def _along_axes(self, targets: csr_array, penalty: float) -> Array:
        variances, to_axes = self._axes
        sums = np.zeros((targets.shape[1], len(to_axes)))
        for rows in blocks(self._n_samples):
            present = np.unique(targets[rows].indices)
            sums[present] += targets[rows][:, present].T @ self._inputs(rows)
        along_axes = (sums - sums.mean(axis=0)).astype(np.float32) @ to_axes
        return (along_axes / (variances + penalty).astype(np.float32)).T

    def softmax_coefficients(self, targets: csr_array, penalty: float) -> Array:
        """The weights of a softmax regression, from a few L-BFGS steps that start at the ridge regression.

        With many samples it classifies better than the squared loss does. The steps are taken along the
        principal axes, scaled to about equal curvature.
        """
        variances, to_axes = self._axes
        units = (_CURVATURE * variances + penalty).astype(np.float32)[:, None] ** -0.5

        def objective(point: Array) -> tuple[float, Array]:
            along_axes = units * point
            coefficients = to_axes @ along_axes
            loss, sums = penalty / 2 * float(np.square(along_axes).sum()), np.zeros_like(coefficients.T)
            for rows in blocks(self._n_samples):
                inputs, own = self._inputs(rows), targets[rows].toarray()
                logs = log_softmax(inputs @ coefficients, axis=1)
                loss -= float(np.vdot(own, logs))
                sums += (own.sum(axis=1, keepdims=True) * np.exp(logs) - own).T @ inputs
            return loss, units * ((sums @ to_axes).T + penalty * along_axes)

        start = _SCALE * self._along_axes(targets, _SCALE * penalty) / units
        return to_axes @ (units * LBFGS().minimise(objective, start, tol=0, max_iter=_STEPS).solution)

    def _leverage(self, rows: slice, inputs: Array, penalty: float) -> Array:
        """The share of each row's own target in its fitted score, remembered for each block."""
        if (rows.start, penalty) not in self._leverages:
            variances, to_axes = self._axes
            shares = np.square(inputs @ to_axes) @ (1 / (variances + penalty))
            self._leverages[rows.start, penalty] = np.minimum(shares, 0.999).astype(np.float32)
        return self._leverages[rows.start, penalty]

    def held_out(self, targets: csr_array, penalty: float) -> Scores:
        """Each sample's scores from the regression on all the others."""
        coefficients = self.coefficients(targets, penalty)

        def scores(rows: slice) -> Array:
            inputs, own = self._inputs(rows), targets[rows].toarray()
            leverage = self._leverage(rows, inputs, penalty)[:, None]
            own -= own.mean(axis=1, keepdims=True)
            return (inputs @ coefficients - leverage * own) / (1 - leverage)

        return scores


def _whitening(K: Array) -> Array:
    """Like the ``back`` of ``factor`` in a tenth of the time, but not along the principal axes."""
    return dtrtri(cholesky(K + _FLOOR * K.sum(axis=1).max() * np.eye(len(K))))[0]


def held_out_centres(X: Array, targets: csr_array) -> Scores:
    """The inner product of each row with the direction of each class's centre, taken without that row."""
    sums = targets.astype(X.dtype).T @ X
    squares = np.square(sums, dtype=np.float64).sum(axis=1)

    def scores(rows: slice) -> Array:
        block, entries = X[rows], targets[rows].tocoo()
        at, weights = (entries.row, entries.col), entries.data
        products = block @ sums.T
        own = np.einsum("ij,ij->i", block, block, dtype=np.float64)[entries.row] * weights
        left = _along(products[at] - own, squares[entries.col] - weights * (2 * products[at] - own))
        products *= _along(np.ones(len(squares)), squares).astype(X.dtype)
        products[at] = left
        return products

    return scores


def _along(products: Array, squared_lengths: Array) -> Array:
    """Products with vectors, as products with their directions; zero for a vector of no length."""
    return np.where(squared_lengths > 1e-4, products / np.sqrt(np.maximum(squared_lengths, 1e-4)), 0.0)
