"""WSDG: weakly supervised domain generalisation (Niu, Li, Xu and Cai, 2016)."""

import warnings
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from wsdg.data.bags import resolve_bags
from wsdg.domains.discovery import check_domain_count, find_weights
from wsdg.domains.smmd import unit_columns
from wsdg.domains.space import Space
from wsdg.models.base import Classifier
from wsdg.solvers.gram import MANY_SAMPLES
from wsdg.solvers.planes.bag_mkl import Problem, TextProblem
from wsdg.solvers.planes.bag_views import Bags
from wsdg.solvers.planes.cutting_planes import Solution, cutting_planes, first_plane, margins, memory_needed
from wsdg.support.arrays import Array, Seed
from wsdg.support.errors import DataError, SettingsError
from wsdg.support.validation import check_count, check_finite, check_length, check_memory, check_number


def default_tol(n_samples: int) -> float:
    """The tolerance for a training set of this size."""
    return 1e-3 if n_samples <= 1000 else 0.02 if n_samples <= MANY_SAMPLES else 0.05


@dataclass(eq=False, repr=False)
class WSDG(Classifier):
    """One classifier for each class and hidden domain, trained on the good samples of each bag.

    Parameters
    ----------
    n_domains : int
        The number of hidden domains, M.
    eta : float in (0, 1]
        The share of each bag that is taken to be labelled rightly.
    C1 : float
        The cost of a bag inside its margin.
    C2 : float
        The reward for keeping samples that make the domains distinct. Zero gives the paper's sim2, and
        with one domain its sim1.
    bag_size : int
        Without ``bags``, each class is cut into consecutive bags of about this size.
    kernel : {"linear", "rbf", "precomputed"}
    normalize : bool
        Scale each row to length one, which the default costs assume.
    discovery : {"mmd", "hoffman", "auto"}
        How domains are found; see :func:`wsdg.discover_domains`.
    cap : float, optional
        For ``mmd`` discovery, the most weight that one sample may hold, as a multiple of an even share.
    max_planes : int
        The most cutting planes to add.
    tol : float, optional
        The relative duality gap of each subproblem, and the least gain for which another plane is sought.
        By default 0.001; 0.02 beyond 1,000 samples and 0.05 beyond 10,000, where further planes cost much
        and change little.
    random_state : int, RandomState or None

    Attributes
    ----------
    confidence_ : array of shape (n_samples,)
        The paper's htilde, in [0, 1]; low is suspect. It has many ties, which ``margins_`` breaks.
    margins_ : array of shape (n_samples,)
        The score of each sample's label less that of the best other class; negative is suspect.
    bags_ : array of shape (n_samples,)
        Each sample's bag, numbered from 0.
    domain_weights_ : array of shape (n_samples, n_domains)
        The paper's B; each column sums to one.
    planes_, plane_weights_ : arrays of shape (n_planes, n_samples) and (n_planes,)
        The selections h and their weights d.
    objective_history_ : array of shape (n_planes,)
        The objective (14) after each plane. It never rises.
    converged_ : bool

    Examples
    --------
    >>> data = wsdg.load_demo()
    >>> model = wsdg.WSDG(eta=0.8).fit(data.train.features, data.train.labels)
    >>> suspects = data.train.ids[model.confidence_ < 0.5]
    >>> predicted = model.predict(data.test.features)
    """

    n_domains: int = 2
    eta: float = 0.8
    C1: float = 1.0
    C2: float = 1.0
    bag_size: int = 5
    _: KW_ONLY
    kernel: str = "linear"
    normalize: bool = True
    discovery: str = "mmd"
    cap: float | None = None
    max_planes: int = 50
    tol: float | None = None
    random_state: Seed = 0

    def fit(
        self, X: Any, y: Any, bags: Any = None, *, domain_weights: Any = None, keep_steps: bool = False
    ) -> Self:
        """Discover the domains, then run Algorithm 1.

        Parameters
        ----------
        X : array of shape (n_samples, n_features), or a square kernel matrix
        y : array of shape (n_samples,)
        bags : array of shape (n_samples,), optional
            The name of each sample's bag within its class.
        domain_weights : array of shape (n_samples, M), optional
            Ready weights B, used in place of ``n_domains`` and ``discovery``.
        keep_steps : bool
            Also keep ``steps_``, the solution after each plane, and allow :meth:`staged_class_scores`.

        Returns
        -------
        WSDG
            The estimator itself, fitted.
        """
        X, codes = self._training_data(X, y)
        return self._fit(X, codes, bags, domain_weights, keep_steps)

    def _fit(
        self, X: Array, codes: Array, bags: Any, weights: Any, keep_steps: bool, text: Array | None = None
    ) -> Self:
        self._check_settings()
        rng = check_random_state(self.random_state)
        self.bags_ = resolve_bags(bags, codes, self.bag_size)
        space = Space(X, self.kernel, rng)
        self.domain_weights_ = self._domain_weights(weights, space, codes)
        structure = Bags(self.bags_, codes, self.domain_weights_, self.eta)
        text_problem = self._text_problem(text, structure, rng)
        problem = Problem(space.gram.with_bias(), structure, self.C1, self.C2, text_problem)
        check_memory(
            memory_needed(problem, self.max_planes),
            f"Training on {len(X):,} samples of {len(self.classes_):,} classes",
            "Use fewer domains, fewer cutting planes (max_planes) or fewer samples.",
        )
        solution, self.confidence_ = self._solve(problem, text, rng, keep_steps)
        self.scorers_ = [space.scorer(coefficients) for coefficients in solution.coefficients]
        self.steps_ = solution.steps if keep_steps else None
        self.planes_ = np.array([step.plane for step in solution.steps])
        self.plane_weights_ = solution.steps[-1].plane_weights
        self.objective_history_ = np.array([step.objective for step in solution.steps])
        self.margins_ = margins(self._scores(X), codes)
        self.converged_ = solution.converged
        if not self.converged_:
            message = (
                f"The objective had not settled after {len(self.planes_)} planes. Raise max_planes or tol."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _solve(
        self, problem: Problem, text: Array | None, rng: np.random.RandomState, keep_steps: bool
    ) -> tuple[Solution, Array]:
        """Run Algorithm 1; return its solution and htilde."""
        tol, start = self.tol or default_tol(len(self.bags_)), first_plane(problem, rng)
        solution = cutting_planes(
            problem, start, max_planes=self.max_planes, tol=tol, rng=rng, keep_steps=keep_steps
        )
        return solution, solution.steps[-1].confidence

    def _check_settings(self) -> None:
        check_number("The share of good images in a bag (eta)", self.eta, at_most=1)
        check_number("C1", self.C1)
        check_number("C2", self.C2, allow_zero=True)
        if self.tol is not None:
            check_number("tol", self.tol, at_most=1)
        check_count("max_planes", self.max_planes)

    def _text_problem(self, text: Array | None, bags: Bags, rng: np.random.RandomState) -> TextProblem | None:
        """The privileged side of the problem; WSDG has none."""
        return None

    def _domain_weights(self, given: Any, space: Space, codes: Array) -> Array:
        if given is None:
            check_domain_count(self.n_domains, self.classes_, codes)
            rng = check_random_state(self.random_state)
            return find_weights(space, codes, self.n_domains, self.discovery, rng, self.cap)
        weights = np.atleast_1d(np.asarray(given, dtype=np.float64))
        check_length("domain_weights", len(weights), len(codes))
        if weights.ndim != 2:
            raise DataError("domain_weights needs one column a domain, as in discover_domains(...).weights.")
        check_finite(weights, "The domain weights")
        if (weights < 0).any() or not weights.any(axis=1).all():
            raise DataError(
                "domain_weights must not be negative, and each sample needs weight in some domain."
            )
        return unit_columns(weights)

    def _by_domain(self, X: Array, step: int = -1) -> Array:
        return self.scorers_[step](X).reshape(len(X), len(self.classes_), -1)

    def _scores(self, X: Array) -> Array:
        return self._by_domain(X).max(axis=2)

    def domain_scores(self, X: Any) -> Array:
        """Score each class in each domain.

        Returns
        -------
        array of shape (n_samples, n_classes, n_domains)
            Higher is likelier. A class's score is that of its best domain, the paper's (12).
        """
        check_is_fitted(self)
        return self._by_domain(self._rows(X))

    def staged_class_scores(self, X: Any) -> Iterator[Array]:
        """Score the classes as the model did after each plane. It needs ``fit(..., keep_steps=True)``.

        Returns
        -------
        iterator of arrays of shape (n_samples, n_classes)
            The last one is :meth:`class_scores`.
        """
        check_is_fitted(self)
        if self.steps_ is None:
            raise SettingsError("The steps were not kept. Call fit with keep_steps=True.")
        rows = self._rows(X)
        return (self._by_domain(rows, step).max(axis=2) for step in range(len(self.steps_)))
