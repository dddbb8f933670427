"""WSDG-PI: WSDG with text as privileged information, needed in training only."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from wsdg.domains.space import Space
from wsdg.features.text import privileged_matrix
from wsdg.models.wsdg import WSDG
from wsdg.solvers.planes.bag_mkl import TextProblem
from wsdg.solvers.planes.bag_views import Bags
from wsdg.support.arrays import Array, groups
from wsdg.support.validation import check_number


def default_c3(n_domains: int, n_classes: int) -> float:
    """The paper's 0.1 at five classes and two domains, as C3 is summed over ``M (C - 1)`` terms."""
    return 0.8 / (n_domains * (n_classes - 1))


def default_lam(text: Array, codes: Array, n_bags: int) -> float:
    """The text classifier's regulariser, which grows with the number of bags in a class.

    Text that mostly repeats the label would give every bag slack, and the pictures would not be learned. So
    it rises, up to 16-fold, once the labels explain over a quarter of the text's variance.
    """
    classes, spread = groups(codes), float(text.var(axis=0).sum())
    within = sum(len(rows) * float(text[rows].var(axis=0).sum()) for rows in classes) / len(text)
    explained = 1 - within / spread if spread else 0.0
    return n_bags / len(classes) / 5 * max(1.0, 4 * explained) ** 2


@dataclass(eq=False, repr=False)
class WSDGPI(WSDG):
    """WSDG in which a classifier on each sample's text says how much slack its bag may have.

    The other parameters and all attributes are those of :class:`wsdg.WSDG`.

    Parameters
    ----------
    C3 : float, optional
        The cost of the slack that the text grants; by default ``0.8 / (M (C - 1))``.
    lam : float, optional
        The paper's lambda, which holds the text classifier's weights small; by default a fifth of the
        number of bags a class, and more where the text repeats the labels.
    tfidf : bool
        Weigh words by TF-IDF and not by their frequency alone.

    Examples
    --------
    >>> data = wsdg.load_demo("clipart")
    >>> model = wsdg.WSDGPI().fit(data.train.features, data.train.labels, privileged=data.train.texts)
    >>> predicted = model.predict(data.test.features)  # no text is needed
    """

    C3: float | None = None
    lam: float | None = None
    _: KW_ONLY
    tfidf: bool = False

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
        """Discover the domains, then run Algorithm 2.

        ``privileged`` is a matrix or a list of texts, one a sample; a text may be empty or None. The other
        arguments are those of :meth:`wsdg.WSDG.fit`.

        Returns
        -------
        WSDGPI
            The estimator itself, fitted.
        """
        X, codes = self._training_data(X, y)
        text = privileged_matrix(privileged, len(X), self.tfidf)
        return self._fit(X, codes, bags, domain_weights, keep_steps, text)

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.lam is not None:
            check_number("lam", self.lam)
        if self.C3 is not None:
            check_number("C3", self.C3, allow_zero=True)

    def _text_problem(self, text: Array | None, bags: Bags, rng: np.random.RandomState) -> TextProblem:
        assert text is not None
        n_bags, n_classes, n_domains = bags.shape
        C3 = default_c3(n_domains, n_classes) if self.C3 is None else self.C3
        lam = default_lam(text, bags.codes, n_bags) if self.lam is None else self.lam
        return TextProblem(Space(text, "linear", rng).gram.with_bias(), C3, lam)
