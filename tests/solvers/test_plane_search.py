from itertools import combinations

import numpy as np
import pytest

from wsdg.solvers.gram import FeatureGram, MatrixGram
from wsdg.solvers.planes.bag_views import Bags
from wsdg.solvers.planes.plane_search import PlaneSearch


@pytest.mark.parametrize("as_matrix", [True, False])
def test_no_bag_can_improve_the_plane_that_is_found(as_matrix):
    rng = np.random.default_rng(0)
    of_sample = rng.permutation(np.repeat(np.arange(6), [5, 5, 3, 1, 7, 16]))
    X, V = rng.normal(size=(37, 4)), rng.normal(size=(37, 3))
    A = (X @ X.T) * (V @ V.T)
    bags = Bags(of_sample, of_sample % 2, np.ones((37, 1)), 0.6)
    start = bags.top(rng.random(37))

    h, value = PlaneSearch([MatrixGram(X @ X.T) if as_matrix else FeatureGram(X)], bags, 0).best([V], [start])
    assert value == pytest.approx(h @ A @ h)
    assert value > 1.2 * (start @ A @ start)
    np.testing.assert_array_equal(np.bincount(of_sample, h), [3, 3, 2, 1, 4, 10])
    for rows, quota in zip(bags.rows, bags.quota, strict=True):
        for kept in combinations(rows, quota):
            other = h.copy()
            other[rows] = np.isin(rows, kept)
            if len(rows) < 16 or (other != h).sum() == 2:  # the largest bag is searched by swaps
                assert other @ A @ other <= value + 1e-9
