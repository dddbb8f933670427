"""LRE-SVMs: low-rank exemplar classifiers (Xu, Li, Niu and Xu, ECCV 2014)."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.validation import check_is_fitted

from wsdg.models.base import Classifier
from wsdg.models.exemplar_space import ExemplarSpace
from wsdg.solvers.exemplar_objective import ExemplarCosts
from wsdg.solvers.exemplars import solve_exemplars
from wsdg.solvers.lbfgs import Descent
from wsdg.support.arrays import Array, Seed, groups
from wsdg.support.errors import SettingsError
from wsdg.support.progress import check_cancelled, report
from wsdg.support.threads import map_threads, one_thread
from wsdg.support.validation import check_count, check_number

ROWS_AT_ONCE = 4096
STAGE = "Exemplar classifiers"


@dataclass(eq=False, repr=False)
class LRESVM(Classifier):
    """One logistic classifier for each training sample, tied within a class by a low-rank likelihood matrix.

    A class's score is the mean likelihood from its ``top_k`` most confident exemplars.

    Parameters
    ----------
    C1, C2 : float
        The costs of missing the exemplar, and of accepting a sample of another class.
    lambda1 : float
        The weight of the nuclear norm of F, the low-rank approximation of G. Zero gives E-SVMs.
    lambda2 : float
        How closely the likelihood matrix G must follow F. Zero gives E-SVMs too.
    top_k : int
        K; all exemplars of a class that has fewer. It can be changed without fitting again.
    max_exemplars : int
        A larger class gets this many exemplars, drawn at random. All its samples stay negatives for the
        other classes.
    kernel : {"linear", "rbf", "precomputed"}
    normalize : bool
        Scale each row to length one, then centre the rows and bring their mean squared length to one.
        The default costs assume it. A precomputed kernel is only centred and scaled.
    random_state : int, RandomState or None

    Attributes
    ----------
    likelihoods_ : list of arrays of shape (n_exemplars, n_exemplars)
        G for each class of ``classes_``: entry (i, j) is the likelihood of exemplar i under classifier j.
    exemplars_ : list of arrays of shape (n_exemplars,)
        The training rows, in order, behind each G.
    objective_history_ : list of arrays
        Each class's objective after each round of the solver. It never rises.
    converged_ : bool

    Examples
    --------
    >>> import wsdg
    >>> demo = wsdg.load_demo("emoji")
    >>> model = wsdg.LRESVM().fit(demo.train.features, demo.train.labels)
    >>> model.score(demo.test.features, demo.test.labels) > 0.85
    True
    >>> rows, likelihoods = model.top_exemplars(demo.test.features[:2], "bird")
    >>> rows.shape
    (2, 5)
    """

    C1: float = 30.0
    C2: float = 1.0
    lambda1: float = 10.0
    lambda2: float = 10.0
    top_k: int = 5
    _: KW_ONLY
    max_exemplars: int = 500
    kernel: str = "linear"
    normalize: bool = True
    random_state: Seed = 0

    def fit(self, X: Any, y: Any) -> Self:
        """Train the exemplar classifiers of each class.

        Parameters
        ----------
        X : array of shape (n_samples, n_features), or a square kernel matrix
        y : array of shape (n_samples,)

        Returns
        -------
        LRESVM
            This estimator, fitted.
        """
        return self._fit(*self._training_data(X, y))

    def _fit(self, X: Array, codes: Array) -> Self:
        costs = self._costs()
        space, self.exemplars_ = self._prepare(X, codes)
        self.scorers_, self.likelihoods_, self.objective_history_ = [], [], []
        self.converged_ = True

        def solve(code: int) -> Descent:
            return solve_exemplars(space.vectors[self.exemplars_[code]], space.vectors[codes != code], costs)

        report(STAGE, 0, len(self.classes_))
        with closing(map_threads(solve, range(len(self.classes_)))) as descents:
            for descent, rows in zip(descents, self.exemplars_, strict=True):
                self.scorers_.append(space.scorer(descent.solution))
                self.likelihoods_.append(expit(space.vectors[rows] @ descent.solution.T))
                self.objective_history_.append(descent.history)
                self.converged_ &= descent.converged
                report(STAGE, len(self.scorers_), len(self.classes_))
        if not self.converged_:
            message = "The exemplar classifiers had not settled. Lower the costs, or set normalize=True."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _costs(self) -> ExemplarCosts:
        for name in ("C1", "C2", "lambda1", "lambda2"):
            check_number(name, getattr(self, name), allow_zero=name.startswith("lambda"), at_most=1e8)
        return ExemplarCosts(float(self.C1), float(self.C2), float(self.lambda1), float(self.lambda2))

    def _prepare(self, X: Array, codes: Array) -> tuple[ExemplarSpace, list[Array]]:
        check_count("top_k", self.top_k)
        check_count("max_exemplars", self.max_exemplars)
        rng = check_random_state(self.random_state)
        exemplars = [np.sort(rng.permutation(rows)[: self.max_exemplars]) for rows in groups(codes)]
        return ExemplarSpace(X, self.kernel, self.normalize, rng), exemplars

    def _code(self, label: Hashable) -> int:
        classes = self.classes_.tolist()
        if label not in classes:
            raise SettingsError(f"{label!r} is not a class of this model. Choose one of its classes_.")
        return classes.index(label)

    def _top(self, X: Array, code: int) -> tuple[Array, Array]:
        """Positions among a class's exemplars, and likelihoods, of each row's best ``top_k``."""
        check_count("top_k", self.top_k)
        positions, likelihoods = [], []
        for rows in gen_batches(len(X), ROWS_AT_ONCE):
            check_cancelled()
            margins = self.scorers_[code](X[rows])
            positions.append(np.argsort(-margins, axis=1)[:, : self.top_k].copy())
            likelihoods.append(expit(np.take_along_axis(margins, positions[-1], axis=1)))
        return np.vstack(positions), np.vstack(likelihoods)

    def _scores(self, X: Array) -> Array:
        return np.column_stack([self._top(X, code)[1].mean(axis=1) for code in range(len(self.classes_))])

    def top_exemplars(self, X: Any, label: Hashable) -> tuple[Array, Array]:
        """The exemplars behind each sample's score for one class, the most confident first.

        Returns their training rows and their likelihoods, both of shape (n_samples, top_k).
        """
        check_is_fitted(self)
        code = self._code(label)
        positions, likelihoods = self._top(self._rows(X), code)
        return self.exemplars_[code][positions], likelihoods


def likelihood_path(
    model: LRESVM, X: Any, y: Any, label: Hashable, lambda1s: Sequence[float]
) -> Iterator[tuple[Array, Array]]:
    """Yield one class's ``exemplars_`` and ``likelihoods_`` at each lambda1, without training the others."""
    model = clone(model)
    X, codes = model._training_data(X, y)
    code, costs = model._code(label), model._costs()
    space, exemplars = model._prepare(X, codes)
    positives, negatives = space.vectors[exemplars[code]], space.vectors[codes != code]
    for done, lambda1 in enumerate(lambda1s):
        report(STAGE, done, len(lambda1s))
        with one_thread():
            W = solve_exemplars(positives, negatives, replace(costs, lambda1=lambda1)).solution
        yield exemplars[code], expit(positives @ W.T)
