"""The linear SVM that every accuracy is compared with, and that many baselines end in."""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import check_random_state, gen_batches

from wsdg.baselines.svm_cost import choose_cost
from wsdg.models.base import Classifier
from wsdg.solvers.kernels import check_kernel_matrix
from wsdg.support.arrays import Array, Seed, groups
from wsdg.support.progress import report
from wsdg.support.validation import check_choice, check_length, check_number

MAX_EXACT_SAMPLES = 10_000
MAX_PAIRED_CLASSES = 300


@dataclass(eq=False, repr=False)
class SVM(Classifier):
    """A linear multi-class SVM that predicts as scikit-learn's ``SVC(kernel="linear")`` does.

    Each pair of classes votes, and a class's score is its smallest margin against any other. Above 10,000
    samples the pairs are trained by liblinear, on the same hinge loss. Above 300 classes, where pairs are too
    many, liblinear trains each class against the rest.

    Parameters
    ----------
    C : float or None
        Cost of a margin violation. With None, it is chosen by cross-validation on the training rows.
    kernel : {"linear", "precomputed"}
        With "precomputed", each row of X holds a sample's kernel values against the training samples.
    normalize : bool
        Scale each row of features to length one.
    random_state : int, RandomState or None
        Seeds liblinear's order of samples.

    Attributes
    ----------
    coef_, intercept_ : arrays of shape (n_machines, n_features) and (n_machines,)
        One machine for each pair of classes if ``paired_``, else one for each class.
    """

    C: float | None = 1.0
    kernel: str = "linear"
    normalize: bool = True
    random_state: Seed = 0

    def fit(self, X: Any, y: Any, *, costs: Array | None = None) -> Self:
        """Train; ``costs``, positive and one for each sample, multiply C."""
        if self.C is not None:
            check_number("C", self.C)
        X, codes = self._training_data(X, y)
        check_kernel(self.kernel, X)
        if costs is not None:
            check_length("costs", len(costs), len(X))
            check_number("The smallest of costs", np.min(costs))
        precomputed = self.kernel == "precomputed"
        cost = self.C or choose_cost(X, codes, precomputed=precomputed)
        costs = np.full(len(X), float(cost)) * (1 if costs is None else costs)

        self.paired_ = precomputed or len(self.classes_) <= MAX_PAIRED_CLASSES
        if precomputed or (self.paired_ and len(X) <= MAX_EXACT_SAMPLES):
            X = np.asarray(X, dtype=np.float64)
            dual, self.intercept_ = _train_exact(X if precomputed else X @ X.T, codes, costs)
            self.coef_ = dual.toarray() if precomputed else dual @ X
        else:
            self.coef_, self.intercept_ = _train_large(X, codes, costs, self.paired_, self.random_state)
        return self

    def _scores(self, X: Array) -> Array:
        scores = np.empty((len(X), len(self.classes_)))
        for rows in gen_batches(len(X), max(1, 2**22 // max(self.coef_.shape))):
            values = X[rows] @ self.coef_.T + self.intercept_
            scores[rows] = _smallest_margins(values, len(self.classes_)) if self.paired_ else values
        return scores


def check_kernel(kernel: str, X: Array) -> None:
    """Require features, or a kernel matrix between the training samples."""
    check_choice("kernel", kernel, ("linear", "precomputed"))
    if kernel == "precomputed":
        check_kernel_matrix(X)


def binary_svm(K: Array, signs: Array, costs: Array | float) -> tuple[Array, float]:
    """Train on a kernel and labels of ±1; return ``a`` and ``b`` of the decision values ``K @ a + b``."""
    machine = SVC(kernel="precomputed").fit(K, signs, sample_weight=np.full(len(K), costs))
    dual = np.zeros(len(K))
    dual[machine.support_] = machine.dual_coef_[0]
    return dual, float(machine.intercept_[0])


def _train_exact(K: Array, codes: Array, costs: Array) -> tuple[csr_array, Array]:
    """Return each pair's dual coefficients and intercept, signed to be positive for the earlier class."""
    report("SVM", 0, 1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
        machine = SVC(kernel="precomputed").fit(K, codes, sample_weight=costs)
    n_classes = len(machine.classes_)
    first, second = np.triu_indices(n_classes, 1)
    pair = np.zeros((n_classes, n_classes), dtype=np.intp)
    pair[first, second] = pair[second, first] = np.arange(len(first))
    # Row r of libsvm's table sets a support vector against the r-th of the classes other than its own.
    own, row = codes[machine.support_], np.arange(n_classes - 1)[:, None]
    places = pair[own, row + (row >= own)].ravel(), np.tile(machine.support_, n_classes - 1)
    sign = -1 if n_classes == 2 else 1
    dual = csr_array((sign * machine.dual_coef_.ravel(), places), shape=(len(first), len(K)))
    return dual, sign * machine.intercept_


def _train_large(X: Array, codes: Array, costs: Array, paired: bool, seed: Seed) -> tuple[Array, Array]:
    classes = groups(codes)
    contests = list(combinations(range(len(classes)), 2 if paired else 1))
    coef, intercepts = np.empty((len(contests), X.shape[1])), np.empty(len(contests))
    # Against the rest, the plain hinge gives up on a rare class and learns no direction for it.
    loss = "hinge" if paired else "squared_hinge"
    machine = LinearSVC(loss=loss, dual=True, tol=0.1, random_state=check_random_state(seed))
    for position, contest in enumerate(contests):
        report("SVM", position, len(contests))
        rows = np.concatenate([classes[code] for code in contest]) if paired else slice(None)
        machine.fit(X[rows], codes[rows] == contest[0], sample_weight=costs[rows])
        coef[position], intercepts[position] = machine.coef_[0], machine.intercept_[0]
    return coef, intercepts


def _smallest_margins(values: Array, n_classes: int) -> Array:
    """Score each class by its worst pair, with the winner of the vote on top."""
    margins = np.full((len(values), n_classes, n_classes), np.inf)
    first, second = np.triu_indices(n_classes, 1)
    margins[:, first, second] = values
    margins[:, second, first] = -values
    scores = margins.min(axis=2)
    # The two can differ only where no class wins all its pairs. As in libsvm, ties go to the earliest class.
    winner = ((margins > 0) | np.tril(margins == 0)).sum(axis=2).argmax(axis=1)
    overtaken = np.flatnonzero(scores.argmax(axis=1) != winner)
    scores[overtaken, winner[overtaken]] = scores[overtaken].max(axis=1) + 1e-9
    return scores
