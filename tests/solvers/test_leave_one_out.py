"""Held-out scores in closed form, against refitting without the sample."""

import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge as LinearRidge

from tests.planted import planted
from wsdg.solvers.labels import leave_one_out
from wsdg.solvers.labels.experts import as_targets
from wsdg.solvers.labels.leave_one_out import Ridge, held_out_centres
from wsdg.support.arrays import unit_rows

DATA = planted(n=40)
X = unit_rows(DATA.X)
TARGETS = as_targets(DATA.y[:, None], np.linspace(0.2, 1, 40)[:, None], 4)
DENSE = TARGETS.toarray()


def all_rows(scores):
    return np.vstack([scores(rows) for rows in leave_one_out.blocks(len(X))])


@pytest.mark.parametrize("kept_values", [0, 10**6])
def test_held_out_scores_equal_refitting_without_the_sample(monkeypatch, kept_values):
    monkeypatch.setattr(leave_one_out, "_KEPT_VALUES", kept_values)
    monkeypatch.setattr(leave_one_out, "_BLOCK", 16)
    refits = [
        (Ridge.gaussian(X, X, 0.7), KernelRidge(0.5, kernel="rbf", gamma=0.7)),
        (Ridge.linear(X), LinearRidge(0.5, fit_intercept=False)),
    ]
    for row in (0, 17, 39):
        others = np.arange(40) != row
        centred = DENSE[others] - DENSE[others].mean(axis=1, keepdims=True)
        for ridge, peer in refits:
            expected = peer.fit(X[others], centred).predict(X[[row]])[0]
            np.testing.assert_allclose(all_rows(ridge.held_out(TARGETS, 0.5))[row], expected, atol=1e-4)
        centres = unit_rows(DENSE[others].T @ X[others])
        np.testing.assert_allclose(all_rows(held_out_centres(X, TARGETS))[row], centres @ X[row], atol=1e-6)


def test_with_fewer_landmarks_they_equal_a_regression_on_nystroem_features():
    basis = X[[*range(15), 3]]  # one landmark twice, as when two classes hold the same picture
    features = Nystroem(gamma=0.7, n_components=15, random_state=0).fit(X[:15]).transform(X)
    centred = DENSE[1:] - DENSE[1:].mean(axis=1, keepdims=True)
    expected = LinearRidge(0.5, fit_intercept=False).fit(features[1:], centred).predict(features[:1])[0]
    held_out = all_rows(Ridge.gaussian(X, basis, 0.7).held_out(TARGETS, 0.5))
    np.testing.assert_allclose(held_out[0], expected, atol=1e-4)
