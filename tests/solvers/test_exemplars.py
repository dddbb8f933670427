import numpy as np
import pytest
from scipy.optimize import approx_fprime, rosen, rosen_der
from scipy.special import expit

from benchmarks.lre import class_problems, reference_objective, scipy_baseline
from tests.planted import planted
from wsdg.solvers import exemplar_objective
from wsdg.solvers.exemplar_objective import ExemplarCosts, negative_terms, positive_terms
from wsdg.solvers.exemplars import solve_exemplars
from wsdg.solvers.lbfgs import LBFGS

COSTS = (5.0, 0.7, 3.0, 4.0)


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(7, 4)), rng.normal(size=(7, 4)), rng.normal(size=(11, 4))


def objective(W, P, Q):
    value, gradient = positive_terms(W, P, ExemplarCosts(*COSTS))
    rest = negative_terms(W, Q, np.full(len(Q), COSTS[1]))
    return value + rest.value, gradient + rest.gradient


def test_gradient_matches_finite_differences(problem, monkeypatch):
    monkeypatch.setattr(exemplar_objective, "NEGATIVES_AT_ONCE", 4)
    W, P, Q = problem
    singular = np.linalg.svd(expit(P @ W.T), compute_uv=False)
    assert singular[-1] < ExemplarCosts(*COSTS).threshold < singular[0]
    numeric = approx_fprime(W.ravel(), lambda flat: objective(flat.reshape(W.shape), P, Q)[0], 1e-7)
    np.testing.assert_allclose(objective(W, P, Q)[1].ravel(), numeric, atol=1e-4)


@pytest.mark.parametrize("size", [1, 40])
def test_value_is_the_posters_objective_at_the_best_f(problem, size):
    W, P, Q = problem
    expected = reference_objective(size * W.ravel(), P, Q, *COSTS)[0]
    assert objective(size * W, P, Q)[0] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("costs", [(10, 1, 0, 10), (10, 1, 10, 10), (100, 0.1, 30, 100)])
def test_reaches_scipys_optimum_while_sampling_the_negatives(costs):
    data = planted(n=900, classes=30, width=12)
    P, Q = class_problems(data.X, data.y)[0]
    descent = solve_exemplars(P.astype(np.float32), Q.astype(np.float32), ExemplarCosts(*costs))
    value = reference_objective(descent.solution.ravel().astype(float), P, Q, *costs)[0]
    assert descent.converged
    assert value == pytest.approx(scipy_baseline(P, Q, *costs), rel=1e-3)
    assert descent.history[-1] == pytest.approx(value, rel=1e-4)
    assert descent.history[0] > 1.05 * value


def test_each_round_lowers_the_objective_as_the_reference_measures_it():
    data, costs = planted(n=900, classes=30, width=12), (10, 1, 10, 10)
    P, Q = class_problems(data.X, data.y)[0]
    stops = [solve_exemplars(P, Q, ExemplarCosts(*costs), max_rounds=rounds) for rounds in range(3)]
    values = [reference_objective(stop.solution.ravel(), P, Q, *costs)[0] for stop in stops]
    assert values[0] > values[1] > values[2]
    np.testing.assert_allclose(stops[-1].history, values, rtol=1e-6)


def test_says_when_it_ran_out_of_rounds():
    data = planted()
    P, Q = class_problems(data.X, data.y)[0]
    assert not solve_exemplars(P, Q, ExemplarCosts(*COSTS), max_rounds=1).converged


def test_lbfgs_finds_the_end_of_rosenbrocks_valley():
    descent = LBFGS().minimise(lambda x: (rosen(x) + 1, rosen_der(x)), np.zeros(5), tol=1e-12, max_iter=500)
    assert descent.converged
    np.testing.assert_allclose(descent.solution, 1, atol=1e-4)
