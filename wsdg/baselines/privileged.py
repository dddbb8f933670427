"""Learning with privileged information: texts, seen in training only, say how hard each sample is.

``fit`` takes ``privileged``: a list of texts, or a matrix with a row for each sample.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.random import sample_without_replacement

from wsdg.baselines.base import (
    OneVsRest,
    bags_within,
    balanced_costs,
    mean_columns,
    signs_of,
    single_row_columns,
    with_bias,
)
from wsdg.data.bags import resolve_bags
from wsdg.features.text import privileged_matrix
from wsdg.solvers.box_qp import Sparse, solve_box_qp
from wsdg.support.arrays import Array
from wsdg.support.validation import check_count, check_number

SMALLEST_MARGIN = 0.1


def text_kernel(privileged: Any, n_samples: int) -> Array:
    """The linear kernel of the privileged features."""
    Z = np.asarray(privileged_matrix(privileged, n_samples), dtype=np.float64)
    return Z @ Z.T


def _with_slack_function(
    K: Array, items: Sparse, margins: Array, costs: Array, K_slack: Array
) -> tuple[Array, Array]:
    """Train a machine whose first ``len(K_slack)`` items have their slack predicted from that kernel.

    ``items`` maps each constraint to signed samples, which must score its entry of ``margins``. The dual has
    ``alpha`` for every item and ``beta`` for those with a slack function, whose weights are
    ``alpha + beta - costs``; the other items keep the bound ``alpha <= costs``.
    """
    n_items, n_slacks = len(margins), len(K_slack)
    visual = sparse.hstack([items, sparse.csc_array((len(K), n_slacks))])
    slack = sparse.hstack([sparse.eye_array(n_slacks, n_items), sparse.eye_array(n_slacks)], format="csc")
    linear = -np.pad(margins, (0, n_slacks)) - slack.T @ (K_slack @ costs[:n_slacks])
    unbounded = np.full(n_slacks, np.inf)
    upper = np.concatenate([unbounded, costs[n_slacks:], unbounded])
    start = np.concatenate([np.zeros(n_items), costs[:n_slacks]])
    trades = np.arange(n_slacks) + np.array([[0], [n_items]])
    solution = solve_box_qp([(K, visual), (K_slack, slack)], linear, upper, start=start, trades=trades)
    return with_bias(visual @ solution)


@dataclass(eq=False, repr=False)
class SVMPlus(OneVsRest):
    """SVM+ (Vapnik and Vashist, 2009): each sample's slack is a linear function of its text.

    Parameters
    ----------
    C : float
        Mean cost of a margin violation.
    lam : float
        The papers' γ, the regulariser of the slack function: the higher, the less slack the texts give.
    """

    C: float = 0.1
    lam: float = 0.03

    def fit(self, X: Any, y: Any, *, privileged: Any = None) -> Self:
        check_number("lam", self.lam)
        X, codes = self._training_data(X, y)
        K = self._gram(X, copies=3) + 1
        K_slack = (text_kernel(privileged, len(X)) + 1) / self.lam

        def train(positive: Array) -> tuple[Array, Array]:
            items = sparse.diags_array(signs_of(positive))
            return _with_slack_function(K, items, np.ones(len(K)), balanced_costs(positive, self.C), K_slack)

        return self._fit_classes(X, codes, train)


@dataclass(eq=False, repr=False)
class SparseMILPI(OneVsRest):
    """sMIL-PI (Li, Niu and Xu, 2014): sMIL in which a bag's slack is a linear function of its texts.

    ``C`` and ``lam`` are as for :class:`SVMPlus`, ``eta`` and ``bag_size`` as for sMIL.
    """

    C: float = 0.3
    lam: float = 10.0
    eta: float = 0.6
    bag_size: int = 5

    def fit(self, X: Any, y: Any, *, privileged: Any = None, bags: Any = None) -> Self:
        """Train; ``bags`` names each sample's bag."""
        check_number("lam", self.lam)
        check_number("eta", self.eta, at_most=1)
        X, codes = self._training_data(X, y)
        bags = resolve_bags(bags, codes, self.bag_size)
        K = self._gram(X, copies=3) + 1
        K_slack = (text_kernel(privileged, len(X)) + 1) / self.lam

        def train(positive: Array) -> tuple[Array, Array]:
            means = mean_columns(bags_within(bags, positive), len(K))
            items = sparse.hstack([means, -single_row_columns(~positive)])
            is_bag = np.arange(items.shape[1]) < means.shape[1]
            margins, costs = np.where(is_bag, 2 * self.eta - 1, 1.0), balanced_costs(is_bag, self.C)
            return _with_slack_function(K, items, margins, costs, means.T @ K_slack @ means)

        return self._fit_classes(X, codes, train)


@dataclass(eq=False, repr=False)
class RankTransfer(OneVsRest):
    """Rank Transfer (Sharmanska et al., 2013): a ranker of texts sets each pair's margin for one of pictures.

    Parameters
    ----------
    C, text_cost : float
        Costs of the two rankers, for each sample: it is spread evenly over the pairs.
    max_pairs : int
        A class with more pairs of a positive and a negative draws this many.
    """

    C: float = 0.03
    text_cost: float = 1.0
    max_pairs: int = 5000

    def fit(self, X: Any, y: Any, *, privileged: Any = None) -> Self:
        check_number("text_cost", self.text_cost)
        check_count("max_pairs", self.max_pairs)
        X, codes = self._training_data(X, y)
        K, K_text = self._gram(X, copies=2), text_kernel(privileged, len(X))
        random = check_random_state(self.random_state)
        return self._fit_classes(X, codes, lambda positive: self._train(K, K_text, positive, random))

    def _train(
        self, K: Array, K_text: Array, positive: Array, random: np.random.RandomState
    ) -> tuple[Array, float]:
        above, below = single_row_columns(positive), single_row_columns(~positive)
        n_pairs = above.shape[1] * below.shape[1]
        drawn = sample_without_replacement(n_pairs, min(n_pairs, self.max_pairs), random_state=random)
        pairs = above[:, drawn // below.shape[1]] - below[:, drawn % below.shape[1]]
        share = len(K) / len(drawn)
        teacher = pairs @ solve_box_qp([(K_text, pairs)], -np.ones(len(drawn)), self.text_cost * share)
        margins = pairs.T @ (K_text @ teacher)
        clear = margins >= SMALLEST_MARGIN
        if not clear.any():  # The texts say nothing of this class, which leaves the plain ranker.
            margins, clear = np.ones(len(drawn)), ~clear
        dual = pairs @ solve_box_qp([(K, pairs)], -margins, self.C * share * clear)
        # A ranker has no offset of its own, and classes can be compared only with one.
        scores = K @ dual
        return dual, -(scores[positive].mean() + scores[~positive].mean()) / 2
