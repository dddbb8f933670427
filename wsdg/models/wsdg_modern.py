"""WSDG set for modern features: the paper's problem and solver, on many cuts into bags."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from wsdg.data.bags import random_bags
from wsdg.features.text import privileged_matrix
from wsdg.models.wsdg import WSDG, default_tol
from wsdg.solvers.gram import FeatureGram, Gram, MatrixGram
from wsdg.solvers.planes.bag_mkl import Problem
from wsdg.solvers.planes.cutting_planes import Solution, cutting_planes, margins, svm_scores
from wsdg.support.arrays import Array, unit_rows
from wsdg.support.progress import monitor, report
from wsdg.support.validation import check_count

_LEAST_TOL = 0.03  # the average over cuts gains more than further planes in each would
_TOPICS_PER_CLASS = 3


@dataclass(eq=False, repr=False)
class ModernWSDG(WSDG):
    """WSDG with other defaults and two additions; the methods ``wsdg-modern`` and ``wsdg-pi-modern``.

    The defaults were chosen on splits of training rows, by ``benchmarks/modern.py``. The other parameters
    and the attributes are those of :class:`wsdg.WSDG`. ``confidence_`` and the classifiers are averages
    over the cuts, while ``bags_``, the planes and the objective are those of the first cut.

    Parameters
    ----------
    n_cuts : int
        How many times the samples are cut into bags. The first cut is the given bags, or else by rank, and
        the others are random. The bag means of one cut lose much information.
    own_quota : bool
        Each bag keeps as many samples as a first pass, at ``eta``, scores highest for their own label. So
        a clean bag drops nothing.

    Examples
    --------
    >>> data = wsdg.load_demo()
    >>> model = wsdg.make_method("wsdg-modern").fit(data.train.features, data.train.labels)
    >>> suspects = data.train.ids[model.confidence_ < 0.5]
    """

    n_domains: int = 1
    C1: float = 10.0
    _: KW_ONLY
    n_cuts: int = 8
    own_quota: bool = True
    kernel: str = "rbf"
    discovery: str = "auto"

    def fit(
        self,
        X: Any,
        y: Any,
        bags: Any = None,
        *,
        privileged: Any = None,
        domain_weights: Any = None,
        keep_steps: bool = False,
    ) -> Self:
        """Like :meth:`wsdg.WSDG.fit`. The first pass also reads ``privileged``, texts or a matrix, if given.

        Returns
        -------
        ModernWSDG
            The estimator itself, fitted.
        """
        X, codes = self._training_data(X, y)
        text = None if privileged is None else privileged_matrix(privileged, len(X), tfidf=True)
        return self._fit(X, codes, bags, domain_weights, keep_steps, text)

    def _check_settings(self) -> None:
        super()._check_settings()
        check_count("The number of cuts into bags (n_cuts)", self.n_cuts)

    def _solve(
        self, problem: Problem, text: Array | None, rng: np.random.RandomState, keep_steps: bool
    ) -> tuple[Solution, Array]:
        codes, n_classes = problem.bags.codes, len(self.classes_)
        with_text = problem.gram if text is None else _with_topics(problem.gram, text, n_classes, rng)
        ranking = svm_scores(with_text, codes, rng)[np.arange(len(codes)), codes]
        good = None
        if self.own_quota:
            first = self._over_cuts("First pass", replace(problem, gram=with_text), ranking, None, rng)[0]
            scores = with_text.dot(first.coefficients[-1]).reshape(len(codes), n_classes, -1)
            ranking = margins(scores.max(axis=2), codes)
            good = ranking > 0
        return self._over_cuts("Cuts into bags", problem, ranking, good, rng, keep_steps)

    def _over_cuts(
        self,
        stage: str,
        problem: Problem,
        ranking: Array,
        good: Array | None,
        rng: np.random.RandomState,
        keep_steps: bool = False,
    ) -> tuple[Solution, Array]:
        """The first cut's solution, ending in the mean classifiers of all cuts, and the mean htilde.

        Each cut starts from the samples that ``ranking`` puts highest. A bag keeps as many as it has that
        are ``good``, or without those the share eta.
        """
        tol, solutions = self.tol or max(_LEAST_TOL, default_tol(len(ranking))), []
        for done in range(self.n_cuts):
            report(stage, done, self.n_cuts)
            cut = random_bags(problem.bags.codes, self.bag_size, rng) if done else self.bags_
            eta = self.eta if good is None else np.bincount(cut, good) / np.bincount(cut)
            bags = replace(problem.bags, of_sample=cut, eta=eta)
            with monitor():
                solution = cutting_planes(
                    replace(problem, bags=bags),
                    bags.top(ranking),
                    max_planes=self.max_planes,
                    tol=tol,
                    rng=rng,
                    keep_steps=keep_steps and not done,
                )
            solutions.append(solution)
        mean = np.mean([solution.coefficients[-1] for solution in solutions], axis=0)
        confidence = np.mean([solution.steps[-1].confidence for solution in solutions], axis=0)
        first, converged = solutions[0], all(solution.converged for solution in solutions)
        return Solution(first.steps, [*first.coefficients[:-1], mean], converged), confidence.round(12)


def _with_topics(gram: Gram, text: Array, n_classes: int, rng: np.random.RandomState) -> Gram:
    """Add the kernel of the texts' main topics. With its own rare words, a text could fit any label."""
    vectors, strengths, _ = randomized_svd(text, _TOPICS_PER_CLASS * n_classes, random_state=rng)
    topics = unit_rows(vectors * strengths) * text.any(axis=1, keepdims=True)
    if isinstance(gram, MatrixGram):
        return MatrixGram(gram.matrix + topics @ topics.T)
    return FeatureGram(np.hstack([gram.features, topics.astype(gram.features.dtype)]))
