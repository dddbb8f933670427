from threading import Event

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.lre import class_problems, reached, scipy_baseline
from tests.estimator_checks import run_estimator_checks
from tests.planted import planted
from wsdg import LRESVM, Cancelled, WSDGError, monitor
from wsdg.models.lre import likelihood_path
from wsdg.solvers.kernels import mean_gamma, rbf

DATA = planted(n=120, classes=3, noise=0.1)


@pytest.fixture(scope="module")
def model():
    return LRESVM().fit(DATA.X, DATA.y)


def test_scikit_learns_checks():
    run_estimator_checks(LRESVM(max_exemplars=15))


def test_generalises_to_an_unseen_domain(model):
    assert model.converged_
    assert model.score(DATA.X_test, DATA.y_test) > 0.95


def test_without_the_low_rank_term_each_exemplar_is_a_logistic_regression():
    fitted = LRESVM(C1=20, C2=0.5, lambda1=0, normalize=False).fit(DATA.X, DATA.y)
    P, Q = class_problems(DATA.X, DATA.y)[1]
    weights = np.r_[20, np.full(len(Q), 0.5)]
    single = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8)
    single.fit(np.vstack([P[3], Q]), np.arange(len(weights)) == 0, sample_weight=weights)
    np.testing.assert_allclose(fitted.likelihoods_[1][:, 3], single.predict_proba(P)[:, 1], atol=0.02)
    assert np.ptp(fitted.likelihoods_[1][:, 3]) > 0.5


def test_wide_features_reach_the_optimum_of_the_full_problem():
    X, y = np.random.default_rng(0).normal(size=(12, 200)) / 5, np.arange(12) % 2
    best = [scipy_baseline(P, Q, 10, 1, 5, 10) for P, Q in class_problems(X, y)]
    np.testing.assert_allclose(
        reached(LRESVM(10, 1, 5, 10, normalize=False).fit(X, y), X, y), best, rtol=1e-3
    )


def test_lambda1_lowers_the_nuclear_norm_and_the_path_is_the_models(model):
    path = list(likelihood_path(LRESVM(), DATA.X, DATA.y, 2, [0, 10, 30]))
    norms = [np.linalg.norm(G, "nuc") for _, G in path]
    assert norms[0] > 1.05 * norms[1] > 1.1 * norms[2]
    np.testing.assert_array_equal(path[1][0], model.exemplars_[2])
    np.testing.assert_allclose(path[1][1], model.likelihoods_[2], atol=1e-6)


def test_a_score_is_the_mean_of_the_top_k_likelihoods(model):
    rows, G = model.exemplars_[0], model.likelihoods_[0]
    np.testing.assert_allclose(
        model.class_scores(DATA.X[rows])[:, 0], np.sort(G)[:, -5:].mean(axis=1), atol=1e-5
    )
    top, likelihoods = model.top_exemplars(DATA.X[rows], 0)
    np.testing.assert_array_equal(top[:, 0], rows[G.argmax(axis=1)])
    np.testing.assert_allclose(likelihoods, np.sort(G)[:, :-6:-1], atol=1e-5)
    with pytest.raises(WSDGError, match="not a class"):
        model.top_exemplars(DATA.X, "cat")


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_scale_of_the_features_does_not_matter(model, scale):
    scores = LRESVM().fit(scale * DATA.X, DATA.y).class_scores(scale * DATA.X_test)
    np.testing.assert_allclose(scores, model.class_scores(DATA.X_test), atol=5e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_features_far_from_the_origin(dtype):
    X, X_test = (DATA.X + 1000).astype(dtype), (DATA.X_test + 1000).astype(dtype)
    assert LRESVM().fit(X, DATA.y).score(X_test, DATA.y_test) > 0.95


def test_kernels_agree_with_their_precomputed_forms(model):
    A, B = (X / np.linalg.norm(X, axis=1, keepdims=True) for X in (DATA.X, DATA.X_test))
    gaussian = LRESVM(kernel="rbf").fit(A, DATA.y)
    for direct, kernel in ((model, lambda X: X @ A.T), (gaussian, lambda X: rbf(X, A, mean_gamma(A)))):
        scores = LRESVM(kernel="precomputed").fit(50 * kernel(A), DATA.y).class_scores(50 * kernel(B))
        np.testing.assert_allclose(scores, direct.class_scores(B), atol=5e-3)


def test_a_class_of_one_is_not_outvoted_and_identical_rows_do_no_harm():
    X, y = np.vstack([DATA.X, -DATA.X.mean(axis=0)]), np.r_[DATA.y, 3]
    fitted = LRESVM().fit(X, y)
    assert fitted.likelihoods_[3].shape == (1, 1)
    assert fitted.predict(X[-1:]) == [3]
    assert np.isfinite(LRESVM().fit(np.ones((6, 9)), np.arange(6) % 2).class_scores(np.eye(9))).all()


def test_large_classes_are_capped_but_stay_negatives():
    fitted = LRESVM(max_exemplars=10, normalize=False).fit(DATA.X, DATA.y)
    rows = fitted.exemplars_[0]
    assert len(set(rows)) == 10
    assert (DATA.y[rows] == 0).all()
    ones = np.column_stack([DATA.X, np.ones(len(DATA.X))])
    best = scipy_baseline(ones[rows], ones[DATA.y != 0], fitted.C1, fitted.C2, fitted.lambda1, fitted.lambda2)
    assert fitted.objective_history_[0][-1] == pytest.approx(best, rel=1e-3)
    np.testing.assert_allclose(fitted.likelihoods_[0], expit(fitted.scorers_[0](DATA.X[rows])), atol=1e-5)


@pytest.mark.parametrize(
    "bad",
    [{"C1": 0}, {"C2": np.nan}, {"lambda1": -1}, {"top_k": 0}, {"max_exemplars": 2.5}, {"kernel": "poly"}],
)
def test_impossible_settings_are_named(bad):
    with pytest.raises(WSDGError, match=next(iter(bad))):
        LRESVM(**bad).fit(DATA.X, DATA.y)


def test_huge_raw_features_are_refused():
    with pytest.raises(WSDGError, match="normalize=True"):
        LRESVM(normalize=False).fit(1e30 * DATA.X, DATA.y)


def test_reports_progress_and_can_be_cancelled():
    cancel, seen = Event(), []
    with (
        pytest.raises(Cancelled),
        monitor(lambda step: (seen.append(step), step.done and cancel.set()), cancel),
    ):
        LRESVM().fit(DATA.X, DATA.y)
    assert [(step.done, step.total) for step in seen] == [(0, 3), (1, 3)]


def test_classes_trained_side_by_side_give_the_same_model():
    fits = []
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            fits.append(LRESVM().fit(DATA.X, DATA.y))
    for alone, together in zip(fits[0].likelihoods_, fits[1].likelihoods_, strict=True):
        assert together == pytest.approx(alone, abs=1e-3)
