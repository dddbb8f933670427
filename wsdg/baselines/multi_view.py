"""Texts as a second view of the training samples. Prediction uses the pictures alone.

``fit`` takes ``privileged``: a list of texts, or a matrix with a row for each sample.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from wsdg.baselines.base import (
    KernelClassifier,
    OneVsRest,
    Projecting,
    balanced_costs,
    root_mean_square,
    signs_of,
    with_bias,
)
from wsdg.baselines.privileged import text_kernel
from wsdg.baselines.svm import SVM, binary_svm
from wsdg.features.text import privileged_matrix
from wsdg.solvers.box_qp import solve_box_qp
from wsdg.solvers.subspaces import principal_axes
from wsdg.support.arrays import Array
from wsdg.support.errors import DataError
from wsdg.support.progress import report
from wsdg.support.validation import check_count, check_number

ALLOWED_GAP = 0.01


@dataclass(eq=False, repr=False)
class SVM2K(OneVsRest):
    """SVM-2K (Farquhar et al., 2005): an SVM on pictures and one on texts, which pay for disagreeing.

    Parameters
    ----------
    C, text_cost : float
        Mean cost of a margin violation in each view.
    agreement : float
        The paper's D: the cost of a gap between the two scores of a sample.
    """

    C: float = 0.1
    text_cost: float = 1.0
    agreement: float = 0.1

    def fit(self, X: Any, y: Any, *, privileged: Any = None) -> Self:
        check_number("text_cost", self.text_cost)
        check_number("agreement", self.agreement, allow_zero=True)
        X, codes = self._training_data(X, y)
        K, K_text = self._gram(X, copies=3) + 1, text_kernel(privileged, len(X)) + 1
        one, none = sparse.eye_array(len(X)), sparse.csc_array(K.shape)
        linear = np.repeat([-1, -1, ALLOWED_GAP, ALLOWED_GAP], len(X))

        def train(positive: Array) -> tuple[Array, Array]:
            # Four variables a sample: its margin in each view, and the gap in each direction.
            signs = sparse.diags_array(signs_of(positive))
            visual, text = sparse.hstack([signs, none, -one, one]), sparse.hstack([none, signs, one, -one])
            margin_costs = [balanced_costs(positive, C) for C in (self.C, self.text_cost)]
            upper = np.concatenate([*margin_costs, np.full(2 * len(X), self.agreement)])
            return with_bias(visual @ solve_box_qp([(K, visual), (K_text, text)], linear, upper))

        return self._fit_classes(X, codes, train)


@dataclass(eq=False, repr=False)
class KCCA(Projecting, KernelClassifier):
    """Kernel canonical correlation analysis (Hardoon et al., 2004) with the texts, then an SVM.

    Parameters
    ----------
    C : float
        The SVM's cost of a margin violation.
    n_components : int
        At most this many directions are kept, those that correlate best with the texts.
    shrinkage : float
        The regulariser κ, from near 0 (pure correlation) to 1 (covariance).
    """

    C: float = 1.0
    n_components: int = 50
    shrinkage: float = 0.9

    def fit(self, X: Any, y: Any, *, privileged: Any = None) -> Self:
        check_count("n_components", self.n_components)
        check_number("shrinkage", self.shrinkage, at_most=1)
        X, codes = self._training_data(X, y)
        texts = principal_axes(privileged_matrix(privileged, len(X)))[0]
        if not texts.size:
            raise DataError("KCCA needs texts that differ between samples, and these are all alike.")
        Z, axes = principal_axes(X, precomputed=self.kernel == "precomputed")
        visual, textual = (
            1 / np.sqrt((1 - self.shrinkage) * np.sum(view**2, axis=0) + self.shrinkage)
            for view in (Z, texts)
        )
        left = np.linalg.svd((Z * visual).T @ (texts * textual), full_matrices=False)[0]
        directions = visual[:, None] * left[:, : self.n_components]
        return self._fit_svm(Z @ directions, codes, X.mean(axis=0), axes @ directions)


class Classeme(KernelClassifier):
    """Classemes (Torresani et al., 2010): an SVM on the features and the scores of a detector for each word.

    A column of a privileged matrix counts as a word, present where it is above zero; a column that has no
    zero, or has negative values, is split at its median.

    Parameters
    ----------
    C : float
        Cost of a margin violation, for the detectors and for the SVM.

    Attributes
    ----------
    rows_ : array of shape (n_samples, n_features), or None for a precomputed kernel
    detectors_ : array of shape (n_samples, n_words)
        Each detector's weights on the training samples.
    responses_ : array of shape (n_samples, n_words)
        Their centred scores on those samples, together as long as a row of features.
    """

    def fit(self, X: Any, y: Any, *, privileged: Any = None) -> Self:
        X, codes = self._training_data(X, y)
        K = self._gram(X, copies=3)
        words = _word_masks(privileged_matrix(privileged, len(X)))
        detectors = np.empty((len(K), len(words)))
        for column, present in enumerate(words):
            report("Word detectors", column, len(words))
            detectors[:, column] = binary_svm(K, signs_of(present), balanced_costs(present, self.C))[0]
        responses = (K - K.mean(axis=0)) @ detectors
        scale = np.sqrt(np.trace(K) / len(K)) / root_mean_square(responses)
        self.rows_ = None if self.kernel == "precomputed" else X.copy()
        self.detectors_, self.responses_ = scale * detectors, scale * responses
        self.mean_ = K.mean(axis=0)
        self.svm_ = SVM(C=self.C, kernel="precomputed").fit(self._extended(K), codes)
        return self

    def _extended(self, K: Array) -> Array:
        """The kernel of the features with the detectors' scores appended."""
        return K + (K - self.mean_) @ self.detectors_ @ self.responses_.T

    def _scores(self, X: Array) -> Array:
        K = X if self.rows_ is None else np.asarray(X, dtype=np.float64) @ self.rows_.T
        return self.svm_.class_scores(self._extended(K))


def _word_masks(Z: Array) -> Array:
    """For each word that at least two samples have and two lack, who has it."""
    thresholds = np.where(Z.min(axis=0) == 0, 0, np.median(Z, axis=0))
    present = thresholds[:, None] < Z.T
    counts = present.sum(axis=1)
    usable = (counts >= 2) & (counts <= len(Z) - 2)
    if not usable.any():
        raise DataError("Classeme needs a word that at least two texts have and two lack. Give longer texts.")
    return present[usable]
