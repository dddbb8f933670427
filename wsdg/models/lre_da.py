"""LRE-SVMs-DA: exemplar classifiers adapted to unlabelled samples of the target domain."""

from dataclasses import KW_ONLY, dataclass, field
from math import ceil
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from wsdg.domains.space import MAX_MATRIX_SAMPLES, KernelScorer
from wsdg.models.lre import LRESVM
from wsdg.models.pipelines import check_transformed
from wsdg.solvers.dam import solve_dam
from wsdg.solvers.kernels import mean_gamma, rbf
from wsdg.support.arrays import Array, groups
from wsdg.support.progress import report
from wsdg.support.validation import check_number


@dataclass(eq=False, repr=False)
class LRESVMDA(LRESVM):
    """LRE-SVMs give the target samples virtual labels, and a Gaussian-kernel regressor learns from those.

    An exemplar weighs more the nearer its training set lies to the target, by MMD. Of more than 3,000
    target samples, that many are drawn at random.

    Parameters
    ----------
    C1, C2, lambda1, lambda2, top_k, max_exemplars, normalize, random_state
        As in :class:`LRESVM`, but a change of ``top_k`` needs a new fit.
    C : float
        The regressor's cost of an error.
    lam : float
        How closely it follows the virtual labels.

    Attributes
    ----------
    exemplar_weights_ : list of arrays of shape (n_exemplars,)
        The MMD weights v of each class, in (0, 1].
    target_rows_ : array of shape (n_targets,)
        The rows of ``X_target`` that were used.
    virtual_labels_ : array of shape (n_targets, n_classes)
        Their weighted top-K likelihoods, each row scaled to sum to one.
    likelihoods_, exemplars_, objective_history_, converged_
        As in :class:`LRESVM`.

    Examples
    --------
    >>> import wsdg
    >>> demo = wsdg.load_demo("emoji")
    >>> X, y, target = demo.train.features, demo.train.labels, demo.test.features
    >>> wsdg.LRESVMDA().fit(X, y, X_target=target).score(target, demo.test.labels) > 0.85
    True

    A pipeline must send the target through its earlier steps too, and is refused if it does not:

    >>> import sklearn
    >>> from sklearn.decomposition import PCA
    >>> from sklearn.pipeline import make_pipeline
    >>> pipeline = make_pipeline(PCA(32), wsdg.LRESVMDA(), transform_input=["X_target"])
    >>> with sklearn.config_context(enable_metadata_routing=True):
    ...     pipeline = pipeline.fit(X, y, X_target=target)
    """

    _: KW_ONLY
    C: float = 1.0
    lam: float = 1.0
    kernel: str = field(default="linear", init=False)

    __metadata_request__fit: ClassVar = {"X_target": True}

    def fit(self, X: Any, y: Any, X_target: Any = None) -> Self:
        """Train on X and y, then adapt to the target.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : array of shape (n_samples,)
        X_target : array of shape (n_targets, n_features)
            Unlabelled samples of the target domain, with the same features as X.

        Returns
        -------
        LRESVMDA
            This estimator, fitted.
        """
        source, codes = self._training_data(X, y)
        check_number("C", self.C)
        check_number("lam", self.lam)
        rng = check_random_state(self.random_state)
        check_transformed("X_target")
        target = self._target_rows(X_target)
        self.target_rows_ = np.sort(rng.permutation(len(target))[:MAX_MATRIX_SAMPLES])
        target = target[self.target_rows_]
        self._fit(source, codes)
        gamma = mean_gamma(target if np.ptp(target, axis=0).any() else source)
        distances = exemplar_distances(source, codes, self.exemplars_, target, gamma, rng)
        self.exemplar_weights_ = [np.exp(-d / (np.median(d) or 1)) for d in distances]
        self.virtual_labels_ = self._virtual_labels(target)
        regressor = solve_dam(rbf(target, target, gamma), self.virtual_labels_, C=self.C, lam=self.lam)
        self.adapted_ = KernelScorer(regressor.coef, regressor.intercept, target, gamma)
        return self

    def _virtual_labels(self, target: Array) -> Array:
        labels = np.empty((len(target), len(self.classes_)))
        for code, weights in enumerate(self.exemplar_weights_):
            positions, likelihoods = self._top(target, code)
            labels[:, code] = np.average(likelihoods, axis=1, weights=weights[positions] + 1e-30)
        labels += np.finfo(float).tiny
        return labels / labels.sum(axis=1, keepdims=True)

    def _scores(self, X: Array) -> Array:
        return self.adapted_(X)


def exemplar_distances(
    source: Array,
    codes: Array,
    exemplars: list[Array],
    target: Array,
    gamma: float,
    rng: np.random.RandomState,
) -> list[Array]:
    """The squared MMD from the target to each exemplar's training set, for each class.

    That set is the other classes' samples, and the exemplar in place of every sample of its own class.
    In a large source, a sample from each class stands for the rest.
    """
    share = MAX_MATRIX_SAMPLES / len(source)
    drawn = np.concatenate([rng.permutation(rows)[: ceil(share * len(rows))] for rows in groups(codes)])
    reference = source[drawn]
    within, across = rbf(reference, reference, gamma), rbf(reference, target, gamma).mean(axis=1)
    target_term = rbf(target, target, gamma).mean()
    distances = []
    for code, rows in enumerate(exemplars):
        report("Weighing the exemplars", code, len(exemplars))
        own, is_other = np.mean(codes == code), codes[drawn] != code
        others = ((1 - own) * is_other / is_other.sum()).astype(within.dtype)
        to_others = rbf(source[rows], reference, gamma) @ others
        to_target = rbf(source[rows], target, gamma).mean(axis=1)
        shared = others @ within @ others - 2 * others @ across + target_term
        distances.append(np.maximum(own**2 + 2 * own * (to_others - to_target) + shared, 0))
    return distances
