import cvxpy as cp
import numpy as np
import pytest
from scipy import linalg
from sklearn.svm import LinearSVC

from tests.baseline_problems import assert_same_scores, blobs, even_costs, with_one
from wsdg.baselines.generalisation import DICA, UndoBias
from wsdg.baselines.subcategories import MMDL, SubCate
from wsdg.baselines.svm import SVM
from wsdg.solvers.subcategories import solve_subcategories


def test_dica_solves_the_eigenproblem_on_the_kernels():
    X, y = blobs()
    domains = (np.arange(60) % 4 == 0).astype(int)
    X += 3 * domains[:, None] * [1, 0, 0, 1, 0, 0]
    H = np.eye(60) - 1 / 60
    Kx, Ky, sizes = H @ X @ X.T @ H, H @ (y[:, None] == y) @ H, np.bincount(domains)[domains]
    Q = (2 * (domains[:, None] == domains) - 1) / (4 * np.outer(sizes, sizes))
    left = Kx @ Ky @ np.linalg.inv(Ky + 60e-4 * np.eye(60)) @ Kx
    B = linalg.eigh(left, Kx @ Q @ Kx + Kx + 5 * np.eye(60))[1][:, :-3:-1]
    model = DICA(ridge=5, normalize=False).fit(X, y, domains=domains)
    expected = Kx @ B * np.sqrt(60) / np.linalg.norm(Kx @ B)
    assert_same_scores(np.abs((X - model.mean_) @ model.projection_), np.abs(expected), 1e-6)


def test_undo_bias_is_an_svm_on_rows_with_a_block_for_each_domain():
    X, y = blobs()
    domains = np.array(["art", "photo", "toy"])[np.arange(60) % 3]
    X[domains == "art", 0] += 2
    rows = with_one(X)
    blocks = np.hstack([rows * (domains == name)[:, None] for name in set(domains)]) / np.sqrt(0.5)
    stacked = np.block([[rows, 0 * blocks], [rows, blocks]])
    costs = np.r_[even_costs(y == 0, 0.2), even_costs(y == 0, 1)]
    reference = LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**5, random_state=0)
    reference.fit(stacked, np.tile(y == 0, 2), sample_weight=costs)
    model = UndoBias(C=0.2, domain_cost=1, ridge=0.5, normalize=False).fit(X, y, domains=domains)
    assert_same_scores(model.class_scores(X)[:, 0], rows @ reference.coef_[0, :7])


def test_the_convex_step_of_sub_cate_matches_a_generic_solver():
    X = with_one(blobs(n_each=15, n_classes=4)[0])
    clusters = np.repeat([0, 1, 2, -1], [15, 10, 5, 30])
    costs = np.linspace(0.05, 0.5, 60)
    W = cp.Variable((3, 7))
    scores = X @ W.T
    own = cp.sum(cp.multiply(scores[:30], np.eye(3)[clusters[:30]]), axis=1)
    losses = cp.pos(cp.hstack([1 - own, 1 + cp.max(scores[30:], axis=1)]))
    cp.Problem(
        cp.Minimize(np.array([15, 10, 5]) / 60 @ cp.sum(cp.square(W), axis=1) + costs @ losses)
    ).solve()
    assert_same_scores(X @ (solve_subcategories(X @ X.T, clusters, costs) @ X).T, scores.value, 0.005)


@pytest.mark.parametrize("method", [SubCate, MMDL])
def test_sub_categories_solve_a_chequerboard_that_the_svm_cannot(method):
    rng = np.random.default_rng(0)
    corners = rng.choice([-1, 1], size=(400, 2))
    X, y = corners + rng.normal(scale=0.25, size=(400, 2)), corners.prod(axis=1)
    assert method(C=1, normalize=False).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.97
    assert SVM(normalize=False).fit(X[:200], y[:200]).score(X[200:], y[200:]) < 0.8


def test_mmdl_learns_to_leave_a_bag_s_outliers_out():
    X, y = blobs(n_each=100, n_classes=2, spread=0.2)
    wrong = np.arange(200) % 5 < 2
    X[wrong] = X[np.roll(np.arange(200), 100)][wrong] + 0.01

    def margin(n_rounds):
        model = MMDL(C=0.02, n_clusters=1, eta=0.6, n_rounds=n_rounds, normalize=False).fit(X, y)
        return model.class_scores(np.eye(6)[:2])[:, 0] @ [1, -1]

    assert margin(8) > 1.5 * margin(1) > 0
