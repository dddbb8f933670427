"""The two kinds of baseline: a machine for each class, or a projection and then an SVM."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from wsdg.baselines.svm import SVM, check_kernel
from wsdg.models.base import Classifier
from wsdg.solvers.box_qp import Sparse
from wsdg.support.arrays import Array, Seed, groups
from wsdg.support.progress import report
from wsdg.support.validation import check_memory, check_number

USE_LESS = "Train on fewer samples, or choose the SVM."


@dataclass(eq=False, repr=False)
class KernelClassifier(Classifier):
    """A classifier that sees the samples only through inner products, and so can take a kernel."""

    C: float = 1.0
    _: KW_ONLY
    kernel: str = "linear"
    normalize: bool = True
    random_state: Seed = 0

    def _training_data(self, X: Any, y: Any) -> tuple[Array, Array]:
        check_number("C", self.C)
        X, codes = super()._training_data(X, y)
        check_kernel(self.kernel, X)
        return X, codes

    def _gram(self, X: Array, copies: int) -> Array:
        """Return a new kernel matrix, if ``copies`` matrices of its size fit in memory."""
        check_memory(8 * copies * len(X) ** 2, f"{type(self).__name__} on {len(X):,} samples", USE_LESS)
        X = np.array(X, dtype=np.float64, order="C")
        return X if self.kernel == "precomputed" else X @ X.T


class OneVsRest(KernelClassifier):
    """Scores a class by the best of its linear machines, trained against all other classes.

    Attributes
    ----------
    coef_, intercept_ : arrays of shape (n_machines, n_features) and (n_machines,)
    first_machine_ : array of shape (n_classes,)
        Where each class's machines start. Most methods have one a class.
    """

    def _fit_classes(self, X: Array, codes: Array, train: Callable[[Array], tuple[Array, Any]]) -> Self:
        """``train`` takes a class's mask; it returns its machines' weights on the samples, and intercepts."""
        duals, intercepts = [], []
        for code in range(len(self.classes_)):
            report("Classes", code, len(self.classes_))
            dual, intercept = train(codes == code)
            duals.append(np.atleast_2d(dual))
            intercepts.append(intercept)
        self.coef_ = np.vstack(duals) if self.kernel == "precomputed" else np.vstack(duals) @ X
        self.intercept_ = np.hstack(intercepts)
        self.first_machine_ = np.cumsum([0, *map(len, duals[:-1])])
        return self

    def _scores(self, X: Array) -> Array:
        return np.maximum.reduceat(X @ self.coef_.T + self.intercept_, self.first_machine_, axis=1)


@dataclass(eq=False, repr=False)
class Projecting(Classifier):
    """Trains an SVM on projected samples.

    Attributes
    ----------
    mean_, projection_ : arrays of shape (n_features,) and (n_features, n_components)
        A new sample reaches the SVM as ``(x - mean_) @ projection_``.
    svm_ : SVM
    """

    C: float = 1.0
    _: KW_ONLY
    normalize: bool = True
    random_state: Seed = 0

    def _fit_svm(self, features: Array, codes: Array, mean: Array, projection: Array) -> Self:
        """Scale the training features to a mean squared length of one, so that C means the same always."""
        if not features.size:  # No direction is left, as when all samples are alike.
            features, projection = np.zeros((len(codes), 1)), np.zeros((len(mean), 1))
        scale = root_mean_square(features)
        self.mean_, self.projection_ = mean, projection / scale
        self.svm_ = SVM(C=self.C, normalize=False).fit(features / scale, codes)
        return self

    def _scores(self, X: Array) -> Array:
        return self.svm_.class_scores((X - self.mean_) @ self.projection_)


def root_mean_square(X: Array) -> float:
    """The typical length of a row; 1 where all are zero."""
    return float(np.linalg.norm(X) / np.sqrt(len(X))) or 1.0


def signs_of(positive: Array) -> Array:
    """Turn a mask into labels of +1 and -1."""
    return np.where(positive, 1.0, -1.0)


def balanced_costs(positive: Array, C: float) -> Array:
    """Costs that add up to the same on both sides, C on average. Else the negatives outweigh a class."""
    return C / (2 * np.where(positive, positive.mean(), 1 - positive.mean()))


def with_bias(dual: Array) -> tuple[Array, Array]:
    """Pair weights that were learned on the kernel plus one with the intercept which that one stands for."""
    return dual, dual.sum(axis=-1)


def bags_within(bags: Array, mask: Array) -> list[Array]:
    """Return the rows of each bag that the mask holds."""
    return [rows for rows in groups(bags) if mask[rows[0]]]


def mean_columns(parts: list[Array], n_samples: int) -> Sparse:
    """A sparse (n_samples, n_parts) matrix whose columns average the rows of each part."""
    sizes = np.array([len(rows) for rows in parts])
    starts = np.concatenate([[0], sizes.cumsum()])
    entries = np.repeat(1 / sizes, sizes), np.concatenate(parts), starts
    return sparse.csc_array(entries, shape=(n_samples, len(parts)))


def single_row_columns(mask: Array) -> Sparse:
    """A sparse matrix with a column for each masked row, which picks that row."""
    return sparse.eye_array(len(mask), format="csc")[:, np.flatnonzero(mask)]
